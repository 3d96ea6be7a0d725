package mailtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// sample is a message of the random mailbox, with the marks that it was given.
type sample struct {
	letter
	read, flagged bool
	category      string
}

// anySearchIsAPlainFilter compares random queries with a filter over what was delivered. The seed is fixed.
func anySearchIsAPlainFilter(c *contract) {
	random := rand.New(rand.NewPCG(2025, 3))
	samples := c.fillAtRandom(random)
	// The samples are in folders with roles. Another may show them too, as Gmail's All Mail does.
	folders := slices.DeleteFunc(c.everywhere(), func(f mail.Folder) bool { return f.Role == "" })
	matched := 0
	for range 80 {
		q := randomQuery(random, folders)
		var want []string
		for _, s := range samples {
			if s.matches(q) {
				want = append(want, s.subject)
			}
		}
		found := c.search(q)
		c.equal(describe(q), sorted(subjects(found)), sorted(want))
		c.newestFirst(found)
		matched += min(len(want), 1)
	}
	c.expect(matched >= 30, "only %d queries matched anything, which proves too little", matched)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (c *contract) fillAtRandom(random *rand.Rand) map[string]sample {
	people := []mail.Address{pat, kim, ada, {Name: "Joakim Berg", Email: "j.berg@mail.fabrikam.example"}}
	samples := map[string]sample{}
	for i := range 60 {
		s := sample{read: pick(random, true, false), flagged: pick(random, true, false, false), category: pick(random, "", "Red", "Blue")}
		s.letter = letter{
			subject:  fmt.Sprintf("%s %s %02d", pick(random, "Invoice", "Offer", "Übersicht"), pick(random, "March", "April"), i),
			text:     pick(random, "walnut", "cherry") + " and " + pick(random, "maple", "birch"),
			folder:   pick(random, mail.RoleInbox, mail.RoleInbox, mail.RoleSent, mail.RoleTrash, mail.RoleJunk),
			received: randomTime(random),
			from:     pick(random, people...),
			to:       []mail.Address{pick(random, people...)},
			cc:       pick(random, nil, []mail.Address{pick(random, people...)}),
			parts:    pick(random, nil, []part{randomFile("terms.pdf", 20)}, []part{randomFile("Myterms.xlsx", 20)}),
		}
		samples[s.subject] = s
		c.deliver(s.letter)
	}
	var changes []mail.Change
	for _, m := range c.search(mail.Query{}) {
		s := samples[m.Subject]
		changes = append(changes, mail.Change{Ref: m.Ref, Read: &s.read, Flagged: &s.flagged, Categories: new(strings.Fields(s.category))})
	}
	c.update(changes...)
	c.catchUp()
	return samples
}

// randomTime falls on few enough times that messages share them, and that bounds meet them.
func randomTime(random *rand.Rand) time.Time {
	return monday().Add(time.Duration(random.IntN(40)) * 5 * time.Hour)
}

func randomQuery(random *rand.Rand, folders []mail.Folder) mail.Query {
	q := mail.Query{Folders: folders, Expect: pick(random, 0, 3, 25), Detail: pick(random, mail.DetailEnvelope, mail.DetailHeaders)}
	if some := slices.DeleteFunc(slices.Clone(folders), func(mail.Folder) bool { return random.IntN(2) == 0 }); len(some) > 0 {
		q.Folders = pick(random, some, folders)
	}
	names := []string{"PAT@fabrikam.example", "kim", "Ada Moss", "fabrikam.example", "@northwind.example", "j.berg", "berg joakim"}
	either := func() *bool { return new(pick(random, true, false)) }
	for range 1 + random.IntN(3) {
		pick(random,
			func() { q.From = pick(random, names...) },
			func() { q.To = pick(random, names...) },
			func() { q.Subject = mail.Terms(pick(random, "voice", "offer april", `"invoice march"`, "übersicht")) },
			func() { q.Text = mail.Terms(pick(random, "walnut", "birch cherry", "offer maple")) },
			func() { q.Attachment, q.Detail = pick(random, "terms", "MYTERMS", ".pdf"), mail.DetailPreview },
			func() { q.Since = randomTime(random) },
			func() { q.Before = randomTime(random) },
			func() { q.Unread = either() },
			func() { q.Flagged = either() },
			func() { q.HasAttachments = either() },
			func() { q.Category = pick(random, "Red", "blue") },
		)()
	}
	return q
}

func (s sample) matches(q mail.Query) bool {
	m := mail.Message{Date: s.date(), From: s.from, Recipients: mail.Recipients{To: s.to, Cc: s.cc}, Subject: s.subject,
		Unread: !s.read, Flagged: s.flagged, HasAttachments: len(s.parts) > 0, Categories: strings.Fields(s.category)}
	for _, p := range s.parts {
		m.Attachments = append(m.Attachments, mail.Attachment{Name: p.name})
	}
	words := strings.Fields(strings.ToLower(s.subject + " " + s.text))
	return q.Matches(m) &&
		slices.ContainsFunc(q.Folders, func(f mail.Folder) bool { return f.Role == s.role() }) &&
		!slices.ContainsFunc(q.Text, func(word string) bool { return !slices.Contains(words, word) })
}

func describe(q mail.Query) string {
	var paths []string
	for _, f := range q.Folders {
		paths = append(paths, f.Path)
	}
	show := func(mark *bool) any {
		if mark == nil {
			return "any"
		}
		return *mark
	}
	return fmt.Sprintf("folders %q, text %q, from %q, to %q, subject %q, attachment %q, since %v, before %v, "+
		"unread %v, flagged %v, attachments %v, category %q",
		paths, q.Text, q.From, q.To, q.Subject, q.Attachment, q.Since, q.Before,
		show(q.Unread), show(q.Flagged), show(q.HasAttachments), q.Category)
}
