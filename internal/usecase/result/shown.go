package result

import (
	"slices"
	"strings"
	"unicode"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/values"
	"github.com/m365mail/m365mail/internal/state"
)

// Shown is what a result gives the agent of the mailboxes.
type Shown struct {
	// Mailboxes and Messages are for the audit.
	Mailboxes []*mailbox.Mailbox
	Messages  []state.Message
	// Texts are those that the agent cannot have written. The guard lets it pass their links on.
	Texts []string
	// Drafts are those that were listed with their previews.
	Drafts []mailbox.Item
}

// Shown gives what has been noted with ReadFrom, show and ShowLinks.
func (n *Notes) Shown() Shown { return n.shown }

// ReadFrom notes mailboxes that the result tells of.
func (n *Notes) ReadFrom(boxes ...*mailbox.Mailbox) {
	for _, b := range boxes {
		n.shown.Mailboxes = values.AppendNew(n.shown.Mailboxes, b)
	}
}

// Show notes a card that is in the result, with any more of its message's text. The links in drafts do not count,
// nor those in reports on a delivery, which repeat what the agent wrote in any header.
func (n *Notes) Show(card Card, texts ...string) {
	n.ReadFrom(card.mailbox)
	n.shown.Messages = values.AppendNew(n.shown.Messages, card.audited)
	if card.draft != nil {
		n.shown.Drafts = append(n.shown.Drafts, *card.draft)
	}
	if !slices.Contains([]mail.Kind{mail.KindDraft, mail.KindScheduled, mail.KindBounce, mail.KindDelay, mail.KindReceipt}, card.Kind) {
		// A preview is made from the start of a body, so it can be cut with no mark. The agent could aim that in mail of its own.
		n.ShowLinks(Unclipped(card.Subject), ToWholeWord(card.Preview, isClipped(card.Preview) || card.own))
		n.ShowLinks(texts...)
	}
}

// ShowLinks notes texts in the result that the agent cannot have written.
func (n *Notes) ShowLinks(texts ...string) { n.shown.Texts = append(n.shown.Texts, texts...) }

// FromWholeWord drops the start of a later page of text, where the agent's choice of offset can make a link of other words.
func FromWholeWord(text string, offset int) string {
	if offset == 0 {
		return text
	}
	return strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
}

// ToWholeWord drops the end of a text that is cut. The start of an internal link can be a link to outside,
// as in https://data.stranger.example.contoso.example.
func ToWholeWord(text string, isCut bool) string {
	if !isCut {
		return text
	}
	return strings.TrimRightFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
}

func isClipped(text string) bool { return strings.HasSuffix(text, "…") }

// Unclipped is ToWholeWord for a text that ends in an ellipsis if it is cut.
func Unclipped(text string) string { return ToWholeWord(text, isClipped(text)) }
