package imap

import (
	"strings"
	"testing"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestAnUnreadableFolderList(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	w.tamper(func(line string) string { return strings.Replace(line, `"Archive"`, `"R&D"`, 1) })
	_, err := w.Folders(t.Context())
	fails(t, err, mail.Unavailable, "could not be understood", "&")
}

func TestRolesComeFromAttributesBeforeNames(t *testing.T) {
	t.Parallel()
	folders := newTree("", []*goimap.ListData{
		{Mailbox: "Sent", Delim: '/'},
		{Mailbox: "Postausgang", Delim: '/', Attrs: []goimap.MailboxAttr{`\sent`}},
		{Mailbox: "Clients/Trash", Delim: '/'},
		{Mailbox: "草稿箱", Delim: '/'},
		{Mailbox: "INBOX/spam", Delim: '/'},
		{Mailbox: "INBOX", Delim: '/'},
	})
	equal(t, "folders", folders.folders, []mail.Folder{
		{ID: "Clients", Name: "Clients", Path: "Clients", NoSelect: true},
		{ID: "Clients/Trash", Parent: "Clients", Name: "Trash", Path: "Clients/Trash"},
		{ID: "INBOX", Name: "INBOX", Path: "INBOX", Role: mail.RoleInbox},
		{ID: "INBOX/spam", Parent: "INBOX", Name: "spam", Path: "INBOX/spam", Role: mail.RoleJunk},
		{ID: "Postausgang", Name: "Postausgang", Path: "Postausgang", Role: mail.RoleSent},
		{ID: "Sent", Name: "Sent", Path: "Sent"},
		{ID: "草稿箱", Name: "草稿箱", Path: "草稿箱", Role: mail.RoleDrafts},
	})
}

func TestNoFolderIsMadeFromAGuess(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	check(t, w.box.AdjustFolder(w.box.WithRole(mailstore.Drafts), func(f *mailstore.Folder) { f.Name, f.Role = "Luonnokset", "" }))
	before := len(w.box.Folders())
	_, err := w.CreateDraft(t.Context(), mail.Draft{Subject: "Plan"})
	fails(t, err, mail.NotFound, "Create a folder named Drafts")
	equal(t, "folders", len(w.box.Folders()), before)
}
