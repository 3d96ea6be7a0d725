package e2e

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestUndoSkipsWhatThePersonHasChanged(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		notes := w.deliverSeries(4, 1, incoming{})
		a := w.serve()
		marked := a.call("update_messages", args{"ids": notes, "read": true, "add_categories": "Red"}).str("action")
		moved := a.call("move_messages", args{"ids": notes, "folder": "Filed", "create_folder": true}).str("action")
		w.check(a.Close())
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: notes[0], MoveTo: "Mine"}))
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: notes[1], Delete: true}))
		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: notes[2], Flagged: new(true)}))
		w.deliver(incoming{Folder: "Filed", Subject: "Added"})

		a = w.serve()
		undone := a.call("undo", args{"action": moved}).want("done", 2, "remaining", 0).has("warnings", "left as it is")
		wantSameSet(t, "the failures", undone.each("failed", "code"), []string{"conflict", "not_found", "conflict"})
		w.wantSubjects("inbox", "Note 2", "Note 3")
		w.wantSubjects("Mine", "Note 0")
		w.wantSubjects("Filed", "Added")

		stdout, stderr, code := w.run("undo", marked)
		wantParts(t, stdout+stderr, "3 undone", "no longer there")
		if code != 0 {
			t.Errorf("undo exits with %d", code)
		}
		if kept := w.in("inbox")[0]; kept.Read || !kept.Flagged || len(kept.Categories) > 0 {
			t.Errorf("want the person's flag alone: %+v", kept)
		}
		a.call("list_actions", args{}).want("actions.0.status", "undone", "actions.1.status", "undone")
	})
}

func TestUndoHappensOnce(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		id, a := w.deliver(incoming{}), w.serve()
		move := args{"ids": id, "folder": "archive"}
		a.call("move_messages", move)
		// A host that lost the first answer repeats the call, and knows only the second action.
		repeated := a.call("move_messages", move).want("done", 1).str("action")
		a.call("undo", args{"action": repeated}).want("done", 1)
		w.wantCount("inbox", 1)

		w.check(w.Outlook(sim.Act{Account: w.account, MessageID: id, MoveTo: "archive"}))
		a.call("undo", args{"action": repeated}).has("warnings", "undone already")
		a.refuse("not_found", "undo", args{})
		w.wantCount("archive", 1)
	})
}

func TestUndoFollowsOurFolderRenames(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		id, a := w.deliver(incoming{Folder: "From/Here"}), w.serve()
		moved := a.call("move_messages", args{"ids": id, "folder": "To", "create_folder": true}).str("action")
		a.call("manage_folder", args{"operation": "rename", "path": "From", "new_path": "Source"})
		a.call("manage_folder", args{"operation": "rename", "path": "To", "new_path": "Target"})
		a.call("undo", args{"action": moved}).want("done", 1)
		w.wantCount("Source/Here", 1)
	}, everyServer...)
}

func TestUndoOfACopyNeverTakesTheOriginal(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		id, a := w.deliver(incoming{}), w.serve()
		a.call("move_messages", args{"ids": id, "folder": "inbox", "copy": true})
		copied := w.in("inbox")
		w.check(w.Outlook(sim.Act{Account: w.account, Number: max(copied[0].Number, copied[1].Number), Delete: true}))
		a.call("undo", args{}).want("done", 0, "failed.0.code", "not_found")
		w.wantCount("inbox", 1)
	})
}

// The simulator's faults cannot single out a folder request of EWS.
func TestAFolderChangeWhoseAnswerWasLostIsUndone(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		w.deliver(incoming{Folder: "Kept"})
		a := w.serve()
		id := a.find(nil)

		w.fault(mailstore.OnMove, mailstore.DropAfterAccept)
		lost := a.refuse("unavailable", "manage_folder", args{"operation": "delete", "path": "Kept"})
		w.wantCount("Kept", 0)
		a.call("list_actions", nil).want("actions.0.status", "partial", "actions.0.action", lost.str("error.action"))
		a.call("undo", nil).want("done", 1, "failed", nil)
		w.wantCount("Kept", 1)

		w.fault(mailstore.OnMove, mailstore.DropBeforeAccept)
		a.refuse("unavailable", "manage_folder", args{"operation": "delete", "path": "Kept"})
		a.call("undo", nil).want("done", 0, "failed", nil).has("warnings", "changed nothing")

		w.fault(mailstore.OnUpdate, mailstore.DropAfterAccept)
		a.refuse("unavailable", "manage_folder", args{"operation": "create", "path": "New"})
		a.call("undo", nil).want("done", 1, "failed", nil)
		a.refuse("not_found", "list_folders", args{"under": "New"})

		move := args{"ids": id, "folder": "Filed", "create_folder": true}
		w.fault(mailstore.OnUpdate, mailstore.DropAfterAccept)
		a.refuse("unavailable", "move_messages", move).lacks("Nothing was changed")
		a.call("move_messages", move).want("done", 1, "failed", nil)
		a.call("undo", nil).want("done", 1, "failed", nil)
		w.wantCount("Kept", 1)
		a.refuse("not_found", "list_folders", args{"under": "Filed"})
	}, "cloud", "imap")
}

// On IMAP a folder's id is its name.
func TestUndoDoesNotTakeANamesakeForTheFolder(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		w.deliver(incoming{Folder: "Tenders"})
		a := w.serve()
		deleted := a.call("manage_folder", args{"operation": "delete", "path": "Tenders"})
		a.call("manage_folder", args{"operation": "rename", "path": deleted.str("path"), "new_path": "/Old tenders"})
		a.call("manage_folder", args{"operation": "create", "path": "Tenders"})
		a.call("undo", args{"action": deleted.str("action")}).want("done", 0, "failed.0.code", "conflict")
		w.wantCount("Old tenders", 1)
	})
}
