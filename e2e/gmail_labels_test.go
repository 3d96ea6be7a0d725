package e2e

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// newLabelWorld is like Gmail, whose only archive is All Mail.
func newLabelWorld(t *testing.T, policy string) *world {
	w := newWorld(t, "imap", sim.Options{Messages: empty, Switches: sim.Switches{"imap-labels"}, Policy: policy})
	box := w.Store.Mailbox("imap")
	w.check(box.AdjustFolder(box.WithRole(mailstore.Archive), func(f *mailstore.Folder) { f.Hidden = true }))
	return w
}

func TestLabelsAreFiledOnceAndPutBack(t *testing.T) {
	t.Parallel()
	w := newLabelWorld(t, "")
	w.deliverSeries(3, 1, incoming{})
	w.deliver(incoming{Folder: "Clubs", Subject: "Chess"})
	a := w.serve()
	ids := a.searchAll(args{"subject": "Note"}, "id")
	a.call("update_messages", args{"ids": ids[0], "flagged": true})
	before := w.contents()
	wantSameSet(t, "a search", a.searchAll(args{"limit": 1}, "subject"), []string{"Note 0", "Note 1", "Note 2", "Chess"})

	for _, folder := range []string{"archive", "Clubs", "trash"} {
		a.call("move_messages", args{"search": a.handle(args{"subject": "Note"}), "folder": folder}).want("done", 3)
		w.wantCount("inbox", 0)
		wantSameSet(t, folder, a.searchAll(args{"subject": "Note", "folder": folder}, "id"), ids)
		a.call("undo", args{}).want("done", 3, "failed", nil)
		wantSameSet(t, "the mailbox", w.contents(), before)
	}
	a.refuse("invalid_argument", "move_messages", args{"ids": ids, "folder": "Starred"})
	a.refuse("invalid_argument", "delete_messages", args{"search": a.handle(args{"folder": "Starred"})})
	a.refuse("invalid_argument", "move_messages", args{"ids": ids, "folder": "trash", "copy": true})

	// On Gmail, to put a copy in Trash is to put the original there.
	a.call("move_messages", args{"ids": ids[1], "folder": "Clubs", "copy": true})
	a.call("move_messages", args{"ids": ids[:2], "folder": "Clubs", "copy": true}).want("done", 2)
	a.call("undo", args{}).want("done", 1, "failed", nil)
	w.wantSubjects("Clubs", "Chess", "Note 1")
	w.wantCount("trash", 0)
	w.wantCount("inbox", 3)
}

func TestADeniedLabelHidesMailInEveryFolder(t *testing.T) {
	t.Parallel()
	w := newLabelWorld(t, `deny_folders = ["Personnel"]`)
	starred := w.deliver(incoming{Folder: "Personnel", Subject: "Salary one", Received: longAgo})
	w.check(w.Outlook(sim.Act{Account: "imap", MessageID: starred, Flagged: new(true)}))
	w.deliver(incoming{Folder: "Personnel", Subject: "Salary two"})
	box := w.Store.Mailbox("imap")
	_, err := box.Copy(w.stored("imap", "Salary two").Number, box.WithRole(mailstore.Inbox))
	w.check(err)
	later := w.deliver(incoming{Folder: "archive", Subject: "Plain", Headers: []string{"In-Reply-To: " + starred}})
	a := w.serve()

	for _, folder := range []string{"", "all", "inbox", "archive", "Starred"} {
		a.call("search_messages", args{"folder": folder}).lacks("Salary")
	}
	a.refuse("not_found", "read_messages", args{"ids": starred})
	id := a.find(args{"subject": "Plain"})
	a.call("read_threads", args{"ids": id}).lacks("Salary")
	// Its place in All Mail, which the id stands for, outlasts the move.
	w.check(w.Outlook(sim.Act{Account: "imap", MessageID: later, MoveTo: "Personnel"}))
	a.refuse("policy_denied", "read_messages", args{"ids": id})
}

func TestFollowupsOnGmailsLabels(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, Switches: sim.Switches{"imap-labels"}}, func(_ *testing.T, w *world) {
		w.busyWeek(5)
		w.serve().call("list_followups", nil).wantSubjects("Question 2", "Question 1", "Question 0")
	}, "imap")
}
