package graphfront_test

import (
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestDelta(t *testing.T) {
	c := start(t, sim.Options{})
	round := func(link string) (items int, next string) {
		for {
			page := c.do("GET "+link, "", "Prefer: odata.maxpagesize=7").is("[]message")
			if items += page.count(); page.at("@odata.nextLink") == nil {
				return items, page.text("@odata.deltaLink")
			}
			link = page.text("@odata.nextLink")
		}
	}
	items, link := round("/me/mailFolders('inbox')/messages/delta()?$select=subject")
	equal(t, "the first round", items, 60)
	for range 9 {
		equal(t, "delivering", c.Deliver("cloud", "", time.Time{}, []byte("Subject: New\r\n\r\nHello")), nil)
	}
	box := c.Store.Mailbox("cloud")
	equal(t, "removing", box.Remove(box.Messages(box.WithRole(mailstore.Inbox))[0].Number), nil)
	items, link = round(link)
	equal(t, "the second round", items, 10)
	items, link = round(link)
	equal(t, "the third round", items, 0)
	box.ExpireSyncStates()
	c.do("GET "+link, "").want(410, "ResyncRequired")
}
