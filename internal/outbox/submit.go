package outbox

import (
	"context"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	// A submission is given up as unclear after submitLimit, plus a second for each slowestRate bytes.
	submitLimit = 30 * time.Second
	slowestRate = 50_000
	// watchEvery is how often Sent is searched while a submission goes unanswered.
	watchEvery = 3 * time.Second
	// mostSubmissions bounds the outright refusals that one call answers by submitting again.
	mostSubmissions = 5
)

// submit takes a waiting send as far as it will go.
func (a *attempt) submit(ctx context.Context, draft mail.Message) error {
	for tries := 1; ; tries++ {
		var err error
		if a.send.Status == store.Throttled {
			if draft, err = a.waitOutThrottling(ctx); err != nil || !waiting(a.send) {
				return err
			}
		}
		if draft, err = a.clear(ctx, draft); err != nil {
			return a.holdBack(ctx, err)
		}

		err = a.transmit(ctx, draft)
		if err == nil {
			a.accepted(ctx)
			return nil
		}
		refusal := mail.AsError(err)
		// A draft that went missing just now may have been sent from Outlook.
		if !refusal.NotSent || refusal.Code == mail.NotFound {
			a.chase(ctx, refusal)
			return nil
		}
		if err := a.refused(ctx, refusal, tries < mostSubmissions); err != nil {
			return err
		}
		if a.send.Status == store.Prepared {
			if draft, err = a.reconcile(ctx, &a.send); err != nil || !waiting(a.send) {
				return err
			}
		}
	}
}

// clear makes the last checks, and records that the draft is being submitted.
func (a *attempt) clear(ctx context.Context, draft mail.Message) (mail.Message, error) {
	if err := a.call.Err(); err != nil {
		return draft, err
	}
	if len(draft.All()) == 0 {
		return draft, mail.Errorf(mail.InvalidArgument, "the draft has no recipient").WithHint("Give to, cc or bcc.")
	}
	a.describe(draft)
	digest := digestOf(draft)
	if digest != a.send.DraftDigest {
		// The person has worked on it, so it is theirs.
		a.send.Litter, a.send.DraftDigest, a.send.Guard = false, digest, guardOf(a.Mailbox, draft)
	}
	if err := a.Allow(ctx, Check{Send: a.send, Draft: draft, Digest: digest, Approved: a.approved == digest}); err != nil {
		return draft, err
	}
	a.approved = digest
	draft, err := a.deferDelivery(ctx, draft)
	if err != nil {
		return draft, err
	}

	submitting := a.send
	submitting.Status, submitting.SubmittedAt = store.Submitting, a.Now()
	err = a.save(&submitting, func(tx *store.Tx) error {
		if err := a.call.Err(); err != nil {
			return err
		}
		rival, err := a.findRival(tx, false)
		if err != nil {
			return err
		}
		if rival.ID != "" {
			return possibleDuplicate(rival)
		}
		return a.spendRate(tx, a.send.ID)
	})
	if err != nil {
		a.dropDeferral(ctx)
		return draft, err
	}
	a.send, a.submitted = submitting, true
	return draft, nil
}

// holdBack records why a draft was not submitted, and gives the caller's error.
func (a *attempt) holdBack(ctx context.Context, cause error) error {
	reason := mail.AsError(cause)
	switch {
	case reason.Code == mail.ApprovalRequired:
		a.send.Status, a.send.Litter = store.Prepared, false
		if err := a.save(&a.send, func(tx *store.Tx) error { return tx.BindKey(a.Mailbox, draftKey+reason.Draft, a.send.ID) }); err != nil {
			return err
		}
		reason.Action = a.send.ID
		return reason
	case a.call.Err() == context.DeadlineExceeded:
		return a.inProgress("the mail is ready to leave")
	}
	return a.fail(ctx, cause)
}

