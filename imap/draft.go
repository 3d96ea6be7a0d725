package imap

import (
	"cmp"
	"context"
	"io"
	"mime"
	"slices"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

// cleanupTime bounds the steps that keep a change from being left half done, which outlive the caller's context.
const cleanupTime = 5 * time.Second

func cannotSchedule() error {
	return mail.Errorf(mail.Unsupported, "an IMAP server cannot hold mail until a later time").WithHint("Save a draft, and send it then.")
}

func (b *backend) CreateDraft(ctx context.Context, d mail.Draft) (mail.Ref, error) {
	if !d.SendAt.IsZero() {
		return "", cannotSchedule()
	}
	drafts, err := b.roleFolder(ctx, mail.RoleDrafts, "Drafts")
	if err != nil {
		return "", err
	}
	d.From.Email = cmp.Or(d.From.Email, b.address)
	var parent mail.Ref
	if d.Parent != nil {
		parent = d.Parent.Ref
	}
	message, err := b.write(ctx, d, parent)
	if err != nil {
		return "", err
	}
	defer message.close()
	ref, err := b.put(ctx, drafts, message, []goimap.Flag{goimap.FlagDraft, goimap.FlagSeen}, time.Now())
	if err == nil {
		d.Announce(ref)
	}
	return ref, err
}

// write gives d as MIME, with the attachments that it carries from another message.
func (b *backend) write(ctx context.Context, d mail.Draft, from mail.Ref) (*spool, error) {
	var files []mail.File
	for _, a := range d.Carried {
		stream, err := b.Open(ctx, from, a.ID)
		if err != nil {
			return nil, err
		}
		// Only reading an attachment tells its exact size.
		copied, err := spoolOf(stream)
		if err != nil {
			return nil, err
		}
		defer copied.close()
		file := mail.File{Name: render.Line(a.Name), Type: a.Type, Size: copied.size,
			Open: func(context.Context) (io.ReadCloser, error) { return io.NopCloser(copied.reader()), nil }}
		if a.Charset != "" {
			file.Type = mime.FormatMediaType(a.Type, map[string]string{"charset": a.Charset})
		}
		if a.Inline {
			file.ContentID = a.ContentID
		}
		files = append(files, file)
	}
	d.Files = append(files, d.Files...)
	return newSpool(func(w io.Writer) error { return compose.WriteMIME(ctx, w, d, time.Now()) })
}

func notADraft() error {
	return mail.Errorf(mail.Conflict, "the message is not a draft, so it was left as it is")
}

func (b *backend) Discard(ctx context.Context, ref mail.Ref) error {
	m, err := b.fetchOne(ctx, ref, mail.DetailEnvelope)
	if err != nil {
		return err
	}
	if !m.Draft {
		return notADraft()
	}
	return b.remove(ctx, ref)
}

// EditDraft stores a new draft and then removes the old, because IMAP cannot change a message.
func (b *backend) EditDraft(ctx context.Context, ref mail.Ref, edit mail.DraftEdit) (mail.Ref, error) {
	if edit.SendAt != nil && !edit.SendAt.IsZero() {
		return ref, cannotSchedule()
	}
	old, err := b.fetchOne(ctx, ref, mail.DetailFull)
	if err != nil {
		return ref, err
	}
	if !old.Draft {
		return ref, notADraft()
	}
	source, err := b.source(ctx, ref)
	if err != nil {
		return ref, err
	}
	message, err := b.rewrite(ctx, old, source, edit)
	if err != nil {
		return ref, err
	}
	defer message.close()
	flags := slices.DeleteFunc(source.about.Flags, func(f goimap.Flag) bool {
		return f[0] == '\\' && !strings.EqualFold(string(f), string(goimap.FlagFlagged))
	})
	edited, err := b.put(ctx, old.Folder, message, append(flags, goimap.FlagDraft, goimap.FlagSeen), time.Now())
	if err != nil {
		return ref, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	if err := b.remove(ctx, ref); err != nil {
		failed := mail.AsError(err)
		failed.Message = "the draft was saved, but its earlier version remains beside it: " + failed.Message
		return edited, failed
	}
	return edited, nil
}

// rewrite composes only what edit changes, and takes every other field, and if it can the body, byte for byte from source.
func (b *backend) rewrite(ctx context.Context, old mail.Message, source io.Reader, edit mail.DraftEdit) (*spool, error) {
	header, body, err := splitMessage(source)
	if err != nil {
		return nil, err
	}
	d, fields := b.editedFields(header, old, edit)
	newContent := edit.Body != nil || len(edit.Add)+len(edit.Remove) > 0
	if newContent {
		if d.Body, d.Carried, err = editedContent(old, edit); err != nil {
			return nil, err
		}
		d.Files, fields = edit.Add, append(fields, "MIME-Version", "Content-Type", "Content-Transfer-Encoding", "Content-Disposition", "Content-Length", "Content-MD5")
	}
	fresh, err := b.write(ctx, d, old.Ref)
	if err != nil {
		return nil, err
	}
	defer fresh.close()
	freshHeader, freshBody, err := splitMessage(fresh.reader())
	if err != nil {
		return nil, err
	}
	if newContent {
		body = freshBody
	}
	return spoolOf(append(header.without(fields...), freshHeader.only(fields...)...).before(body))
}

// editedFields gives the new values, and the names of the header fields that they replace.
func (b *backend) editedFields(header rawHeader, old mail.Message, edit mail.DraftEdit) (d mail.Draft, fields []string) {
	d.From = mail.Address{Email: cmp.Or(old.From.Email, b.address)}
	d.MessageID, d.Header = edit.MessageID, edit.Header
	fields = slices.Concat([]string{"Date"},
		take(&d.From, edit.From, "From"), take(&d.To, edit.To, "To"), take(&d.Cc, edit.Cc, "Cc"), take(&d.Bcc, edit.Bcc, "Bcc"),
		take(&d.Subject, edit.Subject, "Subject"), take(&d.Marker, edit.Marker, mail.MarkerHeader),
		take(&d.Importance, edit.Importance, "Importance", "X-Priority", "X-MSMail-Priority", "Priority"))
	if !header.has("From") {
		fields = append(fields, "From")
	}
	if edit.MessageID != "" || old.MessageID == "" {
		fields = append(fields, "Message-ID")
	}
	for _, f := range edit.Header {
		fields = append(fields, f.Name)
	}
	return d, fields
}

// take copies a value that is given, and then names its fields.
func take[T any](into, given *T, fields ...string) []string {
	if given == nil {
		return nil
	}
	*into = *given
	return fields
}

// editedContent gives the body, and the attachments that stay.
func editedContent(old mail.Message, edit mail.DraftEdit) (body mail.Body, kept []mail.Attachment, err error) {
	if mentions(old.Header.Get("Content-Type"), "multipart/signed", "multipart/encrypted", "pkcs7-mime") {
		return body, nil, mail.Errorf(mail.Unsupported, "the draft is signed or encrypted, so its text and attachments cannot be changed").
			WithHint("Edit it in the program that wrote it.")
	}
	for _, id := range edit.Remove {
		if !slices.ContainsFunc(old.Attachments, func(a mail.Attachment) bool { return a.ID == id }) {
			return body, nil, noAttachment()
		}
	}
	switch body = old.Body; {
	case edit.Body != nil:
		body = *edit.Body
	case slices.Contains(old.Problems, textCutShort):
		return body, nil, mail.Errorf(mail.TooLarge, "the draft's text is over %d MiB, so it cannot be rewritten", textLimit>>20)
	case body.Text == "":
		body.Text = render.Plain(body.HTML)
	}
	kept = slices.DeleteFunc(slices.Clone(old.Attachments), func(a mail.Attachment) bool { return slices.Contains(edit.Remove, a.ID) })
	return body, kept, nil
}
