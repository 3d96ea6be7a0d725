package ews

import (
	"cmp"
	"context"
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

type createItem struct {
	XMLName     xml.Name   `xml:"m:CreateItem"`
	Disposition string     `xml:"MessageDisposition,attr,omitempty"`
	Invitations string     `xml:"SendMeetingInvitations,attr,omitempty"`
	Folder      *folderIDs `xml:"m:SavedItemFolderId"`
	Items       struct {
		Message  *messageFields `xml:"t:Message"`
		Event    *eventFields   `xml:"t:CalendarItem"`
		Response *responseObject
	} `xml:"m:Items"`
}

// responseObject answers a stored item. Its name, such as t:ReplyToItem or t:AcceptItem, says how.
type responseObject struct {
	XMLName   xml.Name
	Body      *body       `xml:"t:Body"`
	To        *recipients `xml:"t:ToRecipients"`
	Reference id          `xml:"t:ReferenceItemId"`
	NewBody   *body       `xml:"t:NewBodyContent"`
}

type sendItem struct {
	XMLName xml.Name  `xml:"m:SendItem"`
	Save    bool      `xml:"SaveItemToFolder,attr"`
	ID      id        `xml:"m:ItemIds>t:ItemId"`
	Folder  folderIDs `xml:"m:SavedItemFolderId"`
}

type deleteItem struct {
	XMLName       xml.Name `xml:"m:DeleteItem"`
	Type          string   `xml:"DeleteType,attr"`
	Cancellations string   `xml:"SendMeetingCancellations,attr,omitempty"`
	NoReceipts    bool     `xml:"SuppressReadReceipts,attr"`
	ID            id       `xml:"m:ItemIds>t:ItemId"`
}

func (b *backend) CreateDraft(ctx context.Context, d mail.Draft) (mail.Ref, error) {
	if err := mail.CheckSizes(d.Files, maxFile); err != nil {
		return "", err
	}
	ref, derived, err := b.startDraft(ctx, d)
	if err != nil {
		return "", err
	}
	d.Announce(ref)
	if derived {
		err = b.updateMessage(ctx, ref, overwrite(d))
	}
	if err == nil && d.Parent != nil && len(d.Parent.Attachments)+len(d.Carried) > 0 {
		err = b.carry(ctx, ref, d)
	}
	if err == nil {
		_, err = b.EditDraft(ctx, ref, mail.DraftEdit{MessageID: d.MessageID, Add: d.Files})
	}
	if err != nil {
		return "", err
	}
	return ref, nil
}

// startDraft saves d or, if it has a parent, has the server derive a draft from that, which is how one joins
// a conversation. Such a request takes no marker or threading headers, so a derived draft is still to be filled in.
func (b *backend) startDraft(ctx context.Context, d mail.Draft) (ref mail.Ref, derived bool, err error) {
	request := createItem{Disposition: "SaveOnly", Folder: new(b.distinguished("drafts"))}
	if d.Derivable() {
		name := "t:ReplyToItem"
		if d.Relation == mail.Forward {
			name = "t:ForwardItem"
		}
		ref, err = refOf(b.withCurrentKey(ctx, writes, d.Parent.Ref, func(parent id) any {
			derive := request
			derive.Items.Response = &responseObject{XMLName: xml.Name{Local: name}, To: recipientsOf(d.To...), Reference: parent}
			if d.Marker.Key != "" {
				derive.Items.Response.NewBody = bodyOf(mail.Body{HTML: d.Marker.Placeholder()})
			}
			return derive
		}))
		// Reports and posts cannot be answered this way.
		if !hasCode(err, "ErrorInvalidReferenceItem", "ErrorInvalidOperation", "ErrorInvalidItemForOperationCreateItem") {
			return ref, true, err
		}
	}
	request.Items.Message = &messageFields{
		Subject: &d.Subject, Body: bodyOf(d.Body), Importance: importance(d.Importance), IsRead: new(true),
		To: recipientsOf(d.To...), Cc: recipientsOf(d.Cc...), Bcc: recipientsOf(d.Bcc...),
		InReplyTo: d.InReplyTo, References: strings.Join(d.References, " "),
		Extended: extras(d.Marker, d.SendAt, d.Header),
	}
	if d.From.Email != "" {
		request.Items.Message.From = recipientsOf(d.From)
	}
	ref, err = refOf(b.call(ctx, writes, request))
	return ref, false, err
}

// overwrite replaces all that the server put into a derived draft.
func overwrite(d mail.Draft) updates {
	u := edits(mail.DraftEdit{
		From: &d.From, To: &d.To, Cc: &d.Cc, Bcc: &d.Bcc, Subject: &d.Subject, Body: &d.Body, Importance: &d.Importance,
	})
	u.setExtended(extras(d.Marker, d.SendAt, d.Header)...)
	u.set("message:IsRead", messageFields{IsRead: new(true)})
	if d.InReplyTo != "" {
		u.set("item:InReplyTo", messageFields{InReplyTo: d.InReplyTo})
	}
	if len(d.References) > 0 {
		u.set("message:References", messageFields{References: strings.Join(d.References, " ")})
	}
	return u
}

func edits(edit mail.DraftEdit) (u updates) {
	if edit.Subject != nil {
		u.set("item:Subject", messageFields{Subject: edit.Subject})
	}
	if edit.Body != nil {
		u.set("item:Body", messageFields{Body: bodyOf(*edit.Body)})
	}
	if edit.Importance != nil {
		u.set("item:Importance", messageFields{Importance: importance(*edit.Importance)})
	}
	if edit.From != nil && edit.From.Email != "" {
		u.set("message:From", messageFields{From: recipientsOf(*edit.From)})
	}
	setRecipients := func(uri string, list *[]mail.Address, as func(*recipients) messageFields) {
		if list != nil && len(*list) == 0 {
			u.remove(field(uri))
		} else if list != nil {
			u.set(uri, as(recipientsOf(*list...)))
		}
	}
	setRecipients("message:ToRecipients", edit.To, func(r *recipients) messageFields { return messageFields{To: r} })
	setRecipients("message:CcRecipients", edit.Cc, func(r *recipients) messageFields { return messageFields{Cc: r} })
	setRecipients("message:BccRecipients", edit.Bcc, func(r *recipients) messageFields { return messageFields{Bcc: r} })

	u.setExtended(extras(*cmp.Or(edit.Marker, &mail.Marker{}), *cmp.Or(edit.SendAt, &time.Time{}), edit.Header)...)
	if edit.Marker != nil && *edit.Marker == (mail.Marker{}) {
		u.remove(markerKey)
		u.remove(markerFingerprint)
	}
	if edit.SendAt != nil && edit.SendAt.IsZero() {
		u.remove(deferredSendTime)
	}
	return u
}

// extras are the parts of a draft that only MAPI properties can hold.
func extras(marker mail.Marker, sendAt time.Time, header mail.Header) []extendedValue {
	var values []extendedValue
	if marker != (mail.Marker{}) {
		values = append(values, extendedValue{markerKey, marker.Key}, extendedValue{markerFingerprint, marker.Fingerprint})
	}
	if !sendAt.IsZero() {
		values = append(values, extendedValue{deferredSendTime, formatTime(sendAt)})
	}
	for _, f := range header {
		values = append(values, extendedValue{property{DistinguishedSet: "InternetHeaders", Name: f.Name, Type: "String"}, f.Value})
	}
	return values
}

func importance(i mail.Importance) string {
	switch i {
	case mail.ImportanceLow:
		return "Low"
	case mail.ImportanceHigh:
		return "High"
	}
	return "Normal"
}

// carry leaves the draft with d.Carried and nothing else, whatever the server copied from the parent.
func (b *backend) carry(ctx context.Context, ref mail.Ref, d mail.Draft) error {
	draft, err := b.getItem(ctx, ref, shapeOf(field("item:Attachments")))
	if err != nil {
		return err
	}
	missing := slices.Clone(d.Carried)
	var unwanted []string
	for _, a := range draft.Attachments.List {
		copied := a.attachment()
		same := func(w mail.Attachment) bool { return w.Name == copied.Name && w.ContentID == copied.ContentID }
		i := slices.IndexFunc(missing, same)
		// Of the parent's attachments that look alike, no one can say which this is a copy of.
		if i >= 0 && count(d.Parent.Attachments, same) <= count(d.Carried, same) {
			missing = slices.Delete(missing, i, i+1)
		} else {
			unwanted = append(unwanted, copied.ID)
		}
	}
	if err := b.detach(ctx, unwanted); err != nil {
		return err
	}
	for _, a := range missing {
		if err := b.copyAttachment(ctx, d.Parent.Ref, a, ref); err != nil {
			return err
		}
	}
	return nil
}

func count[T any](list []T, matches func(T) bool) (n int) {
	for _, element := range list {
		if matches(element) {
			n++
		}
	}
	return n
}

func (b *backend) EditDraft(ctx context.Context, ref mail.Ref, edit mail.DraftEdit) (mail.Ref, error) {
	if err := mail.CheckSizes(edit.Add, maxFile); err != nil {
		return ref, err
	}
	if u := edits(edit); !u.isEmpty() {
		if err := b.updateMessage(ctx, ref, u); err != nil {
			return ref, err
		}
	}
	if edit.MessageID != "" {
		if err := b.askForMessageID(ctx, ref, edit.MessageID); err != nil {
			return ref, err
		}
	}
	for _, file := range edit.Add {
		if err := b.attach(ctx, ref, file); err != nil {
			return ref, err
		}
	}
	// Last, because a file that is added may be read from one that is removed.
	return ref, b.detach(ctx, edit.Remove)
}

func (b *backend) updateMessage(ctx context.Context, ref mail.Ref, u updates) error {
	return b.updateMessages(ctx, []itemChange{{ID: id{ID: string(ref)}, Updates: u}})[0]
}

// askForMessageID tries the field, which some servers hold to be read-only (ecederstrand/exchangelib#619),
// and then the property behind it. If both are refused, the server's own id stays.
func (b *backend) askForMessageID(ctx context.Context, ref mail.Ref, messageID string) error {
	var byField, byProperty updates
	byField.set("message:InternetMessageId", messageFields{MessageID: messageID})
	byProperty.setExtended(extendedValue{internetMessageID, messageID})
	for _, u := range []updates{byField, byProperty} {
		if err := b.updateMessage(ctx, ref, u); mail.CodeOf(err) != mail.InvalidArgument {
			return err
		}
	}
	return nil
}

func (b *backend) Discard(ctx context.Context, ref mail.Ref) error {
	i, err := b.getItem(ctx, ref, shapeOf(field("item:IsDraft"), field("item:IsSubmitted"), deferredSendTime))
	if err != nil {
		return err
	}
	// A submitted message can still look like a draft. Once it is due it may have left, and its copy must stay.
	discardable := i.IsDraft
	if i.IsSubmitted {
		discardable = parseTime(i.Extended.get(deferredSendTime)).After(time.Now())
	}
	if !discardable {
		return mail.Errorf(mail.Conflict, "the message is not a draft, and is not waiting to be sent")
	}
	_, err = b.call(ctx, writes, deleteItem{Type: "HardDelete", NoReceipts: true, ID: id{ID: i.ID.ID}})
	return err
}

// Submit names the version that the caller checked, so that a draft edited since then does not leave.
func (b *backend) Submit(ctx context.Context, draft mail.Message) error {
	_, err := b.call(ctx, sends, sendItem{
		Save: true, ID: id{ID: string(draft.Ref), ChangeKey: draft.Version}, Folder: b.distinguished("sentitems"),
	})
	return err
}
