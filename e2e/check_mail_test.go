package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestAnythingNew(t *testing.T) {
	switches := sim.Switches{"graph-delta-replays", "graph-other-statuses", "imap-labels", "search-lags"}
	withAndWithout(t, switches, emptyMailbox, testAnythingNew)
}

func testAnythingNew(t *testing.T, w *world) {
	old := w.deliver(incoming{Subject: "Old", Received: hoursAgo(48)})
	recent := w.deliver(incoming{Subject: "Recent"})
	filed := w.deliver(incoming{Subject: "Filed", Folder: "Projects"})
	a := w.serve()
	cursor := a.call("check_mail", nil).wantSubjects().has("warnings", "from now").str("cursor")
	next := func(want ...string) {
		t.Helper()
		cursor = a.call("check_mail", args{"cursor": cursor}).wantSubjects(want...).want("warnings", nil).str("cursor")
	}
	next()

	first := w.deliver(incoming{Subject: "First"})
	w.deliver(incoming{Subject: "Elsewhere", Folder: "Projects"})
	// The answer to this call is lost.
	a.call("check_mail", args{"cursor": cursor}).wantSubjects("First").want("messages.0.preview", "Price is 40", "messages.0.unread", true)
	next("First")
	next()

	for _, id := range []string{old, recent, first} {
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: id, Flagged: new(true)}))
	}
	next()
	for _, id := range []string{old, recent, first, filed} {
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: id, MoveTo: "Later"}))
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: id, MoveTo: "inbox"}))
	}
	next()

	w.check(a.Close())
	w.deliver(incoming{Subject: "While stopped"})
	a = w.serve()
	next("While stopped")

	w.deliver(incoming{Subject: "After expiry"})
	w.loseSyncState()
	next("After expiry")
	next()
	w.wantRead("inbox", 0)
}

// loseSyncState expires delta links and sync states, and gives IMAP's inbox a new UIDVALIDITY.
func (w *world) loseSyncState() {
	box := w.own()
	box.ExpireSyncStates()
	w.check(box.AdjustFolder(box.MakePath("inbox").ID, func(f *mailstore.Folder) { f.UIDValidity++ }))
}

func TestManyArrivalsCarryOnByCursor(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		w.deliver(incoming{Folder: "Orders"})
		a := w.serve()
		cursor := a.call("check_mail", args{"folder": "orders"}).str("cursor")
		var want []string
		for i := range 60 {
			want = append(want, fmt.Sprintf("Order %02d", i))
			w.deliver(incoming{Folder: "Orders", Subject: want[i]})
		}
		first := a.call("check_mail", args{"cursor": cursor}).has("warnings", "call again")
		second := a.call("check_mail", args{"cursor": first.str("cursor")}).want("warnings", nil)
		wantSameSet(t, "the pages", append(first.each("messages", "subject"), second.each("messages", "subject")...), want)
		a.call("check_mail", args{"cursor": second.str("cursor")}).wantSubjects()

		a.refuse("invalid_argument", "check_mail", args{"cursor": cursor, "folder": "inbox"})
		a.refuse("invalid_argument", "check_mail", args{"wait_seconds": -1})
		a.refuse("not_found", "check_mail", args{"cursor": a.call("search_messages", args{"limit": 1}).str("cursor")})
		a.refuse("not_found", "check_mail", args{"folder": "Nowhere"})
	}, everyServer...)
}

func TestWaitingEndsWhenMailArrives(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		a := w.serve()
		cursor := a.call("check_mail", args{"wait_seconds": 1}).wantSubjects().str("cursor")
		w.Store.ClearRequests()
		waited := make(chan answer)
		go func() { waited <- a.try("check_mail", args{"cursor": cursor, "wait_seconds": 3600}) }()
		w.eventually("the first look", func() bool { return len(w.Store.Requests()) > 0 })
		w.deliver(incoming{Subject: "At last"})
		(<-waited).wantSubjects("At last").has("warnings", "at most 30")
	})
}

func TestWaitingEndsWithTheHost(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		a := w.serve()
		cursor := a.call("check_mail", nil).str("cursor")
		w.Store.ClearRequests()
		waited := make(chan string)
		go func() {
			result, _ := a.Call(t.Context(), "check_mail", args{"cursor": cursor, "wait_seconds": 30})
			waited <- result.Text()
		}()
		w.eventually("the first look", func() bool { return len(w.Store.Requests()) > 0 })
		w.check(a.Close())
		if text := <-waited; strings.Contains(text, `"messages"`) {
			t.Errorf("the wait ran to its end: %s", text)
		}
		w.deliver(incoming{Subject: "Afterwards"})
		w.serve().call("check_mail", args{"cursor": cursor}).wantSubjects("Afterwards")
	})
}
