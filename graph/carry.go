package graph

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
)

// carry leaves the draft with the wanted attachments of its parent and no others.
func (a *attacher) carry(ctx context.Context, parent mail.Message, wanted []mail.Attachment, derived bool) (err error) {
	missing := wanted
	if derived && len(parent.Attachments) > 0 {
		if missing, err = a.keepCopiesOf(ctx, parent, wanted); err != nil {
			return err
		}
	}
	for _, attachment := range missing {
		f, err := a.asFile(ctx, parent.Ref, attachment)
		if err != nil {
			return err
		}
		if err := a.addAll(ctx, []mail.File{f}); err != nil {
			return err
		}
	}
	return nil
}

// keepCopiesOf removes the unwanted among the attachments that the server chose to copy to a derived draft,
// and gives the wanted ones that it did not copy.
func (a *attacher) keepCopiesOf(ctx context.Context, parent mail.Message, wanted []mail.Attachment) ([]mail.Attachment, error) {
	copies, err := a.list(ctx)
	if err != nil {
		return nil, err
	}
	a.present = slices.Clone(copies)
	missing, originals := slices.Clone(wanted), slices.Clone(parent.Attachments)
	for _, copied := range copies {
		original := takeOriginal(&originals, copied)
		if at := slices.IndexFunc(missing, func(w mail.Attachment) bool { return w.ID == original }); at >= 0 {
			missing = slices.Delete(missing, at, at+1)
		} else if err := a.remove(ctx, copied.ID); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// takeOriginal gives the id of the attachment that a copy was made from, or "". Names can repeat,
// so size decides, and then order.
func takeOriginal(originals *[]mail.Attachment, copied mail.Attachment) string {
	alike := func(o mail.Attachment) bool { return o.Name == copied.Name && o.ContentID == copied.ContentID }
	at := slices.IndexFunc(*originals, func(o mail.Attachment) bool { return alike(o) && o.Size == copied.Size })
	if at < 0 {
		if at = slices.IndexFunc(*originals, alike); at < 0 {
			return ""
		}
	}
	id := (*originals)[at].ID
	*originals = slices.Delete(*originals, at, at+1)
	return id
}

// asFile makes a stored attachment a file to attach. Only reading it shows its true length.
func (b *backend) asFile(ctx context.Context, ref mail.Ref, attachment mail.Attachment) (mail.File, error) {
	f := mail.File{Name: attachment.Name, Type: attachment.Type}
	if attachment.Inline {
		f.ContentID = attachment.ContentID
	}
	if attachment.Kind == mail.AttachedItem && path.Ext(f.Name) != ".eml" {
		f.Name, f.Type = f.Name+".eml", cmp.Or(f.Type, "message/rfc822")
	}
	f.Open = func(ctx context.Context) (io.ReadCloser, error) { return b.Open(ctx, ref, attachment.ID) }
	source, err := f.Open(ctx)
	if err != nil {
		return f, err
	}
	defer source.Close()

	head, err := io.ReadAll(io.LimitReader(source, maxDirect))
	if err != nil {
		return f, err
	}
	rest, err := io.Copy(io.Discard, source)
	f.Size = int64(len(head)) + rest
	if rest == 0 {
		f.Open = func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(head)), nil }
	}
	return f, err
}
