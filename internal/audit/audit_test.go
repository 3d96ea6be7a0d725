package audit

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALineHasEveryField(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	must(t, Open(dir, nil).Write(Record{Tool: "send_message", Reason: "a\nb", MessageID: "<1@example.com>"}))
	content, err := os.ReadFile(Path(dir))
	must(t, err)
	var line map[string]any
	must(t, json.Unmarshal(content, &line))
	for name := range strings.FieldsSeq("v time user device client mailbox tool action decision recipients message_id") {
		if line[name] == nil {
			t.Errorf("%s lacks %s", content, name)
		}
	}
	text := string(content)
	if line["v"] != 1.0 || line["user"] == "" || strings.Count(text, "\n") != 1 || !strings.Contains(text, "<1@example.com>") {
		t.Errorf("got %s", content)
	}
}

func TestWritersDoNotMixTheirLines(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			log := Open(dir, nil)
			for range 10 {
				if err := log.Write(Record{Reason: strings.Repeat("x", 70_000)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if found, err := Read(dir, Filter{}); err != nil || found.Total != 80 || found.Damaged != nil {
		t.Errorf("got %d records, damaged %v, %v", found.Total, found.Damaged, err)
	}
}

func TestAnAuditThatNotepadSavedIsRead(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(Path(dir), []byte("\uFEFF"+`{"v":1,"tool":"undo"}`+"\r\n"), 0o600))
	if found, err := Read(dir, Filter{Tool: "undo"}); err != nil || found.Total != 1 || found.Damaged != nil {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestATornLineCostsNoOther(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(Path(dir), []byte(`{"v":1,"tool":"sen`), 0o600))
	must(t, Open(dir, nil).Write(Record{Tool: "undo"}))
	if found, err := Read(dir, Filter{Tool: "undo"}); err != nil || found.Total != 1 || !slices.Equal(found.Damaged, []int{1}) {
		t.Errorf("got %+v, %v", found, err)
	}
	must(t, os.WriteFile(Path(dir), []byte(`{"v":2}`), 0o600))
	if _, err := Read(dir, Filter{}); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestFilters(t *testing.T) {
	dir := t.TempDir()
	log := Open(dir, nil)
	to := []string{"Pat@out.example"}
	must(t, log.Write(Record{Action: "a", Mailbox: "sam@contoso.example", Tool: "send_message", Decision: Allow, Recipients: to}))
	must(t, log.Write(Record{Action: "b", Mailbox: "help@contoso.example", Tool: "send_message", Decision: Deny}))
	must(t, log.Write(Record{Action: "c", Mailbox: "sam@contoso.example", Tool: "undo", Decision: Allow}))
	later := time.Now().Add(time.Hour)
	for filter, want := range map[Filter]string{
		{}: "abc", {Mailbox: "SAM@contoso.example"}: "ac", {Tool: "send_message", Decision: Deny}: "b", {Action: "c"}: "c",
		{Recipient: "pat@"}: "a", {Last: 2}: "bc", {Since: later}: "", {Before: later}: "abc", {Before: later.Add(-2 * time.Hour)}: "",
	} {
		found, err := Read(dir, filter)
		must(t, err)
		var actions []string
		for _, r := range found.Records {
			actions = append(actions, r.Action)
		}
		if got := strings.Join(actions, ""); got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}

type memorySink struct{ strings.Builder }

func (*memorySink) Close() error { return nil }

func TestAFailingDestinationFailsTheWrite(t *testing.T) {
	dir := t.TempDir()
	log, sink, down := Open(dir, []string{"syslog"}), &memorySink{}, errors.New("down")
	log.openSink = func(string) (io.WriteCloser, error) { return sink, down }
	if err := log.Write(Record{Action: "first"}); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
	down = nil
	must(t, log.Write(Record{Action: "second"}))
	must(t, log.Close())
	if got := sink.String(); !strings.Contains(got, `"action":"second"`) || strings.Contains(got, "first") {
		t.Errorf("the sink got %s", got)
	}

	must(t, os.Remove(Path(dir)))
	must(t, os.Mkdir(Path(dir), 0o700))
	if err := log.Write(Record{}); err == nil || !strings.Contains(err.Error(), "audit cannot be written") {
		t.Errorf("got %v", err)
	}
}
