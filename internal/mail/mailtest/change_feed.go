package mailtest

import (
	"slices"
	"strings"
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

func findsNamesakes(c *contract) {
	directory := c.backend.(mail.Directory)
	domain := mail.Address{Email: c.Address}.Domain()
	c.Store.AddPeople(
		mailstore.Person{Name: "Quinn Vale", Address: "quinn.vale@" + domain, Department: "Purchasing", Title: "Buyer"},
		mailstore.Person{Name: "Quinn Vale", Address: "qvale@" + domain, Department: "Legal", Title: "Counsel"},
	)
	people, err := directory.FindPeople(c.Context(), "quinn")
	c.ok(err)
	slices.SortFunc(people, func(a, b mail.Person) int { return strings.Compare(a.Email, b.Email) })
	c.equal("people", people, []mail.Person{
		{Address: mail.Address{Name: "Quinn Vale", Email: "quinn.vale@" + domain}, Department: "Purchasing", Title: "Buyer"},
		{Address: mail.Address{Name: "Quinn Vale", Email: "qvale@" + domain}, Department: "Legal", Title: "Counsel"},
	})
	people, err = directory.FindPeople(c.Context(), `No "One" O'Here`)
	c.ok(err)
	c.equal("people of an unknown name", people, []mail.Person{})
}

func readsSettings(c *contract) {
	settings, box := c.backend.(mail.Settings), c.Simulated
	days := []time.Weekday{time.Sunday, time.Monday, time.Thursday}
	finance := box.MakePath("Finance")
	box.UpdateSettings(func(s *mailstore.Settings) {
		s.WorkingHours = mailstore.WorkingHours{Days: days, Start: 8*time.Hour + 30*time.Minute, End: 16 * time.Hour}
		s.Categories = []mailstore.Category{{Name: "Urgent"}, {Name: "Paid", Color: 4}}
		s.Rules = []mailstore.Rule{
			{Name: "Bills", Enabled: true, SubjectContains: []string{"invoice"}, MoveTo: finance.ID},
			{Name: "Leak", ForwardTo: []mailstore.Address{{Address: pat.Email}}, RedirectTo: []mailstore.Address{{Address: kim.Email}}},
		}
	})
	got, err := settings.ReadSettings(c.Context())
	c.ok(err)
	if got.WorkingHours == nil || len(got.Rules) != 2 {
		c.Fatalf("the settings are %+v", got)
	}
	hours, bills, leak := got.WorkingHours, got.Rules[0], got.Rules[1]
	c.equal("problems", got.Problems, []string{})
	c.equal("working hours", []any{hours.Days, hours.Start, hours.End}, []any{days, 8*time.Hour + 30*time.Minute, 16 * time.Hour})
	c.equal("categories", sorted(got.Categories), []string{"Paid", "Urgent"})
	c.equal("the filing rule", []any{bills.Name, bills.Enabled, bills.MoveTo}, []any{"Bills", true, c.folderAt("Finance").ID})
	c.expect(strings.Contains(strings.Join(bills.Conditions, " "), "invoice"), "the conditions are %q", bills.Conditions)
	c.equal("the forwarding rule", []any{leak.Enabled, sorted(mail.Emails(leak.ForwardsTo))}, []any{false, []string{kim.Email, pat.Email}})
}

func setsAutoReply(c *contract) {
	settings, box := c.backend.(mail.Settings), c.Simulated
	since := time.Now().Add(24 * time.Hour).Truncate(time.Hour).In(time.FixedZone("", 2*60*60))
	for _, step := range []struct {
		reply  mail.AutoReply
		status string
	}{
		{mail.AutoReply{Enabled: true, Since: since, Before: since.Add(72 * time.Hour), Internal: "<p>Back soon.</p>", External: "<p>Away.</p>"}, "scheduled"},
		{mail.AutoReply{Enabled: true, Internal: "<p>Ask Kim.</p>"}, "alwaysEnabled"},
		{mail.AutoReply{}, "disabled"},
	} {
		c.ok(settings.SetAutoReply(c.Context(), step.reply))
		stored := box.Settings().AutoReply
		c.equal("stored status", stored.Status, step.status)
		read, err := settings.ReadSettings(c.Context())
		c.ok(err)
		got, want := read.AutoReply, step.reply
		c.equal("enabled", got.Enabled, want.Enabled)
		if want.Enabled {
			c.equal("whether outsiders get a reply", []bool{stored.Audience != "none", got.External != ""}, []bool{want.External != "", want.External != ""})
			c.equal("period", []time.Time{got.Since, got.Before}, []time.Time{want.Since, want.Before})
			c.expect(strings.Contains(got.Internal, want.Internal) && strings.Contains(got.External, want.External), "the reply is %+v", got)
		}
	}
}
