package mailbox

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// item is a message that the agent may see, in its mailbox and folder.
type item struct {
	mail.Message
	box    *box
	folder mail.Folder
	// id is empty until identify or load gives it.
	id string
}

func (it item) outgoing() bool { return it.Draft || it.folder.Role == mail.RoleSent }

// stored is what the store keeps behind the item's id.
func (it item) stored() store.Message {
	return store.Message{
		Mailbox: it.box.address, Ref: it.Ref, MessageID: it.MessageID, Date: it.Date,
		Likeness: likeness(it.Message), Outgoing: it.outgoing(),
	}
}

// likeness is a message's appearance, or "" for a draft, whose appearance can change.
func likeness(m mail.Message) string {
	if m.Draft {
		return ""
	}
	return appearance(m)
}

// appearance is a digest of what a move leaves alone.
func appearance(m mail.Message) string {
	return store.Digest(m.MessageID, m.Date.Unix(), m.Subject, strings.ToLower(m.From.Email))
}

// identify gives items their short ids, and then does whatever else belongs in the same transaction.
func (s *Service) identify(items []item, also ...func(*store.Tx) error) error {
	first := func(tx *store.Tx) error { return identifyIn(tx, items) }
	return s.store.Update(slices.Insert(also, 0, first)...)
}

// identifyIn also records which of the items look alike, so that one is never found again in place of another.
func identifyIn(tx *store.Tx, items []item) (err error) {
	idByLikeness := map[string]string{}
	for i := range items {
		it := &items[i]
		stored := it.stored()
		if it.id == "" {
			if it.id, err = tx.Identify(stored); err != nil {
				return err
			}
		}
		if stored.Likeness == "" {
			continue
		}
		key := stored.Mailbox + stored.Likeness
		if twin := idByLikeness[key]; twin != "" {
			if err := tx.NoteTwins(twin, it.id); err != nil {
				return err
			}
		}
		idByLikeness[key] = it.id
	}
	return nil
}

// open streams one of the item's attachments or, for "", its source.
func (it item) open(ctx context.Context, attachmentID string) (io.ReadCloser, error) {
	backend, err := it.box.reader(ctx)
	if err != nil {
		return nil, err
	}
	return backend.Open(ctx, it.Ref, attachmentID)
}

// foldedEmails gives a set of addresses, sorted and in lower case.
func foldedEmails(addresses []mail.Address) []string {
	emails := mail.Emails(addresses)
	for i := range emails {
		emails[i] = strings.ToLower(emails[i])
	}
	slices.Sort(emails)
	return slices.Compact(emails)
}
