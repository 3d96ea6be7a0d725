package mailbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
)

// chooseSender finds the sending mailbox: the one that from names, else account, else home, where the draft or parent is.
func (s *Service) chooseSender(l *letter, home *box) (err error) {
	if l.box, err = s.box(l.args.Account); err != nil {
		return err
	}
	// An account's name covers its shared mailboxes, so it does not pull a reply out of one.
	if home != nil && (l.args.Account == "" || l.box == home.owner) {
		l.box = home
	}
	if l.request.From == nil && l.draft == "" && !l.box.shared() {
		if l.request.From, err = l.box.configuredFrom(); err != nil {
			return err
		}
	}
	if from := l.request.From; from != nil {
		l.box = cmp.Or(s.boxAt(from.Email), l.box.owner)
	}
	switch {
	case l.draft == "" || l.box == home:
	case l.box.owner == home:
		// A shared mailbox's draft with a large file is kept in the person's own.
		l.draftFrom, l.box, l.request.From = l.box, home, nil
	default:
		return draftElsewhere(home, l.box)
	}
	return nil
}

func draftElsewhere(home, wanted *box) error {
	return mail.Errorf(mail.InvalidArgument, "the draft is in %s, and cannot be moved to %s", home.address, wanted.address).
		WithHint("Leave from and account out, or write a new draft.")
}

// addSender completes the request with who is writing, and refuses a from that is not theirs.
func (l *letter) addSender(ctx context.Context) error {
	self, err := l.box.self(ctx)
	if err != nil {
		return err
	}
	r := &l.request
	if r.From != nil {
		own := append([]string{self.Email}, self.Aliases...)
		i := slices.IndexFunc(own, r.From.Is)
		if i < 0 {
			return mail.Errorf(mail.InvalidArgument,
				"from: %s is neither an address of %s nor a configured shared mailbox", r.From.Email, l.box.name()).
				WithHint("Leave from out, or use one from list_accounts. The person can add aliases and shared_mailboxes in the config.")
		}
		r.From = &mail.Address{Name: cmp.Or(r.From.Name, self.Name), Email: own[i]}
	}
	r.Self, r.Zone = self, l.box.service.config.Zone
	r.Signature, r.SignatureIsHTML = l.box.account.Signature, l.box.account.SignatureIsHTML
	return nil
}

func (b *box) configuredFrom() (*mail.Address, error) { return oneAddress(b.account.From) }

// oneAddress gives nil for a from that is left out.
func oneAddress(from string) (*mail.Address, error) {
	if strings.TrimSpace(from) == "" {
		return nil, nil
	}
	addresses, err := compose.Addresses("from", []string{from})
	if err != nil {
		return nil, err
	}
	if len(addresses) != 1 {
		return nil, mail.Errorf(mail.InvalidArgument, "from takes one address").
			WithHint("Give one of the account's addresses, or a shared mailbox.")
	}
	return &addresses[0], nil
}
