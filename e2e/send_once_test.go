package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestASecondCallSendsNothing(t *testing.T) {
	withAndWithoutSwitches(t, func(_ *testing.T, w *world) {
		a := w.serve()
		first := a.call("send_message", order("idempotency_key", "k1")).want("status", "sent", "replayed", nil)
		action := first.str("action")
		w.check(a.Close())

		a = w.serve()
		a.call("send_message", order("idempotency_key", " k1 ")).
			want("status", "sent", "replayed", true, "action", action, "message_id", first.str("message_id"), "sent_at", first.str("sent_at"))
		a.refuse("invalid_argument", "send_message", order("idempotency_key", " "))
		a.refuse("key_conflict", "send_message", order("idempotency_key", "k1", "body", "Eleven.")).want("error.action", action)
		for _, retry := range []args{order(), order("idempotency_key", "k2"), order("body", "Ten, please.", "to", "Pat <PAT@fabrikam.example>")} {
			a.refuse("possible_duplicate", "send_message", retry).want("error.action", action)
		}
		w.wantTidySoon(1)

		again := order("idempotency_key", "k1", "allow_duplicate", action)
		second := a.call("send_message", again).want("status", "sent", "replayed", nil).str("action")
		a.call("send_message", again).want("status", "sent", "replayed", true, "action", second)
		a.refuse("possible_duplicate", "send_message", order()).want("error.action", second)
		a.refuse("invalid_argument", "send_message", order("subject", "Other", "allow_duplicate", second))
		w.wantTidySoon(2)

		a.call("send_message", order("cc", "kim@fabrikam.example")).want("status", "sent")
		a.call("send_message", order("attachments", w.file("terms.txt", []byte("Terms")))).want("status", "sent")
		w.wantTidySoon(4)
	})
}

func TestAMessageIDAndADraftActAsKeys(t *testing.T) {
	withAndWithoutSwitches(t, func(_ *testing.T, w *world) {
		a := w.serve()
		draft := args{"draft": a.call("save_draft", order("subject", "Saved")).str("id")}
		for _, send := range []args{order("new_message_id", "<order-1@contoso.example>"), draft} {
			action := a.call("send_message", send).want("status", "sent").str("action")
			a.call("send_message", send).want("status", "sent", "replayed", true, "action", action)
			a.refuse("key_conflict", "send_message", amended(send, "subject", "Other"))
		}
		w.wantTidySoon(2)
	})
}

func TestSixProcessesRaceOnOneKey(t *testing.T) {
	withAndWithoutSwitches(t, func(t *testing.T, w *world) {
		agents, answers := make([]*agent, 6), make([]answer, 6)
		for i := range agents {
			agents[i] = w.serve()
		}
		var racing sync.WaitGroup
		for i, a := range agents {
			racing.Go(func() { answers[i] = a.try("send_message", order("idempotency_key", "k")) })
		}
		racing.Wait()
		senders := 0
		for _, got := range answers {
			if got.want("status", "sent", "action", answers[0].str("action")).get("replayed") == nil {
				senders++
			}
		}
		if senders != 1 {
			t.Errorf("%d processes say that they sent it", senders)
		}
		w.wantTidySoon(1)
	})
}

func TestAKeyHoldsWithoutTheDatabase(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		a := w.serve()
		messageID := a.call("send_message", order("idempotency_key", "k")).str("message_id")
		w.check(a.Close())

		w.loseDatabase()
		w.serve().call("send_message", order("idempotency_key", "k")).want("status", "sent", "replayed", true, "message_id", messageID)

		w.env = append(w.env, "M365MAIL_STATE_DIR="+t.TempDir())
		if w.account == "cloud" {
			w.mustRun("login", "cloud")
		}
		elsewhere := w.serve()
		elsewhere.refuse("key_conflict", "send_message", order("idempotency_key", "k", "body", "Eleven."))
		elsewhere.call("send_message", order("idempotency_key", "k")).want("status", "sent", "replayed", true)
		w.wantTidy(1)
	})
}

func TestADamagedDatabaseStopsSendsAndIsKept(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		a := w.serve()
		a.call("send_message", order())
		w.check(a.Close())
		path := filepath.Join(w.stateDir(), "state.db")
		for _, damaged := range []string{"This is not a database, though it is long enough to have the header of one.", ""} {
			w.check(os.WriteFile(path, []byte(damaged), 0o600))
			w.serve().refuse("unavailable", "send_message", order()).has("error.message", "damaged", "state.db")
			if now, err := os.ReadFile(path); err != nil || string(now) != damaged {
				t.Fatalf("the file was replaced: %d bytes, %v", len(now), err)
			}
		}
		w.wantTidy(1)
	})
}

func TestTheMarkerSaysNothingOfBlindCopies(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "imap", emptyMailbox)
	a := w.serve()
	a.call("send_message", args{"to": outsider, "subject": "Offer", "body": "Hello", "idempotency_key": "1"})
	blind := args{"to": outsider, "bcc": "boss@contoso.example", "subject": "Offer", "body": "Hello", "idempotency_key": "1"}
	a.refuse("key_conflict", "send_message", blind)
	blind["idempotency_key"] = "2"
	a.call("send_message", blind)

	var fingerprints []string
	for _, m := range w.wantLeft(2) {
		_, fingerprint, _ := strings.Cut(m.GetHeader("X-Send-Key"), ".")
		fingerprints = append(fingerprints, fingerprint)
	}
	if fingerprints[0] == "" || fingerprints[0] != fingerprints[1] {
		t.Errorf("the transmitted fingerprints are %q", fingerprints)
	}
}
