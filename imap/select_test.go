package imap

import (
	"strings"
	"testing"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestAChangedUIDValidity(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	refs, folder := w.add("One"), w.in(mail.RoleInbox)[0]
	_, state, err := w.Changes(t.Context(), folder, "", time.Now(), 0)
	check(t, err)
	check(t, w.box.AdjustFolder(w.box.WithRole(mailstore.Inbox), func(f *mailstore.Folder) { f.UIDValidity += 1000 }))

	fails(t, w.Fetch(t.Context(), refs, mail.DetailFull)[0].Err, mail.NotFound, "UIDVALIDITY")
	fails(t, w.Move(t.Context(), refs, w.folder(mail.RoleTrash))[0].Err, mail.NotFound, "UIDVALIDITY")
	fails(t, w.Update(t.Context(), []mail.Change{{Ref: refs[0], Read: new(true)}})[0], mail.NotFound, "UIDVALIDITY")
	_, _, err = w.Changes(t.Context(), folder, state, time.Time{}, 0)
	fails(t, err, mail.Conflict)
	equal(t, "untouched", w.only(mail.Query{Unread: new(true)}).Folder, inbox)
}

func TestAnOpenFolderStaysCurrent(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		folder := must(w.ChangeFolder(t.Context(), mail.FolderChange{Name: "Work"}))(t)
		q := mail.Query{Folders: []mail.Folder{{ID: folder, Path: "Work"}}}
		equal(t, "at first", subjects(w.find(q)), nil)
		w.deliver(folder, hour(0), letter("Plan"))
		equal(t, "unread", w.only(q).Unread, true)

		must(w.client().Select(string(folder), nil).Wait())(t)
		read := &goimap.StoreFlags{Op: goimap.StoreFlagsAdd, Flags: []goimap.Flag{goimap.FlagSeen}}
		check(t, w.client().Store(goimap.SeqSetNum(1), read, nil).Close())
		equal(t, "unread once another client has read it", w.only(q).Unread, false)

		must(w.client().Select("INBOX", nil).Wait())(t)
		check(t, w.client().Delete(string(folder)).Wait())
		if found, errs := w.attempt(q); len(found) != 0 || len(errs) != 1 {
			t.Errorf("a deleted folder gave %q and %v", subjects(found), errs)
		}
	})
}

func TestWhatIsReadBehindAFailedOpenIsDropped(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	refs, folders := w.add("One"), w.in(mail.RoleInbox)
	// The commands that follow still work, as on a server that stays in the folder that it was in.
	w.tamper(func(line string) string { return strings.Replace(line, "OK [READ-ONLY]", "NO [NOPERM]", 1) })
	fails(t, w.Fetch(t.Context(), refs, mail.DetailFull)[0].Err, mail.PermissionDenied)
	found, errs := w.attempt(mail.Query{Folders: folders, Subject: []string{"One"}})
	equal(t, "matches and warnings", []int{len(found), len(errs)}, []int{0, 1})
}
