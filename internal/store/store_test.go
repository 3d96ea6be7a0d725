package store

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s := New(dir)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func mustUpdate(t *testing.T, s *Store, f func(*Tx) error) {
	t.Helper()
	if err := s.Update(f); err != nil {
		t.Fatal(err)
	}
}

func addAction(t *testing.T, s *Store, status Status, at time.Time) string {
	t.Helper()
	id := NewID(ActionID)
	mustUpdate(t, s, func(tx *Tx) error { return tx.AddAction(Action{ID: id, Status: status, Time: at}) })
	return id
}

func hasAction(t *testing.T, s *Store, id string) bool {
	t.Helper()
	action, err := Get(s, (*Tx).Action, id)
	if err != nil {
		t.Fatal(err)
	}
	return action.ID == id
}

func TestRacingFirstOpensShareOneDatabase(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder with ?#% in it")
	ids := make([]string, 8)
	var racing sync.WaitGroup
	for i := range ids {
		racing.Go(func() {
			err := open(t, dir).Update(func(tx *Tx) (err error) {
				ids[i], err = tx.Identify(Message{Mailbox: "sam@contoso.example", Ref: "one"})
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	if distinct := slices.Compact(ids); len(distinct) != 1 || KindOf(distinct[0]) != MessageID {
		t.Errorf("one message got the ids %v", distinct)
	}
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	s, id, refusal := open(t, t.TempDir()), NewID(ActionID), errors.New("no")
	if err := s.Durably(func(tx *Tx) error { return errors.Join(tx.AddAction(Action{ID: id}), refusal) }); !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	if hasAction(t, s, id) {
		t.Error("the action was kept")
	}
}

func TestDamageIsReportedAndTheFileKept(t *testing.T) {
	for name, content := range map[string]string{"emptied": "", "overwritten": strings.Repeat("not a database ", 500)} {
		dir := t.TempDir()
		path := filepath.Join(dir, FileName)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := Check(dir); mail.CodeOf(err) != mail.Unavailable || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if kept, _ := os.ReadFile(path); string(kept) != content {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

func TestMigrationKeepsDataAndAnOlderBuildRefusesTheResult(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	id := addAction(t, s, Done, time.Now())
	future := append(slices.Clone(migrations), `ALTER TABLE actions ADD COLUMN extra TEXT NOT NULL DEFAULT ''`)
	mustUpdate(t, s, func(tx *Tx) error { return tx.migrate(len(migrations), future) })
	if !hasAction(t, s, id) {
		t.Error("the migration lost an action")
	}
	if err := Check(dir); err == nil || mail.AsError(err).Hint != "Upgrade m365mail." {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestOpeningForgetsWhatHasExpired(t *testing.T) {
	dir := t.TempDir()
	s, old := open(t, dir), time.Now().Add(-Retention-time.Hour)
	expired, scheduled, recent := addAction(t, s, Sent, old), addAction(t, s, Scheduled, old), addAction(t, s, Sent, old.Add(2*time.Hour))
	s = open(t, dir)
	if hasAction(t, s, expired) || !hasAction(t, s, scheduled) || !hasAction(t, s, recent) {
		t.Error("only the expired action should be gone")
	}
}

func TestCountersCoverOneHour(t *testing.T) {
	s, start := open(t, t.TempDir()), time.UnixMilli(1_800_000_000_000)
	mustUpdate(t, s, func(tx *Tx) error {
		return errors.Join(tx.Spend(DeleteCounter, "a", 6, start), tx.Spend(SendCounter, "a", 9, start),
			tx.Spend(DeleteCounter, "b", 4, start.Add(30*time.Minute)), tx.Refund(DeleteCounter, "b", 1))
	})
	for after, want := range map[time.Duration]int{59 * time.Minute: 1, 61 * time.Minute: 7, 91 * time.Minute: 10} {
		mustUpdate(t, s, func(tx *Tx) error {
			left, _, err := tx.Allowance(DeleteCounter, 10, start.Add(after))
			if left != want {
				t.Errorf("after %s, %d are left, want %d", after, left, want)
			}
			return err
		})
	}
}

func TestALockHasOneHolder(t *testing.T) {
	dir := t.TempDir()
	held, err := open(t, dir).TryLock("send")
	if held == nil {
		t.Fatal(err)
	}
	if second, _ := open(t, dir).TryLock("send"); second != nil {
		t.Fatal("two hold the lock")
	}
	held.Release()
	if next, err := open(t, dir).TryLock("send"); next == nil {
		t.Fatalf("the released lock cannot be had: %v", err)
	} else {
		next.Release()
	}
}

func TestNoIDIsOneLetterFromAnother(t *testing.T) {
	for range 100 {
		id, sum := NewID(MessageID), 0
		for _, letter := range id[1 : len(id)-1] {
			sum += strings.IndexRune(idAlphabet, letter)
		}
		if len(id) > 12 || KindOf(id) != MessageID || idAlphabet[sum%len(idAlphabet)] != id[len(id)-1] {
			t.Fatalf("%s has no good check letter", id)
		}
	}
}

func TestALockHasOneHolderWhileItIsRetiredAndTaken(t *testing.T) {
	s := open(t, t.TempDir())
	var holders atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			for range 2000 {
				lock, _ := s.TryLock("filing")
				if lock == nil {
					continue
				}
				shared := holders.Add(1) > 1
				runtime.Gosched()
				holders.Add(-1)
				lock.Retire()
				if shared {
					t.Error("two hold the lock")
					return
				}
			}
		})
	}
	racing.Wait()
}
