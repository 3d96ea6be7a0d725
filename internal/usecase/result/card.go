package result

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/content/shorten"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/state"
)

// Kinds are the values of a card's kind.
var Kinds = []string{"draft", "scheduled", "invitation", "response", "cancellation", "bounce", "delay", "receipt", "auto_reply", "bulk"}

// Card is a message in a list.
type Card struct {
	ID string `json:"id"`
	// Account is given where a result covers several mailboxes.
	Account        string   `json:"account,omitempty"`
	Date           string   `json:"date,omitempty"`
	From           string   `json:"from,omitempty"`
	To             []string `json:"to,omitempty"`
	Subject        string   `json:"subject,omitempty"`
	Preview        string   `json:"preview,omitempty"`
	Folder         string   `json:"folder,omitempty"`
	Unread         bool     `json:"unread,omitempty"`
	Flagged        bool     `json:"flagged,omitempty"`
	Due            string   `json:"due,omitempty"`
	Answered       bool     `json:"answered,omitempty"`
	HasAttachments bool     `json:"has_attachments,omitempty"`
	// Size is in bytes, and is given where a search asked about it.
	Size        int64           `json:"size,omitempty"`
	External    bool            `json:"external,omitempty"`
	Importance  mail.Importance `json:"importance,omitempty"`
	Categories  []string        `json:"categories,omitempty"`
	Kind        mail.Kind       `json:"kind,omitempty"`
	SendAt      string          `json:"send_at,omitempty"`
	Attachments []Attachment    `json:"attachments,omitempty"`

	mailbox *mailbox.Mailbox
	// audited has what the audit names the message by.
	audited state.Message
	// own is set for mail from an address that the agent can write from.
	own bool
	// draft is set for a draft in a list.
	draft *mailbox.Item
}

// CardOf describes an identified item, but for its preview and attachments. Its kind needs [mail.DetailHeaders].
func CardOf(s *mailbox.Session, it mailbox.Item) Card {
	card := Card{
		ID: it.ID, Date: s.Stamp(it.Date), From: shorten.Field(it.From.String()),
		Subject: shorten.Field(it.Subject), Folder: shorten.Field(it.InFolder.Path),
		Unread: it.Unread, Flagged: it.Flagged, Answered: it.Answered, HasAttachments: it.HasAttachments,
		External:   IsExternal(s, it),
		Importance: it.Importance, Kind: render.Kind(it.Message), Due: s.Stamp(it.FollowUp.Due),
	}
	card.mailbox, card.audited = it.Mailbox, state.Message{ID: it.ID, Mailbox: it.Mailbox.Address, Ref: it.Ref, MessageID: it.MessageID}
	wrote := func(b *mailbox.Mailbox) bool { return b.KnownIdentity().Owns(it.From) }
	card.own = wrote(it.Mailbox) || slices.ContainsFunc(s.Mailboxes, wrote)
	if isOwn(it) {
		card.To = shorten.Addresses(it.To, shorten.CardRecipients)
	}
	for _, category := range it.Categories {
		card.Categories = append(card.Categories, shorten.Field(category))
	}
	if card.Kind == mail.KindScheduled {
		card.SendAt = s.Stamp(it.SendAt)
	}
	return card
}

func isOwn(it mailbox.Item) bool { return it.IsOutgoing() || it.Mailbox.KnownIdentity().Owns(it.From) }

// IsExternal reports whether a message is from outside the organisation.
func IsExternal(s *mailbox.Session, it mailbox.Item) bool {
	return !isOwn(it) && s.Policy.IsExternal(it.Mailbox.Owner.Address, it.From.Email)
}

// Previews adds to a list an entry for each id that is still there and not withheld, while they fit in a result.
// It gives how many ids it has dealt with.
func Previews[T any](
	ctx context.Context, s *mailbox.Session, ids []string, notes *Notes, list *[]T, entryOf func(i int, card Card) T,
) (int, error) {
	var items []mailbox.Item
	var places []int
	for i, loaded := range s.Load(ctx, ids, "", mail.DetailPreview) {
		if mailbox.IsLeftOut(loaded.Err) {
			continue
		}
		if loaded.Err != nil {
			return 0, loaded.Err
		}
		items, places = append(items, loaded.Value), append(places, i)
	}
	room := Room
	for n, card := range PreviewCards(ctx, s, items) {
		i := places[n]
		entry := entryOf(i, card)
		room -= SizeOf(entry)
		if room < 0 && i > 0 {
			return i, nil
		}
		*list = append(*list, entry)
		notes.Show(card)
		notes.MarkUntrusted()
	}
	return len(ids), nil
}
