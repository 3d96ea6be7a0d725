package graph

import (
	"context"
	"strings"

	"github.com/microsoftgraph/msgraph-sdk-go/models"
	"github.com/microsoftgraph/msgraph-sdk-go/users"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) CreateDraft(ctx context.Context, d mail.Draft) (mail.Ref, error) {
	if err := mail.CheckSizes(d.Files, maxFile); err != nil {
		return "", err
	}
	ref, derived, err := b.startDraft(ctx, d)
	if err != nil {
		return "", err
	}
	d.Announce(ref)
	files := &attacher{backend: b, draft: ref}
	if derived {
		b.keepUnread(ctx, *d.Parent)
		fields := models.NewMessage()
		b.writeDraft(fields, d)
		setHeader(fields, d.Header)
		if err := b.call(ctx, b.patch(ctx, ref, fields)).Err; err != nil {
			return ref, err
		}
	}
	if d.Parent != nil {
		if err := files.carry(ctx, *d.Parent, d.Carried, derived); err != nil {
			return ref, err
		}
	}
	return ref, files.addAll(ctx, d.Files)
}

// startDraft makes the draft. One that is derived from its parent is in the parent's conversation and
// has copies of its attachments, but still holds the server's own text, subject and recipients.
func (b *backend) startDraft(ctx context.Context, d mail.Draft) (ref mail.Ref, derived bool, err error) {
	if d.Derivable() {
		ref, err = readID[mail.Ref](b.call(ctx, b.derive(ctx, d, d.Marker)))
		if isRejected(err) && (len(d.Header) > 0 || d.Marker != (mail.Marker{})) {
			// Graph does not promise to take these here. They are set again when the draft is filled in.
			bare := d
			bare.Header, bare.Marker = nil, mail.Marker{}
			ref, err = readID[mail.Ref](b.call(ctx, b.derive(ctx, bare, d.Marker)))
		}
		// Some items, such as reports, cannot be answered. Their headers can still be continued.
		if !isRejected(err) {
			return ref, true, err
		}
	}
	fields := headed(d)
	b.writeDraft(fields, d)
	ref, err = readID[mail.Ref](b.call(ctx, build(b.user.Messages().ToPostRequestInformation(ctx, fields, nil))))
	return ref, false, err
}

// derive also writes marker's placeholder, by which the draft is found if the answer is lost and Graph took no marker.
func (b *backend) derive(ctx context.Context, d mail.Draft, marker mail.Marker) request {
	fields := headed(d)
	if marker.Key != "" {
		fields.SetBody(writeBody(mail.Body{HTML: marker.Placeholder()}))
	}
	if d.Marker != (mail.Marker{}) {
		setMarker(fields, d.Marker)
	}
	parent := b.message(d.Parent.Ref)
	switch d.Relation {
	case mail.Forward:
		if len(d.To) > 0 {
			fields.SetToRecipients(writeRecipients(d.To))
		}
		body := users.NewItemMessagesItemCreateForwardPostRequestBody()
		body.SetMessage(fields)
		return build(parent.CreateForward().ToPostRequestInformation(ctx, body, nil))
	case mail.ReplyAll:
		body := users.NewItemMessagesItemCreateReplyAllPostRequestBody()
		body.SetMessage(fields)
		return build(parent.CreateReplyAll().ToPostRequestInformation(ctx, body, nil))
	}
	body := users.NewItemMessagesItemCreateReplyPostRequestBody()
	body.SetMessage(fields)
	return build(parent.CreateReply().ToPostRequestInformation(ctx, body, nil))
}

// keepUnread undoes a side effect: deriving a draft can mark its parent read (Microsoft Q&A 5899663).
// The draft is good either way, so a failure here is not reported.
func (b *backend) keepUnread(ctx context.Context, parent mail.Message) {
	if !parent.Unread {
		return
	}
	if now, err := b.fetchOne(ctx, parent.Ref, mail.DetailEnvelope); err == nil && !now.Unread {
		b.Update(ctx, []mail.Change{{Ref: parent.Ref, Read: new(false)}})
	}
}

// headed gives a message with the draft's header fields, which Graph takes only at creation.
func headed(d mail.Draft) models.Messageable {
	var headers []models.InternetMessageHeaderable
	for _, field := range d.Header {
		header := models.NewInternetMessageHeader()
		header.SetName(&field.Name)
		header.SetValue(&field.Value)
		headers = append(headers, header)
	}
	wire := models.NewMessage()
	wire.SetInternetMessageHeaders(headers)
	return wire
}