// transmit runs the one submission to its end, whatever happens to the call. If the server does not
// answer, the mail's arrival in Sent stands in for the answer.
func (a *attempt) transmit(ctx context.Context, draft mail.Message) error {
	limit := submitLimit
	for _, attachment := range draft.Attachments {
		limit += time.Duration(attachment.Size/slowestRate) * time.Second
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer stop()
	server, err := a.Open(ctx, a.send.Host)
	if err != nil {
		return mail.Unsent(err)
	}

	arrived := make(chan bool, 1)
	go func(send store.Send) {
		defer close(arrived)
		defer func() { _ = recover() }() // The submission must outlive a fault in the watch.
		for sleep(ctx, watchEvery) == nil {
			if sent, _ := findSentCopy(ctx, server, send); sent.Ref != "" {
				arrived <- true
				stop()
				return
			}
		}
	}(a.send)
	err = server.Submit(ctx, draft)
	stop()
	if <-arrived {
		return nil
	}
	return err
}

func (a *attempt) accepted(ctx context.Context) {
	status := store.Sent
	if !a.send.SendAt.IsZero() {
		status = store.Scheduled
	}
	if err := a.settle(ctx, &a.send, status); err != nil {
		a.send.Warnings = append(a.send.Warnings, "the server took the mail, but that could not be recorded: "+err.Error())
	}
}

// chase looks for the mail for a few seconds after an unclear answer, since a Sent copy can be late.
func (a *attempt) chase(ctx context.Context, cause error) {
	ctx, stop := chore(ctx)
	defer stop()
	pauses := []time.Duration{0}
	if a.copyMayCome(ctx) {
		pauses = append(pauses, 250*time.Millisecond, 750*time.Millisecond, 2*time.Second)
	}
	for _, wait := range pauses {
		if a.Sleep(ctx, wait) != nil {
			break
		}
		if found, err := a.locate(ctx, a.send); err == nil && found.status != "" {
			a.found(ctx, &a.send, found)
			return
		}
	}
	a.send.Doubt = cause.Error()
	_ = a.settle(ctx, &a.send, store.Unknown) // An entry left at submitting means the same.
}

// copyMayCome is false for an SMTP server that is known to file nothing in Sent.
func (a *attempt) copyMayCome(ctx context.Context) bool {
	server, err := a.Open(ctx, a.send.Host)
	if err != nil {
		return true
	}
	filer, filedByUs := server.Backend.(mail.SentFiler)
	return !filedByUs || filer.ExpectsServerCopy(ctx)
}

// refused records an outright refusal. With no error, the draft may be submitted again.
func (a *attempt) refused(ctx context.Context, refusal *mail.Error, again bool) error {
	a.dropDeferral(ctx)
	refund := refundRate(a.send.ID)
	switch {
	case refusal.Code == mail.Throttled:
		a.send.Status, a.send.RetryAt = store.Throttled, a.Now().Add(max(refusal.RetryAfter, time.Second))
		if err := a.save(&a.send, refund); err != nil || again {
			return err
		}
		return a.stillThrottled()
	case refusal.Code == mail.Conflict && again:
		// Exchange's change keys can change unprompted, so the draft is read and judged again.
		a.send.Status = store.Prepared
		return a.save(&a.send, refund)
	}
	return a.fail(ctx, refusal, refund)
}

// waitOutThrottling gives the draft again after the wait, if it is still there and unchanged.
func (a *attempt) waitOutThrottling(ctx context.Context) (mail.Message, error) {
	wait := a.send.RetryAt.Sub(a.Now())
	if deadline, ok := a.call.Deadline(); ok && wait > 0 && wait > time.Until(deadline)-watchEvery {
		return mail.Message{}, a.stillThrottled()
	}
	if err := a.Sleep(a.call, wait); err != nil {
		return mail.Message{}, a.holdBack(ctx, err)
	}
	draft, err := a.reconcile(ctx, &a.send)
	if err == nil && waiting(a.send) && digestOf(draft) != a.send.DraftDigest {
		a.send.Litter, a.send.DraftDigest = false, ""
		err = a.fail(ctx, mail.Errorf(mail.Conflict, "the draft was changed while the server was making us wait, so it stays in Drafts").
			WithHint("Look at it with search_messages in drafts, and send it by its id."))
	}
	return draft, err
}

func (a *attempt) stillThrottled() error {
	wait := a.send.RetryAt.Sub(a.Now()).Round(time.Second)
	err := mail.Errorf(mail.Throttled, "the server is refusing mail for now").WithHint("Repeat the same call in %s. It will not be sent twice.", wait)
	err.Action, err.RetryAfter = a.send.ID, wait
	return err
}
