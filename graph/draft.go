package graph

import (
	"context"
	"strings"
	"sync"

	"github.com/microsoftgraph/msgraph-sdk-go/models"
	"github.com/microsoftgraph/msgraph-sdk-go/users"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/microsoft/outlook"
	"github.com/m365mail/m365mail/internal/platform/jobs"
	"github.com/m365mail/m365mail/internal/platform/wait"
)

// keepUnreadTime is how long keepUnread outlives its call. It follows a write that may itself take settleTime.
const keepUnreadTime = 2 * settleTime

func (b *backend) CreateDraft(ctx context.Context, d mail.Draft) (mail.Ref, error) {
	if err := mail.CheckSizes(d.Files, maxFile); err != nil {
		return "", err
	}
	lasting, stop := wait.Grace(ctx, keepUnreadTime)
	defer stop()
	var meanwhile sync.WaitGroup
	defer meanwhile.Wait()

	made, err := b.startDraft(ctx, d)
	if made.derived && (err == nil || isUnclear(err)) {
		meanwhile.Go(func() {
			defer jobs.RecoverInto(new(error)) // The draft stands without it.
			b.keepUnread(lasting, *d.Parent, made.parent)
		})
	}
	if err != nil {
		return "", err
	}
	ref := made.ref
	d.Announce(ref)
	files := &attacher{backend: b, draft: ref}
	if made.derived && made.echo == nil {
		if err := files.fillIn(ctx, d); err != nil {
			return ref, err
		}
	}
	if made.echo != nil && hasAllFiles(*made.echo, d) {
		if d.Echoed != nil {
			d.Echoed(*made.echo)
		}
		return ref, nil
	}
	if d.Parent != nil {
		if err := files.carry(ctx, d, made.derived); err != nil {
			return ref, err
		}
	}
	if err := files.addAll(ctx, d.Files); err != nil {
		return ref, err
	}
	if ref, err = files.settle(ctx); files.unsettled {
		d.Announce(ref)
	}
	return ref, err
}

// startedDraft is what the first request for a draft has made.
type startedDraft struct {
	ref mail.Ref
	// derived is set for a draft that is in its parent's conversation, and has copies of its attachments.
	derived bool
	// echo is the draft as the answer shows it, if that is complete and as written. Without one, a derived draft is to be filled in.
	echo *mail.Message
	// parent is the parent as it was just afterwards, if it was read.
	parent *mail.Message
}

func (b *backend) startDraft(ctx context.Context, d mail.Draft) (made startedDraft, err error) {
	if mayDeriveWhole(d) {
		if made, err = b.deriveWhole(ctx, d); !isRejected(err) {
			return made, err
		}
	}
	if d.Derivable() {
		made = startedDraft{derived: true}
		made.ref, err = readID[mail.Ref](b.call(ctx, b.derive(ctx, d, d.Marker)))
		if isRejected(err) && (len(d.Header) > 0 || d.Marker != (mail.Marker{})) {
			// Graph does not promise to take these here. They are set again when the draft is filled in.
			bare := d
			bare.Header, bare.Marker = nil, mail.Marker{}
			made.ref, err = readID[mail.Ref](b.call(ctx, b.derive(ctx, bare, d.Marker)))
		}
		// Some items, such as reports, cannot be answered. Their headers can still be continued.
		if !isRejected(err) {
			return made, err
		}
	}
	fields := withHeader(d)
	b.writeDraft(fields, d)
	a := b.call(ctx, build(b.user.Messages().ToPostRequestInformation(ctx, fields, nil)))
	ref, err := readID[mail.Ref](a)
	return startedDraft{ref: ref, echo: b.echoOfNew(a, d)}, err
}

// derive asks for a draft that is still to be filled in. It writes marker's placeholder, by which the draft is found
// if the answer is lost and Graph took no marker.
func (b *backend) derive(ctx context.Context, d mail.Draft, marker mail.Marker) request {
	fields := withHeader(d)
	if marker.Key != "" {
		fields.SetBody(writeBody(mail.Body{HTML: marker.Placeholder()}))
	}
	if d.Marker != (mail.Marker{}) {
		setMarker(fields, d.Marker)
	}
	return b.deriveWith(ctx, d, fields)
}

func (b *backend) deriveWith(ctx context.Context, d mail.Draft, fields models.Messageable) request {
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

// fillIn writes d over what the server put in a derived draft.
func (a *attacher) fillIn(ctx context.Context, d mail.Draft) error {
	fields := models.NewMessage()
	a.writeDraft(fields, d)
	setHeader(fields, d.Header)
	return a.setFields(ctx, a.patch(ctx, a.draft, fields))
}

// keepUnread undoes a side effect: deriving a draft can mark its parent read (Microsoft Q&A 5899663).
// The draft is good either way, so a failure here is not reported. now may be nil.
func (b *backend) keepUnread(ctx context.Context, parent mail.Message, now *mail.Message) {
	if !parent.Unread {
		return
	}
	if now == nil {
		fetched, err := b.fetchOne(ctx, parent.Ref, mail.DetailEnvelope)
		if err != nil {
			return
		}
		now = &fetched
	}
	if !now.Unread {
		b.Update(ctx, []mail.Change{{Ref: parent.Ref, Read: new(false)}})
	}
}

// withHeader gives a message with the draft's header fields, which Graph takes only at creation.
func withHeader(d mail.Draft) models.Messageable {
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
	if d.Sensitivity != "" {
		setProperty(wire, propertySensitivity, outlook.SensitivityValue(d.Sensitivity))
	}
	if d.Labels != "" {
		setProperty(wire, propertyLabels, d.Labels)
	}
	if d.InReplyTo != "" {
		setProperty(wire, propertyInReplyTo, d.InReplyTo)
	}
	if len(d.References) > 0 {
		setProperty(wire, propertyReferences, strings.Join(d.References, " "))
	}
}
