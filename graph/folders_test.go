package graph

import (
	"slices"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestSubfoldersOfTheInboxNeedNoSecondRequest(t *testing.T) {
	t.Parallel()
	n := start(t)
	_, err := n.ChangeFolder(t.Context(), mail.FolderChange{Parent: n.only(mail.RoleInbox)[0].ID, Name: "Projects"})
	n.ok(err)
	n.use("cloud")
	var folders []mail.Folder
	equal(t, "requests", n.requests(func() { folders = n.foldersBut() }), []string{"POST /$batch"})
	equal(t, "listed", slices.ContainsFunc(folders, func(f mail.Folder) bool { return f.Path == "Inbox/Projects" }), true)
}
