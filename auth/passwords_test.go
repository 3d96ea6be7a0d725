package auth

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/m365mail/m365mail/internal/mail"
)

// directory is a server that counts wrong passwords, as a domain controller does.
type directory struct {
	password string
	wrong    atomic.Int32
}

func (d *directory) login(password string) error {
	if password == d.password {
		return nil
	}
	d.wrong.Add(1)
	return mail.Errorf(mail.SignInRequired, "the server rejected the password")
}

func (d *directory) wantWrong(t *testing.T, want int32) {
	t.Helper()
	if got := d.wrong.Load(); got != want {
		t.Fatalf("%d wrong passwords reached the server, want %d", got, want)
	}
}

// fromVariable is a process with no keyring, whose variable holds password.
func fromVariable(dir, password string) *Passwords {
	ring := newKeyring()
	ring.fail(errors.New("no keyring"))
	return NewPasswords(NewStore(StoreOptions{Dir: dir, Keyring: ring}),
		PasswordOptions{Account: sam, Env: "MAIL_PASSWORD", Getenv: func(string) string { return password }})
}

func TestRejectedPasswordIsTriedOnce(t *testing.T) {
	dir, server := t.TempDir(), &directory{password: "right horse"}
	var group sync.WaitGroup
	for range 4 {
		process := fromVariable(dir, "wrong horse")
		for range 5 {
			group.Go(func() {
				wantError(t, process.Try(t.Context(), server.login), mail.SignInRequired, "rejected", "password_env", "m365mail login work")
			})
		}
	}
	group.Wait()
	server.wantWrong(t, 1)
	if stored := onDisk(t, dir); len(stored) > len(`{"version":1,"data":[255]}`) {
		t.Errorf("more than a one-byte tag is stored: %s", stored)
	}

	// A corrected password works at once, and a process that still has the old one stays stopped.
	check(t, fromVariable(dir, "right horse").Try(t.Context(), server.login))
	wantError(t, fromVariable(dir, "wrong horse").Try(t.Context(), server.login), mail.SignInRequired)
	server.wantWrong(t, 1)

	server.password = "wrong horse"
	verify := func(p mail.PasswordSource) error { return p.Try(t.Context(), server.login) }
	check(t, fromVariable(dir, "wrong horse").Login(t.Context(), nil, verify))
	check(t, fromVariable(dir, "wrong horse").Try(t.Context(), server.login))
}

func TestPasswordThatStopsWorkingIsTriedOnce(t *testing.T) {
	dir, server := t.TempDir(), &directory{password: "old"}
	first, second := fromVariable(dir, "old"), fromVariable(dir, "old")
	check(t, first.Try(t.Context(), server.login))
	check(t, second.Try(t.Context(), server.login))
	server.password = "new"
	slowly := func(password string) error {
		time.Sleep(50 * time.Millisecond) // Time for the other logins to start, if they may.
		return server.login(password)
	}
	var group sync.WaitGroup
	first.maxTurn, second.maxTurn = time.Hour, time.Hour
	for _, process := range slices.Repeat([]*Passwords{first, second}, 4) {
		group.Go(func() { wantError(t, process.Try(t.Context(), slowly), mail.SignInRequired) })
	}
	group.Wait()
	server.wantWrong(t, 1)
}

func TestLoginsInARowLetAnotherProcessIn(t *testing.T) {
	dir := t.TempDir()
	busy, other := fromVariable(dir, "right"), fromVariable(dir, "right")
	var served atomic.Bool
	var group sync.WaitGroup
	defer group.Wait()
	check(t, busy.Try(t.Context(), func(string) error {
		group.Go(func() { check(t, other.Try(t.Context(), func(string) error { served.Store(true); return nil })) })
		for tries := 0; tries < 10_000 && !isLocked(t, other.nextLock); tries++ {
			time.Sleep(time.Millisecond)
		}
		return nil
	}))
	check(t, busy.Try(t.Context(), func(string) error {
		if !served.Load() {
			t.Error("a login went ahead of one that was waiting")
		}
		return nil
	}))
}

func isLocked(t *testing.T, path string) bool {
	t.Helper()
	lock := flock.New(path)
	defer lock.Close()
	free, err := lock.TryLock()
	check(t, err)
	return !free
}

func TestOutageIsNoRejection(t *testing.T) {
	p := fromVariable(t.TempDir(), "right")
	wantError(t, p.Try(t.Context(), func(string) error { return mail.Errorf(mail.Unavailable, "down") }), mail.Unavailable)
	check(t, p.Try(t.Context(), (&directory{password: "right"}).login))
}

func TestASlowLoginWithAProvenPasswordLetsOthersPass(t *testing.T) {
	p := fromVariable(t.TempDir(), "right")
	p.maxTurn = time.Millisecond
	check(t, p.Try(t.Context(), func(string) error { return nil }))
	check(t, p.Try(t.Context(), func(string) error { return p.Try(t.Context(), func(string) error { return nil }) }))
}

func TestARejectionThatOutlastsItsTurnIsRecorded(t *testing.T) {
	p, server := fromVariable(t.TempDir(), "old"), &directory{password: "old"}
	p.maxTurn = time.Millisecond
	check(t, p.Try(t.Context(), server.login))
	wantError(t, p.Try(t.Context(), func(password string) error {
		check(t, p.Try(t.Context(), server.login))
		server.password = "new"
		return server.login(password)
	}), mail.SignInRequired)
	wantError(t, p.Try(t.Context(), server.login), mail.SignInRequired, "rejected earlier")
	server.wantWrong(t, 1)
}

func TestTypedPasswordIsStoredOnlyIfItWorks(t *testing.T) {
	o, server := StoreOptions{Dir: t.TempDir(), Keyring: newKeyring()}, &directory{password: "correct horse"}
	process := func() *Passwords { return NewPasswords(NewStore(o), PasswordOptions{Account: sam}) }
	login := func(typed string) error {
		return process().Login(t.Context(), func() (string, error) { return typed, nil }, func(p mail.PasswordSource) error {
			return errors.Join(p.Try(t.Context(), server.login), p.Try(t.Context(), server.login))
		})
	}
	running := process()
	wantError(t, login(""), mail.InvalidArgument, "no password was given")
	wantError(t, login("typo"), mail.SignInRequired, "rejected")
	wantError(t, running.Try(t.Context(), server.login), mail.SignInRequired, "needs a password", "m365mail login work")
	server.wantWrong(t, 1)

	check(t, login("correct horse"))
	check(t, running.Try(t.Context(), server.login))
	if strings.Contains(onDisk(t, o.Dir), "correct horse") {
		t.Error("the password is readable on disk")
	}
	check(t, NewStore(o).Forget(t.Context(), sam.Address))
	if available, err := running.Available(t.Context()); available || err != nil {
		t.Errorf("after logout: %v, %v", available, err)
	}
}
