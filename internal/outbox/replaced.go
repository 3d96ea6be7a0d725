package outbox

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/when"
	"github.com/m365mail/m365mail/internal/state"
)

// A send that waited for approval is given up when a reworded call replaces it. But its draft stays, and can be sent from
// Outlook at any time. It may even have been sent already, since a draft stays in Drafts until its copy is in Sent.

// checkReplaced fails if the person has sent another wording of this mail. It reports whether there is one that they could send.
func (a *attempt) checkReplaced(ctx context.Context) (looked bool, _ error) {
	others, err := a.otherWordings(ctx)
	if err != nil {
		return false, err
	}
	found := false
	for i, s := range others {
		if a.mayBeSentByHand(s, others) {
			taken := overlaps(s, a.send) || slices.ContainsFunc(others, func(o state.Send) bool { return o.ID != s.ID && overlaps(s, o) })
			if others[i], err = a.reconcileReplaced(ctx, s, taken); err != nil {
				return true, err
			}
			looked, found = true, found || others[i].MayHaveLeft()
		}
		// Another call may have found it. Submitting would fail too, but only after the person had been asked.
		found = found || s.MayHaveLeft() && a.heldBackBy(s)
	}
	if found {
		err = a.saveWith(ctx, &a.send, state.SendChange{Unless: a.duplicateCheck(state.Send.MayHaveLeft)})
	}
	if other, isDuplicate := duplicateIn(err); isDuplicate {
		return true, a.possibleDuplicate(other)
	}
	// With another subject or recipient it is no duplicate, but a draft or a key still leaves only once.
	for _, s := range others {
		if s.Status == state.Sent && a.Repeats == "" && overlaps(s, a.send) {
			return true, keyConflict(s)
		}
	}
	return looked, err
}

// otherWordings lists the other sends of the same mail, and the recent ones of the same draft or key.
func (a *attempt) otherWordings(ctx context.Context) ([]state.Send, error) {
	others, err := a.state.SendsByDuplicateKey(ctx, a.send.DuplicateKey)
	if err == nil && (a.DraftID != "" || a.portable()) {
		var recent []state.Send
		recent, err = a.state.SendsSince(ctx, a.Mailbox, a.now().Add(-unknownWindow))
		for _, s := range recent {
			if s.DuplicateKey != a.send.DuplicateKey && overlaps(s, a.send) {
				others = append(others, s)
			}
		}
	}
	return slices.DeleteFunc(others, func(s state.Send) bool { return s.ID == a.send.ID }), err
}

// mayBeSentByHand reports whether s waits or was lately given up, and its draft has not left as one of the others.
func (a *attempt) mayBeSentByHand(s state.Send, others []state.Send) bool {
	givenUp := s.LeftItsDraft() && a.now().Sub(when.Later(s.Time, s.FailedAt)) < unknownWindow
	sentIt := func(other state.Send) bool { return other.MayHaveLeft() && sharesDraft(s, other) }
	return s.ID != a.send.ID && (givenUp || s.Waiting() && !s.OwnsDraft) && !slices.ContainsFunc(others, sentIt)
}

// overlaps reports whether two sends have one draft or one key.
func overlaps(s, other state.Send) bool {
	return sharesDraft(s, other) || sharesDraft(other, s) || !s.IsNotice() && s.MarkerKey == other.MarkerKey
}

func sharesDraft(s, other state.Send) bool {
	return s.Draft != "" && (other.Draft == s.Draft || other.Original == s.Draft) || s.MessageID != "" && other.MessageID == s.MessageID
}

// findLeft gives a recent send that fits and may have left, also by the person's hand, or the zero value.
func (a *attempt) findLeft(ctx context.Context, fits func(state.Send) bool) (state.Send, error) {
	recent, err := a.state.SendsSince(ctx, a.Mailbox, a.now().Add(-unknownWindow))
	for _, s := range recent {
		if !fits(s) {
			continue
		}
		if a.mayBeSentByHand(s, recent) {
			s, err = a.reconcileReplaced(ctx, s, true)
		}
		if err != nil || s.MayHaveLeft() {
			return s, err
		}
	}
	return state.Send{}, err
}

// explainMissingDraft names the send whose draft the person has sent, in place of an error that invites writing the mail anew.
func (a *attempt) explainMissingDraft(ctx context.Context, cause error) error {
	missing := slices.Contains([]mail.Code{mail.NotFound, mail.InvalidArgument, mail.Conflict}, mail.CodeOf(cause))
	if !missing || a.DraftID == "" || a.Repeats != "" {
		return cause
	}
	named, err := a.state.Message(ctx, a.DraftID)
	if err != nil || named.Ref == "" {
		return cause
	}
	wanted := state.Send{SendDetails: state.SendDetails{Draft: named.Ref, MessageID: named.MessageID}}
	earlier, err := a.findLeft(ctx, func(s state.Send) bool { return s.Request != a.Fingerprint && sharesDraft(wanted, s) })
	if err != nil || earlier.Status != state.Sent {
		return cause
	}
	return keyConflict(earlier)
}

// reconcileReplaced treats a failed send whose draft has gone as it would one that was still waiting, and gives it as it then is.
// If another send may have taken over its draft or its key, only its own copy in Sent counts.
func (a *attempt) reconcileReplaced(ctx context.Context, s state.Send, taken bool) (state.Send, error) {
	if gone, err := a.hasGone(ctx, s, taken); err != nil || !gone {
		return s, err
	}
	// With the draft's lock held, no send's lock may be waited for.
	lock, s, err := a.tryLockSend(ctx, s.ID)
	if err != nil {
		return s, err
	}
	if lock == nil {
		return s, mail.Errorf(mail.Conflict, "another call is looking at an earlier draft of this mail").WithHint("Repeat the call.")
	}
	defer lock.Release()
	if s.LeftItsDraft() {
		err = move(&s, prepared)
	}
	if err == nil && s.Waiting() {
		_, err = a.reconcile(ctx, &s)
	}
	return s, err
}

func (a *attempt) hasGone(ctx context.Context, s state.Send, taken bool) (bool, error) {
	if !taken {
		found, err := a.locate(ctx, s)
		return !found.editable && !found.deleted, err
	}
	server, err := a.mailboxes.Reader(ctx, s.Host)
	if err != nil {
		return false, err
	}
	sentCopy, err := findSentCopy(ctx, server, s)
	if sentCopy.Ref == "" {
		return false, unlessIncomplete(err)
	}
	// It may be another wording's: a marker leaves out Bcc, and an edit keeps the Message-ID where a server drops the marker.
	fetched := server.Fetch(ctx, []mail.Ref{sentCopy.Ref}, mail.DetailFull)[0]
	samePeople := slices.Equal(foldedSet(mail.Emails(fetched.Value.All())), foldedSet(mail.Emails(s.Recipients.All())))
	return fetched.Err == nil && samePeople && (sentCopy.Marker.Key != "" || hasTextOf(s, fetched.Value.Body)), fetched.Err
}
