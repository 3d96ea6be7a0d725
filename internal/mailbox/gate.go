package mailbox

import (
	"context"
	"strings"

	"github.com/m365mail/m365mail/internal/audit"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/outbox"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
)

// intent is a write that is about to be made.
type intent struct {
	action string
	boxes  []*box
	needs  policy.Mode
	// stage tells apart the intents of an action that has more than one.
	stage      string
	count      int
	recipients []string
	messageID  string
}

// permit is proof that a write has passed policy, and that its intent is in the audit.
type permit struct {
	action string
}

func (permit) backend(ctx context.Context, b *box) (mail.Backend, error) {
	c := callOf(ctx)
	c.update(func() { c.wrote = true })
	return b.connect(ctx)
}

// mayWrite applies the rules that hold for every write. Use cases also call it first, to refuse before any work.
func (s *Service) mayWrite(ctx context.Context, needs policy.Mode, boxes ...*box) error {
	for _, b := range boxes {
		callOf(ctx).touch(b)
		if err := b.allowed(); err != nil {
			return err
		}
	}
	if err := s.policy.CheckMode(needs); err != nil {
		return err
	}
	return s.config.CheckPaused()
}

// admit is the gate that every write passes. If the intent cannot be audited, there is no permit.
func (s *Service) admit(ctx context.Context, in intent) (permit, error) {
	if err := s.mayWrite(ctx, in.needs, in.boxes...); err != nil {
		return permit{}, err
	}
	return permit{in.action}, s.recordIntent(ctx, in, "", in.stage)
}

// write passes the gate, does the write, and audits its outcome.
func (s *Service) write(ctx context.Context, in intent, do func(permit) (store.Status, error)) error {
	p, err := s.admit(ctx, in)
	if err != nil {
		return err
	}
	status, err := do(p)
	if err != nil {
		status = store.Failed
	}
	// The write has been made, so a failure to audit it must not hide its result.
	_ = s.recordIntent(ctx, in, status, string(mail.CodeOf(err)))
	return err
}

func (s *Service) recordIntent(ctx context.Context, in intent, outcome store.Status, reason string) error {
	for _, b := range in.boxes {
		err := s.record(ctx, audit.Record{
			Mailbox: b.address, Action: in.action, Decision: audit.Allow, Recipients: in.recipients, MessageID: in.messageID,
			Outcome: string(outcome), Reason: reason, Count: in.count,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) record(ctx context.Context, r audit.Record) error {
	c := callOf(ctx)
	r.Client = c.Client
	if r.Tool == "" {
		r.Tool = c.Tool
	}
	return s.audit.Write(r)
}

// auditSend records the outcome of a send, which may become known only in a later call.
func (s *Service) auditSend(ctx context.Context, send store.Send) {
	_ = s.record(ctx, audit.Record{
		Mailbox: send.Mailbox, Tool: send.Tool, Action: send.ID, Decision: audit.Allow,
		Recipients: mail.Emails(send.Recipients.All()), MessageID: send.MessageID, Outcome: string(send.Status),
	})
}

func (s *Service) auditRefusal(ctx context.Context, decision string, refusal *mail.Error) {
	const longestReason = 500
	c := callOf(ctx)
	r := audit.Record{
		Action: refusal.Action, Decision: decision, Outcome: string(refusal.Code),
		Reason: strings.TrimSpace(clip(refusal.Message, longestReason)),
	}
	if boxes := c.touched(); len(boxes) > 0 {
		r.Mailbox = boxes[len(boxes)-1].address
	}
	c.update(func() { r.Recipients = c.recipients })
	_ = s.record(ctx, r) // The refusal stands either way.
}

// openForOutbox gives the outbox its backends. It passes the gate itself, through Plan.Save and Request.Allow;
// beyond those it only tidies up after a send that did.
func (s *Service) openForOutbox(ctx context.Context, address string) (outbox.Server, error) {
	b, err := s.storedBox(address)
	if err != nil {
		return outbox.Server{}, err
	}
	backend, err := b.connect(ctx)
	return outbox.Server{Backend: backend, FoldersWith: b.foldersWith}, err
}
