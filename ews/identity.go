package ews

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) Identity(ctx context.Context) (mail.Identity, error) {
	found, err := b.resolve(ctx, inDirectory, b.mailbox)
	if err != nil && !hasCode(err, "ErrorAccessDenied") {
		return mail.Identity{}, err
	}
	for _, r := range found {
		if addresses := r.addresses(); containsFold(addresses, b.mailbox) {
			return mail.Identity{Address: mail.Address{Name: r.name(), Email: addresses[0]}, Aliases: addresses[1:]}, nil
		}
	}
	return mail.Identity{Address: mail.Address{Email: b.mailbox}}, nil
}
