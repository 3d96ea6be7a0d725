package mailtest

import (
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (c *contract) changes(state string, wait time.Duration) ([]mail.Message, string, error) {
	return c.backend.(mail.ChangeFeed).Changes(c.Context(), c.folder(mail.RoleInbox), state, time.Now().Add(-time.Minute), wait)
}

func (c *contract) startFeed() string {
	c.Helper()
	c.deliver(letter{subject: "Old"})
	_, state, err := c.changes("", 0)
	c.ok(err)
	return state
}

func feedReportsArrivals(c *contract) {
	state := c.startFeed()
	c.deliver(letter{subject: "New", received: time.Now()}, letter{subject: "Spam", folder: mail.RoleJunk, received: time.Now()})
	c.backend = c.connect()
	arrived, state, err := c.changes(state, 0)
	c.ok(err)
	c.equal("arrivals", slices.Compact(subjects(arrived)), []string{"New"})
	for _, m := range arrived {
		c.expect(m.Unread && m.From == pat && c.fetch(m.Ref).Subject == "New", "the arrival is %+v", m)
	}
	// A message may be given twice, but not for ever.
	for range 2 {
		arrived, state, err = c.changes(state, 0)
		c.ok(err)
	}
	c.equal("arrivals after that", subjects(arrived), []string{})
}

func feedWaitsForMail(c *contract) {
	state := c.startFeed()
	delivered := make(chan struct{})
	time.AfterFunc(50*time.Millisecond, func() {
		defer close(delivered)
		c.deliver(letter{subject: "New", received: time.Now()})
	})
	arrived, state, err := c.changes(state, 20*time.Second)
	<-delivered
	c.ok(err)
	if len(arrived) == 0 {
		// A backend need not wait, but it must not lose what came meanwhile.
		arrived, _, err = c.changes(state, 0)
		c.ok(err)
	}
	c.equal("arrivals", slices.Compact(subjects(arrived)), []string{"New"})
}

func expiredFeedIsConflict(c *contract) {
	box := c.Simulated
	state := c.startFeed()
	box.ExpireSyncStates()
	if box.Protocol == mailstore.IMAP {
		c.ok(box.AdjustFolder(box.WithRole(mailstore.Inbox), func(f *mailstore.Folder) { f.UIDValidity++ }))
		c.backend = c.connect()
	}
	_, _, err := c.changes(state, 0)
	c.fails(err, mail.Conflict)
}
