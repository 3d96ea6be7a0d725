package graph

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) Submit(ctx context.Context, draft mail.Message) error {
	return b.call(ctx, build(b.message(draft.Ref).Send().ToPostRequestInformation(ctx, nil)).with(sends)).Err
}
