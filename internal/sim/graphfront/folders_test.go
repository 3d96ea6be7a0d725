package graphfront_test

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestFoldersListOneLevel(t *testing.T) {
	c := start(t, sim.Options{})
	top := c.do("GET /me/mailFolders?$filter=childFolderCount gt 0", "").is("[]mailFolder")
	equal(t, "folders with children", top.count(), 1)
	projects := "/me/mailFolders/" + top.text("value 0 id")
	equal(t, "the child", c.do("GET "+projects+"/childFolders", "").text("value 0 displayName"), "Line 4")
	c.do("POST "+projects+"/move", `{"destinationId":"deleteditems"}`).is("mailFolder")
	moved, _ := c.Store.Mailbox("cloud").FindFolder("Deleted Items/Projects/Line 4")
	equal(t, "mail in the moved folder", moved.Total, 1)
	c.do("PATCH /me/mailFolders/inbox", `{"displayName":"Post"}`).want(400)
}
