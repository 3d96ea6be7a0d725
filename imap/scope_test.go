package imap

import (
	"slices"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestLabelsGiveNoDoubles(t *testing.T) {
	t.Parallel()
	w := simulated(t, imapfront.Labels)
	check(t, w.box.AdjustFolder(w.box.WithRole(mailstore.Archive), func(f *mailstore.Folder) { f.Hidden = true }))
	refs := w.add("One", "Two")
	check(t, w.Update(t.Context(), []mail.Change{{Ref: refs[0], Flagged: new(true)}})[0])
	archive := w.folder(mail.RoleArchive)
	equal(t, "the archive", archive, "[Gmail]/All Mail")
	archived := w.Move(t.Context(), refs[1:], archive)[0]
	check(t, archived.Err)

	found := w.find(mail.Query{})
	equal(t, "subjects", subjects(found), []string{"Two", "One"})
	equal(t, "refs", []mail.Ref{found[0].Ref, found[1].Ref}, []mail.Ref{archived.Value, refs[0]})
	equal(t, "in the archive", subjects(w.find(mail.Query{Folders: w.in(mail.RoleArchive)})), []string{"Two"})
	butInbox := slices.DeleteFunc(w.all(), func(f mail.Folder) bool { return f.ID == inbox })
	equal(t, "outside the inbox", subjects(w.find(mail.Query{Folders: butInbox})), []string{"Two"})
	equal(t, "starred", subjects(w.find(mail.Query{Folders: []mail.Folder{{ID: "[Gmail]/Starred"}}})), []string{"One"})
	thread := must(w.Thread(t.Context(), w.full(refs[0]), w.all(), mail.DetailEnvelope))(t)
	equal(t, "thread", subjects(thread), []string{"One"})
}
