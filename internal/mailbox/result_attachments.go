package mailbox

import (
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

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
			room -= sizeOf(listed)
			if i == mostListed || room < 0 {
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
