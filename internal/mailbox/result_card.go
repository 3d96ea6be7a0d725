package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

// Card is a message in a list.
type Card struct {
	ID string `json:"id"`
	// Account is given where a result covers several mailboxes.
	Account        string          `json:"account,omitempty"`
	Date           string          `json:"date,omitempty"`
	From           string          `json:"from,omitempty"`
	To             []string        `json:"to,omitempty"`
	Subject        string          `json:"subject,omitempty"`
	Preview        string          `json:"preview,omitempty"`
	Folder         string          `json:"folder,omitempty"`
	Unread         bool            `json:"unread,omitempty"`
	Flagged        bool            `json:"flagged,omitempty"`
	Answered       bool            `json:"answered,omitempty"`
	HasAttachments bool            `json:"has_attachments,omitempty"`
	External       bool            `json:"external,omitempty"`
	Importance     mail.Importance `json:"importance,omitempty"`
	Categories     []string        `json:"categories,omitempty"`
	Kind           mail.Kind       `json:"kind,omitempty"`
	SendAt         string          `json:"send_at,omitempty"`
	Attachments    []Attachment    `json:"attachments,omitempty"`
}

// card describes an identified item, but for its preview and attachments. Its kind needs [mail.DetailHeaders].
func (s *Service) card(it item) Card {
	own := it.outgoing() || isOneOf(it.From, it.box.configuredAddresses())
	card := Card{
		ID: it.id, Date: s.stamp(it.Date), From: field(it.From.String()), Subject: field(it.Subject), Folder: field(it.folder.Path),
		Unread: it.Unread, Flagged: it.Flagged, Answered: it.Answered, HasAttachments: it.HasAttachments,
		External:   !own && s.policy.IsExternal(it.box.owner.address, it.From.Email),
		Importance: it.Importance, Kind: render.Kind(it.Message),
	}
	if own {
		card.To = names(it.To, cardRecipients)
	}
	for _, category := range it.Categories {
		card.Categories = append(card.Categories, field(category))
	}
	if card.Kind == mail.KindScheduled {
		card.SendAt = s.stamp(it.SendAt)
	}
	return card
}

// previewCard is a card for a list. The item has [mail.DetailPreview].
func (s *Service) previewCard(it item) Card {
	card := s.card(it)
	card.Preview = render.Preview(it.Message)
	return card
}

// previews passes add the card of each id that is still there and not withheld, while they fit in a result.
// It gives how many ids it has dealt with.
func (s *Service) previews(ctx context.Context, ids []string, notes *Notes, add func(i int, card Card)) (int, error) {
	// besideCard is room for the fields that a tool puts next to a card's own.
	const besideCard = 50
	room := resultRoom
	for i, loaded := range s.load(ctx, ids, "", mail.DetailPreview) {
		if leftOut(loaded.Err) {
			continue
		}
		if loaded.Err != nil {
			return 0, loaded.Err
		}
		card := s.previewCard(loaded.Value)
		room -= sizeOf(card) + besideCard
		if room < 0 && i > 0 {
			return i, nil
		}
		add(i, card)
		notes.markUntrusted()
	}
	return len(ids), nil
}
