package graph

import (
	"context"

	"github.com/microsoftgraph/msgraph-sdk-go/models"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) Update(ctx context.Context, changes []mail.Change) []error {
	requests := make([]request, len(changes))
	for i, change := range changes {
		requests[i] = b.patch(ctx, change.Ref, writeChange(change))
	}
	errs := make([]error, len(changes))
	b.batch(ctx, requests, func(i int, a answer) { errs[i] = a.Err })
	for i, change := range changes {
		if triggersReceipt(change) && isForbidden(errs[i]) {
			errs[i] = b.updateAfterWithdrawal(ctx, change)
		}
	}
	return errs
}

// triggersReceipt reports whether Exchange would answer a change by mailing a read receipt, which Graph has no
// option to suppress. Clients have measured that clearing the request in the same PATCH prevents it.
func triggersReceipt(change mail.Change) bool { return change.ReceiptAsked && value(change.Read) }

// updateAfterWithdrawal clears the request for a receipt through Graph's own field, and makes the change once
// that is seen to have worked. From 31 December 2026, the extended property needs Mail-Advanced.ReadWrite.
func (b *backend) updateAfterWithdrawal(ctx context.Context, change mail.Change) error {
	fields := models.NewMessage()
	fields.SetIsReadReceiptRequested(new(false))
	echo, err := decodeMessage(b.call(ctx, b.patch(ctx, change.Ref, fields)))
	if err != nil && !isForbidden(err) {
		return err
	}
	if err != nil || !is(echo.GetIsReadReceiptRequested(), false) {
		return mail.Errorf(mail.PermissionDenied, "the message stays unread, because Microsoft Graph would send its sender a read receipt").
			WithHint("Mark it in Outlook, which can decline the receipt.")
	}
	change.ReceiptAsked = false
	return b.call(ctx, b.patch(ctx, change.Ref, writeChange(change))).Err
}

func (b *backend) patch(ctx context.Context, ref mail.Ref, fields models.Messageable) request {
	// The SDK names the base type, which would not fit an invitation.
	fields.SetOdataType(nil)
	return build(b.message(ref).ToPatchRequestInformation(ctx, fields, nil))
}

func writeChange(change mail.Change) models.Messageable {
	wire := models.NewMessage()
	wire.SetIsRead(change.Read)
	if triggersReceipt(change) {
		setProperty(wire, propertyReceiptAsked, "false")
	}
	if change.Flagged != nil {
		status := models.NOTFLAGGED_FOLLOWUPFLAGSTATUS
		if *change.Flagged {
			status = models.FLAGGED_FOLLOWUPFLAGSTATUS
		}
		flag := models.NewFollowupFlag()
		flag.SetFlagStatus(&status)
		wire.SetFlag(flag)
	}
	if change.Categories != nil {
		wire.SetCategories(append([]string{}, *change.Categories...))
	}
	if change.Answered != "" {
		setArrow(wire, change.Answered)
	}
	return wire
}
