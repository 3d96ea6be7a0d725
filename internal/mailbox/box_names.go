package mailbox

import (
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

var errNoAccount = mail.Errorf(mail.NotFound, "no mail account is set up yet").
	WithHint("Ask the person to run `m365mail setup ADDRESS` in a terminal, with their mail address, and then to restart this app.")

// box finds the mailbox that an account argument names. The empty one is the default.
func (s *Service) box(account string) (*box, error) {
	if len(s.boxes) == 0 {
		return nil, errNoAccount
	}
	account = strings.TrimSpace(account)
	var names []string
	for _, b := range s.boxes {
		if account == "" || strings.EqualFold(account, b.name()) || strings.EqualFold(account, b.address) {
			return b, nil
		}
		names = append(names, b.name())
	}
	return nil, mail.Errorf(mail.NotFound, "there is no account %q", clip(account, 100)).
		WithHint("The accounts are: %s.", strings.Join(names, ", "))
}

// boxesOf is like box, but also takes "all".
func (s *Service) boxesOf(account string) ([]*box, error) {
	b, err := s.box(account)
	if err != nil && len(s.boxes) > 0 && strings.EqualFold(strings.TrimSpace(account), "all") {
		return s.boxes, nil
	}
	return []*box{b}, err
}

// boxAt gives the mailbox with this address, or nil.
func (s *Service) boxAt(address string) *box {
	for _, b := range s.boxes {
		if strings.EqualFold(b.address, address) {
			return b
		}
	}
	return nil
}

// storedBox finds the mailbox of something in the store.
func (s *Service) storedBox(address string) (*box, error) {
	if b := s.boxAt(address); b != nil {
		return b, nil
	}
	return nil, mail.Errorf(mail.NotFound, "the mailbox %s is no longer configured", address)
}
