package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// newAction is the store's entry for an intent.
func (s *Service) newAction(ctx context.Context, in intent, status store.Status, summary string) store.Action {
	return store.Action{ID: in.action, Mailbox: in.boxes[0].address, Tool: callOf(ctx).Tool, Time: s.now(), Status: status, Summary: summary}
}

// logAction lists a write that is done and cannot be undone, so failing to list it is only a warning.
func (s *Service) logAction(ctx context.Context, in intent, summary string, notes *Notes) {
	action := s.newAction(ctx, in, store.Done, summary)
	if err := s.store.Update(func(tx *store.Tx) error { return tx.AddAction(action) }); err != nil {
		notes.warn("list_actions will not show this: %v", err)
	}
}

func (s *Service) action(id string) (store.Action, error) {
	action, err := store.Get(s.store, (*store.Tx).Action, tidyID(id))
	if err == nil && action.ID == "" {
		err = unknownID("an action of the last 30 days", id)
	}
	return action, err
}

// latestActions gives those of one mailbox or, for "", of all, newest first.
func (s *Service) latestActions(mailbox string, limit int) ([]store.Action, error) {
	return store.Query(s.store, func(tx *store.Tx) ([]store.Action, error) { return tx.Actions(mailbox, limit) })
}

// refused reports whether a write's error means that it was certainly not made.
func refused(err error) bool {
	code := mail.CodeOf(err)
	return err != nil && code != mail.Unavailable && code != mail.Internal
}
