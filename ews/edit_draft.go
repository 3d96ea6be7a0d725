package ews

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) EditDraft(ctx context.Context, ref mail.Ref, edit mail.DraftEdit) (mail.Ref, error) {
	if err := mail.CheckSizes(edit.Add, maxFile); err != nil {
		return ref, err
	}
	if err := b.updateDraft(ctx, id{ID: string(ref)}, edits(edit), edit.MessageID); err != nil {
		return ref, err
	}
	if err := b.attachAll(ctx, ref, edit.Add); err != nil {
		return ref, err
	}
	// Last, because a file that is added may be read from one that is removed.
	return ref, b.detach(ctx, edit.Remove)
}

// updateDraft applies u, and asks for messageID, if there is one, in the same request.
func (b *backend) updateDraft(ctx context.Context, draft id, u updates, messageID string) error {
	return askingForMessageID(messageID, func(form messageFields) error {
		all := updates{Set: slices.Clone(u.Set), Delete: u.Delete}
		if form.MessageID != "" {
			all.set("message:InternetMessageId", form)
		}
		all.setExtended(form.Extended...)
		if all.isEmpty() {
			return nil
		}
		_, err := b.withCurrentKey(ctx, writes, draft, func(current id) any {
			return saveChanges([]itemChange{{ID: current, Updates: all}})
		})
		return err
	})
}

func edits(edit mail.DraftEdit) (u updates) {
	if edit.Subject != nil {
		u.set("item:Subject", messageFields{Subject: edit.Subject})
	}
	if edit.Body != nil {
		u.set("item:Body", messageFields{Body: bodyOf(*edit.Body)})
	}
	if edit.Importance != nil {
		u.set("item:Importance", messageFields{Importance: writeImportance(*edit.Importance)})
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
