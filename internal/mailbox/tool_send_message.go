package mailbox

import (
	"context"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/outbox"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
	"github.com/m365mail/m365mail/internal/when"
)

// longestKey bounds an idempotency key, in bytes.
const longestKey = 1000

// SendArgs are the arguments of send_message.
type SendArgs struct {
	DraftArgs
	IdempotencyKey *string  `json:"idempotency_key"`
	NewMessageID   string   `json:"new_message_id"`
	References     []string `json:"references"`
	AllowDuplicate string   `json:"allow_duplicate"`
	SendAt         string   `json:"send_at"`
}

// SendResult is the result of send_message.
type SendResult struct {
	Status    store.Status `json:"status"`
	Action    string       `json:"action"`
	MessageID string       `json:"message_id,omitempty"`
	SentAt    string       `json:"sent_at,omitempty"`
	SendAt    string       `json:"send_at,omitempty"`
	Addressees
	Replayed bool `json:"replayed,omitempty"`
	Notes
}

// SendMessage sends through the outbox, so that a repeated call sends nothing more.
func (s *Service) SendMessage(ctx context.Context, args SendArgs) (*SendResult, error) {
	l, err := s.newLetter(ctx, args.DraftArgs)
	if err != nil {
		return nil, err
	}
	if err := s.mayWrite(ctx, policy.ModeSend, l.box); err != nil {
		return nil, err
	}
	request, err := s.sendRequest(l, args)
	if err != nil {
		return nil, err
	}
	receipt, err := s.outbox.Send(ctx, request)
	if err != nil {
		return nil, nameMailbox(l.box, err)
	}
	s.spendUploads(args.DraftArgs)

	result := &SendResult{
		Status: receipt.Status, Action: receipt.ID, MessageID: receipt.MessageID, Addressees: addressees(receipt.Recipients), Replayed: receipt.Replayed,
	}
	result.warnAll(receipt.Warnings)
	switch receipt.Status {
	case store.Sent:
		result.SentAt = s.stamp(later(receipt.SubmittedAt, receipt.SendAt))
	case store.Scheduled:
		result.SendAt = s.stamp(receipt.SendAt)
	default:
		result.warn("the mail may or may not have left (%s)", receipt.Doubt)
		result.warn("do not write it anew: repeat this call to look again, or, once the person has checked that it did not arrive, add allow_duplicate=%q", receipt.ID)
	}
	if request.NewMessageID != "" && receipt.MessageID != "" && receipt.MessageID != request.NewMessageID {
		result.warn("the mail has another Message-ID than new_message_id, which still works as its key")
	}
	return result, nil
}

// nameMailbox says which mailbox a right is missing for, since a server's refusal does not.
func nameMailbox(b *box, err error) error {
	refusal := mail.AsError(err)
	if refusal.Code == mail.PermissionDenied && b.shared() {
		refusal.Message = b.address + ": " + refusal.Message
	}
	return refusal
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// readKey gives "" for a key that is left out.
func readKey(key *string) (string, error) {
	if key == nil {
		return "", nil
	}
	trimmed := strings.TrimSpace(*key)
	if trimmed == "" || len(trimmed) > longestKey {
		return "", mail.Errorf(mail.InvalidArgument, "idempotency_key is blank, or longer than %d bytes", longestKey).
			WithHint("Give a short text that is new for each mail, or leave it out.")
	}
	return trimmed, nil
}

func (s *Service) sendRequest(l *letter, args SendArgs) (r outbox.Request, err error) {
	r = outbox.Request{Mailbox: l.box.address, User: l.box.owner.address, DraftID: l.draft, Repeats: tidyID(args.AllowDuplicate)}
	if r.Repeats == "false" { // Its name reads like a boolean's.
		r.Repeats = ""
	}
	if r.Key, err = readKey(args.IdempotencyKey); err != nil {
		return r, err
	}
	if strings.TrimSpace(args.NewMessageID) != "" {
		if r.NewMessageID, err = compose.MessageID(args.NewMessageID); err != nil {
			return r, err
		}
	}
	if len(args.References) > 0 {
		l.request.References = args.References
	}
	l.request.MessageID = r.NewMessageID
	sendAt, err := s.readTime("send_at", args.SendAt, when.ParseExact)
	if err != nil {
		return r, err
	}
	if r.Fingerprint, err = s.fingerprint(l, args.SendAt); err != nil {
		return r, err
	}
	r.Compose = func(ctx context.Context) (outbox.Plan, error) { return s.plan(ctx, l, sendAt, r.Repeats != "") }
	r.Allow = func(ctx context.Context, check outbox.Check) error { return s.allowSubmit(ctx, l.box, check) }
	return r, nil
}

// fingerprint is the same for arguments that mean the same, also on another computer. It takes send_at as
// it was written, so that a retry of "tomorrow 08:00" after midnight is still a retry.
func (s *Service) fingerprint(l *letter, sendAt string) (string, error) {
	r := l.request
	parent, err := s.messageIdentity(l.parent)
	if err != nil {
		return "", err
	}
	var files []string
	for _, name := range l.args.Attachments {
		identity, err := s.sourceIdentity(name)
		if err != nil {
			return "", err
		}
		files = append(files, identity)
	}
	recipients := func(list *[]mail.Address) []string {
		if list == nil {
			return nil
		}
		return foldedEmails(*list)
	}
	text := func(value *string) string {
		return strings.TrimSpace(strings.ReplaceAll(valueOr(value, ""), "\r\n", "\n"))
	}
	from := valueOr(r.From, mail.Address{Email: l.box.address})
	return store.Digest(
		l.box.address, strings.ToLower(from.Email), l.draft, parent, r.Relation, recipients(r.To), recipients(r.Cc),
		text(r.Subject), text(r.Body), strings.TrimPrefix(r.Format, "markdown"), valueOr(r.Importance, ""), files,
		strings.Join(l.args.RemoveAttachments, "\n"), r.References, r.MessageID, strings.ToLower(strings.TrimSpace(sendAt)),
	) + store.Private + store.Digest(recipients(r.Bcc)), nil
}
