package graphfront_test

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
)

func TestIDsThroughMoveAndDelete(t *testing.T) {
	c := start(t, sim.Options{})
	ordinary := c.do(`GET /me/messages?$search="NW-20417"`, "", immutable).text("value 0 id")
	equal(t, "the echoed id", c.do("GET /me/messages/"+ordinary, "", immutable).text("id"), ordinary)
	stable := c.do("POST /me/translateExchangeIds",
		`{"InputIds":["`+ordinary+`"],"SourceIdType":"restId","TargetIdType":"restImmutableEntryId"}`).
		is("[]convertIdResult").text("value 0 targetId")
	equal(t, "the id after a move",
		c.do("POST /me/messages/"+stable+"/move", `{"DestinationId":"archive"}`, immutable).want(201).text("id"), stable)
	c.do("GET /me/messages/"+ordinary, "").want(404, "ErrorItemNotFound")
	c.Store.SetSwitch(graphfront.StaleIDRefused, true)
	c.do("GET /me/messages/"+ordinary, "").want(400)

	c.do("DELETE /me/messages/"+stable, "", `If-Match: W/"old"`).want(409, "ErrorIrresolvableConflict")
	c.do("DELETE /me/messages/"+stable, "").want(204)
	recoverable := c.do("GET /me/mailFolders/recoverableitemsdeletions", "").text("id")
	equal(t, "where DELETE puts mail", c.do("GET /me/messages/"+stable, "").text("parentFolderId"), recoverable)
}
