package outbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// Cancel takes back a scheduled send, which frees its keys.
func (o *Outbox) Cancel(ctx context.Context, action string) error {
	lock, send, err := o.lockSend(ctx, action)
	if err != nil {
		return err
	}
	defer func() { release(lock, send) }()
	if send.Status == store.Cancelled {
		return nil
	}
	if send.SendAt.IsZero() || send.Status != store.Scheduled && !doubtful(send) {
		return cannotCancel(send)
	}

	found, err := o.locate(ctx, send)
	switch {
	case err != nil:
		return err
	case found.status == store.Sent:
		o.recordProof(ctx, &send, found)
		o.finish(ctx, &send)
		return cannotCancel(send)
	case !o.Now().Before(send.SendAt):
		// Mail that has left can stay in Drafts for a while, so removing it now would prove nothing.
		return mail.Errorf(mail.Conflict, "the mail's time has come, so it may have left, though it is not in Sent Items").
			WithHint("Ask the person to look in Outlook.")
	case found.message.Ref != "":
		if err := o.recall(ctx, &send, found.message.Ref); err != nil {
			return err
		}
	case !send.Recalled:
		return mail.Errorf(mail.Conflict, "the scheduled mail is no longer waiting on the server, and is not in Sent Items").
			WithHint("It was deleted or sent in Outlook. Ask the person to look there.")
	}
	return o.settle(ctx, &send, store.Cancelled)
}

// recall removes a waiting message. It records the attempt first, so that if the answer is lost,
// the next call knows why the message has gone.
func (o *Outbox) recall(ctx context.Context, s *store.Send, message mail.Ref) error {
	server, err := o.Open(ctx, s.Host)
	if err != nil {
		return err
	}
	s.Recalled = true
	if err := o.save(s); err != nil {
		return err
	}
	if err = server.Discard(ctx, message); err != nil {
		if found, lookErr := o.locate(ctx, *s); lookErr == nil && found.message.Ref == "" {
			return nil
		}
	}
	return err
}

func cannotCancel(s store.Send) error {
	switch s.Status {
	case store.Sent:
		return mail.Errorf(mail.Unsupported, "the mail has left, and cannot be taken back")
	case store.Unknown, store.Submitting:
		return mail.Errorf(mail.Unsupported, "the mail may have left, and cannot be taken back")
	}
	return mail.Errorf(mail.InvalidArgument, "the mail was not sent, so there is nothing to undo")
}
