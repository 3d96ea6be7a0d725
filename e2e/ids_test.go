package e2e

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestIDsHold(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, Switches: sim.Switches{"graph-stale-id-400"}}, func(t *testing.T, w *world) {
		messageID := w.deliverFiles(w.account, "Offer", mailFile{"a.txt", "text/plain", []byte("first")},
			mailFile{"a.txt", "text/plain", []byte("second")})
		w.deliver(incoming{Subject: "Other"})
		a := w.serve()
		id := a.find(args{"text": "offer"})
		file := a.call("read_messages", args{"ids": id}).str("messages.0.attachments.1.id")
		wantIn := func(folder string) {
			t.Helper()
			a.call("read_messages", args{"ids": id}).want("messages.0.id", id, "messages.0.message_id", messageID, "messages.0.folder", folder)
			a.call("read_attachments", args{"ids": file}).want("attachments.0.text", "second")
			if found := a.find(args{"subject": "offer"}); found != id || len(id) > 12 {
				t.Fatalf("the id %s has become %s", id, found)
			}
		}

		a.call("move_messages", args{"ids": " " + strings.ToUpper(id), "folder": "Ours", "create_folder": true})
		w.check(a.Close())
		a = w.serve()
		wantIn("Ours")
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: messageID, MoveTo: "Theirs"}))
		wantIn("Theirs")
		box := w.own()
		theirs := box.MakePath("Theirs")
		_, err := box.MoveFolder(theirs.ID, box.MakePath("Ours").ID, "Renamed")
		w.check(err)
		a = w.serve()
		wantIn("Ours/Renamed")

		for i := range id {
			a.refuse("not_found", "read_messages", args{"ids": mistype(id, i)})
		}
		a.refuse("not_found", "read_messages", args{"ids": id[:5] + id[7:]})
		a.refuse("not_found", "read_messages", args{"ids": file})
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: messageID, Delete: true}))
		a.refuse("not_found", "read_messages", args{"ids": id})
	})
}

// mistype changes one character of an id to another that ids may hold.
func mistype(id string, at int) string {
	wrong := "b"
	if id[at] == 'b' {
		wrong = "c"
	}
	return id[:at] + wrong + id[at+1:]
}

func TestAnIDIsLostRatherThanGuessed(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		messageID, a := w.deliver(incoming{}), w.serve()
		id, box := a.find(args{}), w.own()
		_, err := box.Copy(w.stored(w.account, "Price").Number, box.MakePath("One").ID)
		w.check(err)
		w.check(w.Outlook(sim.Act{Account: w.account, Number: w.in("inbox")[0].Number, MoveTo: "Two"}))
		a.refuse("not_found", "read_messages", args{"ids": id})
		a.refuse("ambiguous", "read_messages", args{"ids": messageID}).has("error.hint", "in One", "in Two")
	}, "onprem", "imap")
}

func TestIDsOfALostDatabaseNameNothing(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		notes, a := w.deliverSeries(5, 1, incoming{}), w.serve()
		old := a.call("search_messages", args{})
		w.check(a.Close())
		w.loseDatabase()

		a = w.serve()
		a.call("search_messages", args{}).want("total", 5)
		a.refuse("not_found", "delete_messages", args{"ids": old.each("messages", "id")})
		a.refuse("not_found", "delete_messages", args{"search": old.str("search")})
		a.call("read_messages", args{"ids": notes[0]}).want("messages.0.subject", "Note 0")
		w.wantCount("inbox", 5)
	}, "imap")
}

func TestFilingTakesTheAccountOfAMessageID(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "imap", emptyMailbox)
	w.deliver(incoming{})
	elsewhere := w.deliver(incoming{Account: "onprem"})
	a := w.serve()
	a.refuse("invalid_argument", "delete_messages", args{"search": a.handle(nil), "account": "onprem"})
	a.call("delete_messages", args{"ids": elsewhere, "account": "onprem"})
	if plant, _ := w.Mailbox("onprem"); len(w.in("inbox")) != 1 || len(plant) != 1 || plant[0].Role != "trash" {
		t.Errorf("the default inbox holds %+v, and the other mailbox %+v", w.in("inbox"), plant)
	}
}
