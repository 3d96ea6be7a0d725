package graph

import (
	"context"
	"errors"
	"io"
	"net/url"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) Open(ctx context.Context, ref mail.Ref, attachmentID string) (io.ReadCloser, error) {
	if attachmentID == "" {
		return b.stream(ctx, get(ctx, b.message(ref).Content(), odata{}))
	}
	// The SDK has no builder for an attachment's raw content.
	r := get(ctx, b.message(ref).Attachments(), odata{})
	r.url += "/" + url.PathEscape(attachmentID) + "/$value"
	content, err := b.stream(ctx, r)
	if mail.CodeOf(err) == mail.Unsupported && !errors.Is(err, mail.ErrMailboxElsewhere) {
		return nil, errLinkHasNoContent()
	}
	return content, err
}

func errLinkHasNoContent() error {
	return mail.Errorf(mail.Unsupported, "the attachment is a link to a file in cloud storage, and has no content").
		WithHint("Open it from Outlook.")
}
