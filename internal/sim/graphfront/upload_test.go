package graphfront_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestUploadSession(t *testing.T) {
	c := start(t, sim.Options{Messages: -1})
	path, half := "/me/messages/"+c.draft("/me"), strings.Repeat("ab", 1_000_000)
	target := c.do("POST "+path+"/attachments/createUploadSession",
		`{"AttachmentItem":{"attachmentType":"file","name":"a.bin","size":4000000}}`).
		want(201).is("uploadSession").text("uploadUrl")
	anonymous := c
	anonymous.token = ""
	put := func(c client, first int) answer {
		return c.do("PUT "+target, half, "Content-Type: application/octet-stream",
			fmt.Sprintf("Content-Range: bytes %d-%d/4000000", first, first+len(half)-1))
	}
	put(c, 0).want(401)
	put(anonymous, len(half)).want(400, "InvalidStart")
	equal(t, "adding the fault", c.Store.AddFault(mailstore.Fault{On: mailstore.OnUpload, Do: mailstore.DropAfterAccept}), nil)
	put(anonymous, 0).want(0)
	put(anonymous, 0).want(400, "InvalidStart")
	equal(t, "the next range", anonymous.do("GET "+target, "").text("nextExpectedRanges 0"), "2000000")
	id := c.do("GET "+path+"/attachments", "").want(200).text("value 0 id")
	equal(t, "the attachment before the last chunk", id, "")
	location := put(anonymous, len(half)).want(201).header.Get("Location")
	id = c.do("GET "+path+"/attachments?$select=name", "").is("[]attachment").text("value 0 id")
	contains(t, location, "Attachments('"+id+"')")
	equal(t, "the content is whole", string(c.do("GET "+path+"/attachments/"+id+"/$value", "").raw) == half+half, true)
	put(anonymous, len(half)).want(404)
}
