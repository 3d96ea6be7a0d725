package outbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// filingLimit is longer than followUpLimit, because filing uploads the whole message again.
const filingLimit = 2 * time.Minute

// finish does what Outlook would after a send: it files the Sent copy and marks the parent.
// What it cannot do, the next call on the send tries again.
func (o *Outbox) finish(ctx context.Context, s *store.Send) { o.finishWith(ctx, s, nil) }

// finishWith takes a [Plan.MarkParent], and gives a warning for each part that is left to do.
func (o *Outbox) finishWith(ctx context.Context, s *store.Send, mark func(context.Context) error) (unfinished []string) {
	if s.Status != store.Sent || s.Finished {
		return nil
	}
	if err := o.fileSentCopy(ctx, s); err != nil {
		unfinished = append(unfinished, fmt.Sprintf("the mail was sent, but its copy is not yet in Sent (%v); repeat the call to file it", err))
	}
	if mark == nil {
		mark = func(ctx context.Context) error { return o.MarkParent(ctx, s.Parent, s.Relation) }
	}
	if err := markParent(ctx, s, mark); err != nil {
		unfinished = append(unfinished, fmt.Sprintf("the original is not yet marked as answered or forwarded (%v)", err))
	}
	s.Warnings = slices.Compact(s.Warnings)
	s.Finished = len(unfinished) == 0
	if o.save(s) != nil {
		s.Finished = false
	}
	return unfinished
}

// fileSentCopy gives an error only where trying again can help.
func (o *Outbox) fileSentCopy(ctx context.Context, s *store.Send) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), filingLimit)
	defer stop()
	server, err := o.Open(ctx, s.Host)
	if filer, ok := server.Backend.(mail.SentFiler); ok && err == nil {
		draft := mail.Message{Ref: s.Draft, MessageID: s.MessageID, Marker: s.Marker(), Subject: s.Subject, Date: s.SubmittedAt}
		err = filer.FileSent(ctx, draft)
	}
	if mail.CodeOf(err) == mail.NotFound {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the mail was sent, but has no copy in Sent (%v)", err))
	} else if err != nil {
		return err
	}
	s.OwnsDraft = false
	return nil
}

// markParent gives an error only where trying again can help.
func markParent(ctx context.Context, s *store.Send, mark func(context.Context) error) error {
	if s.Parent == "" {
		return nil
	}
	ctx, stop := followUp(ctx)
	defer stop()
	switch err := mark(ctx); mail.CodeOf(err) {
	case mail.NotFound:
		return nil
	case mail.PermissionDenied, mail.PolicyDenied, mail.Unsupported:
		// Exchange Online refuses this without Mail-Advanced.ReadWrite, which we do not ask for.
		s.Warnings = append(s.Warnings, "the server did not let the original be marked as answered or forwarded")
		return nil
	default:
		return err
	}
}
