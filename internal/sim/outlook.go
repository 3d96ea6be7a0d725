package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// Act is something that the person does in their own mail program. What is nil or empty stays as it is.
type Act struct {
	Account string `json:"account"`
	// Number or MessageID names the message. Of several with that Message-ID, it is the newest.
	Number    uint64 `json:"number"`
	MessageID string `json:"message_id"`

	Subject *string  `json:"subject"`
	Body    *string  `json:"body"`
	To      []string `json:"to"`
	Cc      []string `json:"cc"`
	Bcc     []string `json:"bcc"`
	Read    *bool    `json:"read"`
	Flagged *bool    `json:"flagged"`
	// After those changes, the message is sent, moved to a role or path, or deleted for good.
	Send   bool   `json:"send"`
	MoveTo string `json:"move_to"`
	Delete bool   `json:"delete"`
}

// Outlook does what the person would do in Outlook. As in classic Outlook, a draft that is sent loses both its ids.
func (s *Server) Outlook(act Act) error {
	b, err := s.mailbox(act.Account)
	if err != nil {
		return err
	}
	if err := checkFolder(act.MoveTo); err != nil {
		return err
	}
	if act.Number, err = act.find(b); err != nil {
		return err
	}
	if act.Number, err = act.change(b); err != nil {
		return fmt.Errorf("changing the message: %w", err)
	}
	switch {
	case act.Send:
		err = b.SendDraft(act.Number, mailstore.SendOptions{NewID: true})
	case act.MoveTo != "":
		_, err = b.Move(act.Number, b.MakePath(act.MoveTo).ID)
	case act.Delete:
		err = b.Remove(act.Number)
	}
	return err
}

// find gives the number of the message that act names.
func (act Act) find(b *mailstore.Mailbox) (uint64, error) {
	switch {
	case act.Number != 0:
		return act.Number, nil
	case act.MessageID == "":
		return 0, errors.New("name a message by its number or its message_id; GET /mailbox lists both")
	}
	for _, m := range slices.Backward(b.AllMessages()) {
		if m.MessageID == act.MessageID {
			return m.Number, nil
		}
	}
	return 0, fmt.Errorf("%s has no message with the message_id %q; GET /mailbox lists them", b.Name, act.MessageID)
}

// change applies the edits, and gives the number that the message has afterwards.
func (act Act) change(b *mailstore.Mailbox) (uint64, error) {
	if act.Subject == nil && act.Body == nil && act.To == nil && act.Cc == nil && act.Bcc == nil {
		_, err := b.Update(act.Number, act.apply)
		return act.Number, err
	}
	m, err := b.Edit(act.Number, act.apply)
	if err != nil || b.Protocol != mailstore.IMAP {
		return act.Number, err
	}
	// Over IMAP a message never changes, so a mail program saves a new one.
	if m, err = b.Copy(m.Number, m.Folder); err != nil {
		return 0, err
	}
	return m.Number, b.Remove(act.Number)
}

func (act Act) apply(m *mailstore.Message) error {
	m.To, m.Cc, m.Bcc = replaced(m.To, act.To), replaced(m.Cc, act.Cc), replaced(m.Bcc, act.Bcc)
	if act.Subject != nil {
		m.Subject = *act.Subject
	}
	if act.Body != nil {
		m.Text, m.HTML = *act.Body, ""
	}
	if act.Read != nil {
		m.Read = *act.Read
	}
	if act.Flagged != nil {
		m.SetFlagged(*act.Flagged)
	}
	return nil
}

// replaced gives old unless addresses were given, even none.
func replaced(old []mailstore.Address, given []string) (list []mailstore.Address) {
	if given == nil {
		return old
	}
	for _, address := range given {
		list = append(list, mailstore.Address{Address: address})
	}
	return list
}
