package outbox

import (
	"context"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// unknownGuard is how long a send with no known outcome holds back the same mail.
const unknownGuard = 24 * time.Hour

// passGuard records a.send's guard, once no other send of the same mail stands in its way. An earlier one
// is first waited for, and then reconciled or, if it certainly did not leave, abandoned.
func (a *attempt) passGuard(ctx context.Context) error {
	looked := map[string]bool{}
	for {
		var rival store.Send
		err := a.save(&a.send, func(tx *store.Tx) (err error) {
			if rival, err = a.findRival(tx, anySend); err == nil && rival.ID != "" {
				err = possibleDuplicate(rival)
			}
			return err
		})
		if rival.ID == "" || looked[rival.ID] {
			return err
		}
		looked[rival.ID] = true

		lock, rival, err := a.await(rival.ID)
		if err != nil {
			return err
		}
		err = a.settleOrAbandon(ctx, &rival)
		release(lock, rival)
		if err != nil && waiting(rival) {
			return err
		}
	}
}

// findRival gives the newest other send that holds this mail back, among those that count.
func (a *attempt) findRival(tx *store.Tx, counts func(store.Send) bool) (store.Send, error) {
	sends, err := tx.SendsByGuard(a.send.Guard)
	var repeat store.Send
	for _, s := range sends {
		if s.ID == a.Repeats {
			// allow_duplicate covers that send and those before it.
			return store.Send{}, nil
		}
		if s.ID == a.send.ID || !counts(s) {
			continue
		}
		switch {
		case !a.stillGuards(s):
			if accepted(s) && repeat.ID == "" {
				repeat = s
			}
		case doubtful(s) && repeat.ID != "":
			// A send can be repeated only once, so the caller is pointed at its repeat.
			return repeat, nil
		default:
			return s, nil
		}
	}
	return store.Send{}, err
}

func anySend(store.Send) bool { return true }

// stillGuards reports whether s is recent enough to hold back the same mail.
func (o *Outbox) stillGuards(s store.Send) bool {
	switch {
	case accepted(s):
		return o.Now().Sub(s.SettledAt) < o.DuplicateWindow
	case doubtful(s):
		return o.Now().Sub(s.SubmittedAt) < unknownGuard
	}
	return true
}

func possibleDuplicate(first store.Send) error {
	var state string
	switch first.Status {
	case store.Sent:
		state = "was sent"
	case store.Scheduled:
		state = "was scheduled"
	case store.Unknown:
		state = "may have been sent"
	default:
		state = "is being sent"
	}
	err := mail.Errorf(mail.PossibleDuplicate, "mail with the same recipients, subject and attachments %s by action %s, at %s",
		state, first.ID, first.Time.UTC().Format(time.RFC3339)).
		WithHint("If this is a retry, stop here. If the person wants a second mail, repeat the call with allow_duplicate=%q.", first.ID)
	err.Action = first.ID
	return err
}