func (b *backend) writeDraft(wire models.Messageable, d mail.Draft) {
	edit := mail.DraftEdit{To: &d.To, Cc: &d.Cc, Bcc: &d.Bcc, Subject: &d.Subject, Body: &d.Body,
		Importance: &d.Importance, MessageID: d.MessageID}
	// Naming a sender, even oneself, can call for the Send As right.
	if d.From.Email != "" && !d.From.Is(b.mailbox) {
		edit.From = &d.From
	}
	if d.Marker != (mail.Marker{}) {
		edit.Marker = &d.Marker
	}
	if !d.SendAt.IsZero() {
		edit.SendAt = &d.SendAt
	}
	writeEdit(wire, edit)
	if d.InReplyTo != "" {
		setProperty(wire, propertyInReplyTo, d.InReplyTo)
	}
	if len(d.References) > 0 {
		setProperty(wire, propertyReferences, strings.Join(d.References, " "))
	}
}

func writeEdit(wire models.Messageable, edit mail.DraftEdit) {
	if edit.From != nil {
		wire.SetFrom(writeRecipient(*edit.From))
	}
	if edit.To != nil {
		wire.SetToRecipients(writeRecipients(*edit.To))
	}
	if edit.Cc != nil {
		wire.SetCcRecipients(writeRecipients(*edit.Cc))
	}
	if edit.Bcc != nil {
		wire.SetBccRecipients(writeRecipients(*edit.Bcc))
	}
	wire.SetSubject(edit.Subject)
	if edit.Body != nil {
		wire.SetBody(writeBody(*edit.Body))
	}
	if edit.Importance != nil {
		wire.SetImportance(writeImportance(*edit.Importance))
	}
	if edit.MessageID != "" {
		wire.SetInternetMessageId(&edit.MessageID)
	}
	setHeader(wire, edit.Header)
	if edit.Marker != nil {
		setMarker(wire, *edit.Marker)
	}
	if edit.SendAt != nil {
		at := *edit.SendAt
		if at.IsZero() {
			at = noDeferral()
		}
		setProperty(wire, propertyDeferredSend, timestamp(at))
	}
}

func (b *backend) EditDraft(ctx context.Context, ref mail.Ref, edit mail.DraftEdit) (mail.Ref, error) {
	if err := mail.CheckSizes(edit.Add, maxFile); err != nil {
		return ref, err
	}
	current, err := b.fetchOne(ctx, ref, mail.DetailPreview)
	if err != nil {
		return ref, err
	}
	if !current.Draft {
		return ref, errNotDraft()
	}
	if edit.From != nil && current.From.Is(edit.From.Email) {
		edit.From = nil
	}
	fields := models.NewMessage()
	writeEdit(fields, edit)
	if r := b.patch(ctx, ref, fields); string(r.body) != "{}" {
		if err := b.call(ctx, r).Err; err != nil {
			return ref, err
		}
	}
	files := &attacher{backend: b, draft: ref, present: current.Attachments}
	// A file to add may be read from one that is to go.
	if err := files.addAll(ctx, edit.Add); err != nil {
		return ref, err
	}
	for _, id := range edit.Remove {
		if err := files.remove(ctx, id); err != nil {
			return ref, err
		}
	}
	return ref, nil
}

func (b *backend) Discard(ctx context.Context, ref mail.Ref) error {
	m, err := b.fetchOne(ctx, ref, mail.DetailEnvelope)
	if err != nil {
		return err
	}
	if !m.Draft {
		waiting, err := b.isWaiting(ctx, m)
		if err != nil {
			return err
		}
		if !waiting {
			return errNotDraft()
		}
	}
	// DELETE passes Deleted Items by. If-Match, which Graph does not promise to heed here, keeps it from
	// taking a copy that was sent a moment ago.
	r := build(b.message(ref).ToDeleteRequestInformation(ctx, nil))
	if r.err == nil && m.Version != "" {
		r.header["If-Match"] = `W/"` + m.Version + `"`
	}
	return b.call(ctx, r).Err
}

// isWaiting reports whether m is a deferred message that has not left.
func (b *backend) isWaiting(ctx context.Context, m mail.Message) (bool, error) {
	if m.SendAt.IsZero() {
		return false, nil
	}
	for _, name := range []mail.FolderID{wellKnownDrafts, wellKnownOutbox} {
		if id, err := b.wellKnownID(ctx, name); err != nil || id == m.Folder {
			return err == nil, err
		}
	}
	return false, nil
}

func errNotDraft() error {
	return mail.Errorf(mail.Conflict, "the message is not a draft").WithHint("It may have been sent meanwhile.")
}

func (b *backend) Submit(ctx context.Context, draft mail.Message) error {
	return b.call(ctx, build(b.message(draft.Ref).Send().ToPostRequestInformation(ctx, nil)).with(sends)).Err
}
