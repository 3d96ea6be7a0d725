package mailbox

import (
	"fmt"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	// longestField bounds a subject, name or file name, which a stranger can make as long as they like.
	longestField = 300
	// cardRecipients and mostRecipients bound the lists on a card and in a message that is read.
	cardRecipients = 5
	mostRecipients = 100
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

func field(text string) string { return clip(render.Line(text), longestField) }

// names lists up to most addresses, and then says how many more there are.
func names(addresses []mail.Address, most int) []string {
	var listed []string
	room := 60 * most
	for i, a := range addresses {
		name := field(a.String())
		if room -= len(name); i == most || room < 0 && i > 0 {
			return append(listed, fmt.Sprintf("and %d more", len(addresses)-i))
		}
		listed = append(listed, name)
	}
	return listed
}

// Attachment describes an attachment, without its content.
type Attachment struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	Size int64  `json:"size,omitempty"`
	// Kind is "item" for an attached message, event or contact, and "link" for a file in cloud storage.
	Kind   mail.AttachmentKind `json:"kind,omitempty"`
	Inline bool                `json:"inline,omitempty"`
}

// mostListed bounds the attachments that are listed for one message.
const mostListed = 100

// listAttachments gives ids to an identified item's attachments.
func (s *Service) listAttachments(it item, notes *Notes) ([]Attachment, error) {
	if len(it.Attachments) == 0 {
		return nil, nil
	}
	var list []Attachment
	err := s.store.Update(func(tx *store.Tx) error {
		room := resultRoom / 3
		for i, name := range attachmentNames(it.Attachments) {
			a := it.Attachments[i]
			id, err := tx.NameID(store.AttachmentID, store.Name{Owner: it.id, Name: name})
			if err != nil {
				return err
			}
			listed := Attachment{ID: id, Name: field(a.Name), Type: field(a.Type), Size: a.Size, Kind: a.Kind, Inline: a.Inline}
			if room -= sizeOf(listed); i == mostListed || room < 0 {
				notes.warn("%s: only %d of its %d attachments are listed", it.id, i, len(it.Attachments))
				break
			}
			list = append(list, listed)
		}
		return nil
	})
	return list, err
}

// attachmentNames names attachments in a way that a move leaves alone, unlike the ids that EWS gives them.
func attachmentNames(attachments []mail.Attachment) []string {
	seen := map[string]int{}
	unique := make([]string, len(attachments))
	for i, a := range attachments {
		unique[i] = store.Digest(a.Name, seen[a.Name])
		seen[a.Name]++
	}
	return unique
}
