package mailtest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing/iotest"

	"github.com/m365mail/m365mail/internal/mail"
)

var draftChecks = []check{
	savesDraft, savesDraftWithoutRecipients, reportsDraftOnce, brokenFileLeavesNoStray, editsOnlyWhatIsGiven,
	editsAttachments, editsMarker, discardsForGood, discardRefusesOtherMail,
}

func marker() mail.Marker {
	return mail.Marker{Key: "0123456789abcdef0123456789abcdef", Fingerprint: "fedcba9876543210"}
}

func (c *contract) draft(subject string) mail.Draft {
	return mail.Draft{
		From:       mail.Address{Email: c.Address},
		Recipients: mail.Recipients{To: []mail.Address{pat}},
		Subject:    subject,
		Body:       mail.Body{Text: "We offer 40 €.", HTML: "<p>We offer <b>40 €</b>.</p>"},
		MessageID:  letter{subject: "draft " + subject}.id(),
	}
}

func (c *contract) create(d mail.Draft) mail.Ref {
	c.Helper()
	ref, err := c.backend.CreateDraft(c.Context(), d)
	c.ok(err)
	return ref
}

func (c *contract) edit(ref mail.Ref, edit mail.DraftEdit) mail.Ref {
	c.Helper()
	ref, err := c.backend.EditDraft(c.Context(), ref, edit)
	c.ok(err)
	return ref
}

func savesDraft(c *contract) {
	d := c.draft("Offer für 会议 & <more>")
	d.Cc, d.Bcc = []mail.Address{kim}, []mail.Address{ada}
	d.Importance, d.Marker = mail.ImportanceLow, marker()
	d.Files = []mail.File{randomFile("terms.pdf", 2000).file()}
	m := c.fetch(c.create(d))

	stored := c.stored(d.Subject)
	c.expect(stored.Role == mail.RoleDrafts && stored.Draft && stored.Read, "the draft is %+v", stored)
	c.expect(m.Draft && !m.Unread && m.MessageID != "", "the draft reads as %+v", m)
	c.equal("fields", []any{m.Recipients, m.Subject, m.Importance, m.Marker}, []any{d.Recipients, d.Subject, d.Importance, d.Marker})
	c.expect(strings.Contains(m.Body.HTML, "<b>40 €</b>"), "the HTML is %q", m.Body.HTML)
	c.equal("file", c.content(m.Ref, c.attachment(m, "terms.pdf").ID), randomFile("terms.pdf", 2000).content)
	c.equal("found by marker", refs(c.search(mail.Query{MarkerKey: d.Marker.Key})), []mail.Ref{m.Ref})
	c.equal("found by Message-ID", refs(c.search(mail.Query{MessageID: m.MessageID})), []mail.Ref{m.Ref})
	c.nothingLeft()
}

func savesDraftWithoutRecipients(c *contract) {
	d := c.draft("Unfinished")
	d.Recipients = mail.Recipients{}
	c.equal("recipients", c.fetch(c.create(d)).All(), []mail.Address{})
}

func reportsDraftOnce(c *contract) {
	var told []mail.Ref
	d := c.draft("Offer")
	d.Files = []mail.File{randomFile("terms.pdf", 2000).file()}
	d.Created = func(ref mail.Ref) { told = append(told, ref) }
	ref := c.create(d)
	c.equal("refs that Created was told", told, []mail.Ref{ref})
}

func brokenFileLeavesNoStray(c *contract) {
	var partial mail.Ref
	broken := randomFile("b.bin", 2000).file()
	broken.Open = func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(bytes.NewReader(make([]byte, 500)), iotest.ErrReader(errors.New("the disk failed")))), nil
	}
	d := c.draft("Offer")
	d.Files = []mail.File{randomFile("a.bin", 2000).file(), broken}
	d.Created = func(ref mail.Ref) { partial = ref }
	_, err := c.backend.CreateDraft(c.Context(), d)
	c.expect(err != nil, "a draft was saved with a file that cannot be read")
	if partial != "" {
		c.ok(c.backend.Discard(c.Context(), partial))
	}
	c.equal("mailbox", c.Mailbox(), []Stored{})
	c.nothingLeft()
}

func editsOnlyWhatIsGiven(c *contract) {
	d := c.draft("Offer")
	d.Cc, d.Bcc, d.Marker = []mail.Address{kim}, []mail.Address{ada}, marker()
	d.Files = []mail.File{randomFile("terms.pdf", 2000).file()}
	ref := c.edit(c.create(d), mail.DraftEdit{Subject: new("Better offer"), Cc: &[]mail.Address{}, Importance: new(mail.ImportanceHigh)})
	m := c.fetch(ref)
	c.equal("fields", []any{m.Recipients, m.Subject, m.Importance, m.Marker, len(m.Attachments)},
		[]any{mail.Recipients{To: d.To, Bcc: d.Bcc}, "Better offer", mail.ImportanceHigh, marker(), 1})
	c.expect(strings.Contains(m.Body.HTML, "<b>40 €</b>"), "the HTML is %q", m.Body.HTML)

	m = c.fetch(c.edit(ref, mail.DraftEdit{Body: &mail.Body{Text: "We offer 35.", HTML: "<p>We offer 35.</p>"}, To: &[]mail.Address{kim}}))
	c.expect(strings.Contains(m.Body.HTML, "We offer 35.") && !strings.Contains(bodyOf(m), "40 €"), "the body is %q", bodyOf(m))
	c.equal("To", m.To, []mail.Address{kim})
	stored := c.Mailbox()
	c.expect(len(stored) == 1 && stored[0].Role == mail.RoleDrafts && stored[0].Read, "the mailbox holds %+v", stored)
}

func editsAttachments(c *contract) {
	kept, added := randomFile("kept.bin", 900), randomFile("added.bin", 700)
	d := c.draft("Offer")
	d.Files = []mail.File{randomFile("old.bin", 800).file(), kept.file()}
	m := c.fetch(c.create(d))
	c.send(c.edit(m.Ref, mail.DraftEdit{Remove: []string{c.attachment(m, "old.bin").ID}, Add: []mail.File{added.file()}}))
	c.hasFiles(c.leftOnce(), kept, added)
}

func editsMarker(c *contract) {
	ref := c.edit(c.create(c.draft("Offer")), mail.DraftEdit{Marker: new(marker())})
	c.equal("marker", c.fetch(ref).Marker, marker())
	c.equal("found by marker", refs(c.search(mail.Query{MarkerKey: marker().Key})), []mail.Ref{ref})
	c.equal("found by part of it", refs(c.search(mail.Query{MarkerKey: marker().Key[:16]})), []mail.Ref{})
}

func discardsForGood(c *contract) {
	c.create(c.draft("Kept"))
	ref := c.goneRef()
	c.equal("messages", len(c.Mailbox()), 1)
	c.equal("search", subjects(c.search(mail.Query{})), []string{"Kept"})
	c.fails(c.backend.Fetch(c.Context(), []mail.Ref{ref}, mail.DetailEnvelope)[0].Err, mail.NotFound)
	c.fails(c.backend.Discard(c.Context(), ref), mail.NotFound)
}

func discardRefusesOtherMail(c *contract) {
	c.fails(c.backend.Discard(c.Context(), c.receive(letter{subject: "Invoice"}).Ref), mail.Conflict)
	c.equal("folder", c.stored("Invoice").Role, mail.RoleInbox)
}
