package mailtest

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

var replyChecks = []check{
	replyIsThreaded, replyHasOnlyWhatWasComposed, replyCarriesInlineImage, forwardCarriesChosenFiles,
	forwardTellsNamesakesApart, forwardNeedsNoRecipientYet, threadsOntoAbsentMail, editKeepsThreading,
}

func (c *contract) answer(parent mail.Message, relation mail.Relation) mail.Draft {
	d := c.draft("Re: " + parent.Subject)
	d.Parent, d.Relation = &parent, relation
	d.InReplyTo, d.References = parent.MessageID, append(slices.Clone(parent.References), parent.MessageID)
	return d
}

func replyIsThreaded(c *contract) {
	root := letter{subject: "Root"}
	parent := c.receive(letter{subject: "Price"}.answering(root))
	d := c.answer(parent, mail.Reply)
	d.Marker = marker()
	draft := c.fetch(c.create(d))
	c.equal("the draft's threading and marker", []any{draft.ThreadID, draft.InReplyTo, draft.Marker},
		[]any{parent.ThreadID, parent.MessageID, marker()})
	c.equal("whether the parent is read", c.stored("Price").Read, false)
	c.nothingLeft()

	c.send(draft.Ref)
	left := c.leftOnce()
	c.equal("In-Reply-To", left.InReplyTo, parent.MessageID)
	c.equal("References", left.References, []string{root.id(), parent.MessageID})
	thread, err := c.backend.Thread(c.Context(), c.fetch(parent.Ref), c.everywhere(), mail.DetailEnvelope)
	c.ok(err)
	c.equal("thread", sorted(subjects(thread)), []string{"Price", "Re: Price"})
}

func replyHasOnlyWhatWasComposed(c *contract) {
	parent := c.receive(letter{subject: "Price", html: `<p>The original text.</p><img src="cid:logo@fabrikam.example">`,
		cc: []mail.Address{kim}, header: []string{"Importance: high"}, parts: []part{logo(), randomFile("terms.pdf", 900)}})
	d := c.answer(parent, mail.ReplyAll)
	d.Subject, d.To = "AW: Price", []mail.Address{ada}
	d.Header = mail.Header{{Name: "X-Sent-By-Agent", Value: "m365mail"}}
	c.send(c.create(d))
	left := c.leftOnce()
	c.equal("fields", []any{left.envelope, left.Subject, left.Importance, left.Header.Get("X-Sent-By-Agent")},
		[]any{[]string{ada.Email}, "AW: Price", mail.Importance(""), "m365mail"})
	body := bodyOf(left.Message.Message)
	c.expect(strings.Contains(body, "40 €") && !strings.Contains(body, "original text"), "the body is %q", body)
	c.hasFiles(left)
}

func replyCarriesInlineImage(c *contract) {
	parent := c.receive(letter{
		subject: "Price", html: `<img src="cid:logo@fabrikam.example">`, parts: []part{logo(), randomFile("terms.pdf", 900)},
	})
	d := c.answer(parent, mail.Reply)
	d.Body.HTML += `<img src="cid:logo@fabrikam.example">`
	d.Carried = []mail.Attachment{c.attachment(parent, "logo.png")}
	c.send(c.create(d))
	c.hasFiles(c.leftOnce(), logo())
}

func forwardCarriesChosenFiles(c *contract) {
	terms, revised := randomFile("terms.pdf", 900), randomFile("quote.pdf", 1100)
	parent := c.receive(letter{
		subject: "Quote", html: `<img src="cid:logo@fabrikam.example">`, parts: []part{logo(), randomFile("quote.pdf", 1000), terms},
	})
	d := c.answer(parent, mail.Forward)
	d.Subject, d.To = "Fwd: Quote", []mail.Address{kim}
	d.Body.HTML += `<img src="cid:logo@fabrikam.example">`
	d.Carried = []mail.Attachment{c.attachment(parent, "logo.png"), c.attachment(parent, "terms.pdf")}
	d.Files = []mail.File{revised.file()}
	c.send(c.create(d))
	left := c.leftOnce()
	c.equal("recipients and subject", []any{left.envelope, left.Subject}, []any{[]string{kim.Email}, "Fwd: Quote"})
	c.hasFiles(left, logo(), terms, revised)
	c.equal("the original's attachments", len(c.fetch(parent.Ref).Attachments), 3)
}

func forwardTellsNamesakesApart(c *contract) {
	second := randomFile("scan.pdf", 5000)
	parent := c.receive(letter{subject: "Scans", parts: []part{randomFile("scan.pdf", 1000), second}})
	d := c.answer(parent, mail.Forward)
	d.Carried = parent.Attachments[1:]
	c.send(c.create(d))
	c.hasFiles(c.leftOnce(), second)
}

func forwardNeedsNoRecipientYet(c *contract) {
	parent := c.receive(letter{subject: "Quote", parts: []part{randomFile("quote.pdf", 1000)}})
	d := c.answer(parent, mail.Forward)
	d.To, d.Carried = nil, parent.Attachments
	m := c.fetch(c.create(d))
	c.equal("recipients", m.All(), []mail.Address{})
	c.equal("file", c.content(m.Ref, c.attachment(m, "quote.pdf").ID), randomFile("quote.pdf", 1000).content)
	c.equal("messages", len(c.Mailbox()), 2)
}

func threadsOntoAbsentMail(c *contract) {
	d := c.draft("Re: Price")
	d.InReplyTo, d.References = "<parent@fabrikam.example>", []string{"<root@fabrikam.example>", "<parent@fabrikam.example>"}
	c.send(c.create(d))
	left := c.leftOnce()
	c.equal("threading", []any{left.InReplyTo, left.References}, []any{d.InReplyTo, d.References})
}

func editKeepsThreading(c *contract) {
	parent := c.receive(letter{subject: "Price"})
	c.send(c.edit(c.create(c.answer(parent, mail.Reply)), mail.DraftEdit{Body: &mail.Body{Text: "Agreed.", HTML: "<p>Agreed.</p>"}}))
	left := c.leftOnce()
	c.equal("threading", []any{left.InReplyTo, left.References}, []any{parent.MessageID, []string{parent.MessageID}})
}
