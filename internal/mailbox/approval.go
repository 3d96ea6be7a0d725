package mailbox

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/m365mail/m365mail/internal/audit"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// ApprovalLife is how long a question can be answered, and how long a yes then holds.
const ApprovalLife = 10 * time.Minute

// Question is the cause of an [mail.ApprovalRequired] error: what to ask the person, outside the model.
type Question struct {
	// Token goes to [Service.Approve]. It must never reach the model.
	Token string
	// Digest is the same for the same question.
	Digest string
	Text   string
}

func (*Question) Error() string { return "the person must approve this" }

// outgoing is mail that is about to leave, in the form that policy judges and the person sees.
type outgoing struct {
	box *box
	// action is for the audit.
	action string
	// what completes "Send ...?".
	what string
	mail.Message
	// details are further lines for the person, such as a meeting's time.
	details []string
	// digest changes with anything that the recipients would notice.
	digest string
	// toStrangers marks mail to outside people who are not known yet.
	toStrangers bool
}

// judge applies the rules on senders and recipients.
func (s *Service) judge(ctx context.Context, out outgoing) (needsApproval bool, err error) {
	c, recipients := callOf(ctx), mail.Emails(out.All())
	c.update(func() { c.recipients = recipients })
	if out.toStrangers {
		return s.policy.CheckOutsiders(out.box.owner.address)
	}
	return s.policy.CheckSend(out.box.owner.address, out.From.Email, recipients)
}

// clearToLeave judges out and, where policy wants approval, uses one up or gives the question to ask.
func (s *Service) clearToLeave(ctx context.Context, out outgoing) error {
	needsApproval, err := s.judge(ctx, out)
	if err != nil || !needsApproval {
		return err
	}
	question := &Question{Token: rand.Text(), Digest: store.Digest(out.box.address, out.digest)}
	approved, err := s.spendApprovalOrAsk(question)
	if err != nil {
		return err
	}
	if approved {
		return s.record(ctx, audit.Record{
			Mailbox: out.box.address, Action: out.action, Decision: audit.Confirm, Outcome: "approved",
			Recipients: mail.Emails(out.All()), MessageID: out.MessageID,
		})
	}
	question.Text = s.describeOutgoing(out)
	return &mail.Error{Code: mail.ApprovalRequired, Message: "policy requires the person to approve this", Err: question,
		Hint: "Tell the person that they can do this in Outlook. No argument can approve it."}
}

// spendApprovalOrAsk uses up the person's yes to the same question, or else opens this one.
func (s *Service) spendApprovalOrAsk(question *Question) (approved bool, err error) {
	err = s.store.Durably(func(tx *store.Tx) (err error) {
		if approved, err = tx.Handle(approvalHandle(question.Digest), new(bool), s.now()); err != nil {
			return err
		}
		if approved {
			return tx.DropHandle(approvalHandle(question.Digest))
		}
		return tx.PutHandle(questionHandle(question.Token), question.Digest, s.now().Add(ApprovalLife))
	})
	return approved, err
}

// Approve records the person's yes to a [Question]. A token works once, and an unknown one approves nothing.
func (s *Service) Approve(token string) error {
	return s.store.Durably(func(tx *store.Tx) error {
		var digest string
		if open, err := tx.Handle(questionHandle(token), &digest, s.now()); !open || err != nil {
			return err
		}
		if err := tx.DropHandle(questionHandle(token)); err != nil {
			return err
		}
		return tx.PutHandle(approvalHandle(digest), true, s.now().Add(ApprovalLife))
	})
}

// Decline closes a [Question], so that its token can approve nothing later.
func (s *Service) Decline(token string) error {
	return s.store.Update(func(tx *store.Tx) error { return tx.DropHandle(questionHandle(token)) })
}

// Only a token's hash is stored, so reading the database gives no way to answer.
func questionHandle(token string) string  { return "question:" + store.Digest(token) }
func approvalHandle(digest string) string { return "approval:" + digest }
