package mailbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
)

// UndoArgs are the arguments of undo.
type UndoArgs struct {
	Action string `json:"action"`
}

// Undo reverses a filing action or cancels a scheduled send; by default, the latest that is still in effect.
func (s *Service) Undo(ctx context.Context, args UndoArgs) (*FilingResult, error) {
	action, err := s.undoable(args.Action)
	if err != nil {
		return nil, err
	}
	b, err := s.storedBox(action.Mailbox)
	if err != nil {
		return nil, err
	}
	result := &FilingResult{Action: action.ID}
	in := intent{action: action.ID, boxes: []*box{b}, needs: policy.ModeDraft}
	if action.Tool == "send_message" {
		return result, s.write(ctx, in, func(permit) (store.Status, error) {
			result.Done = 1
			return store.Cancelled, s.outbox.Cancel(ctx, action.ID)
		})
	}

	// The lock is the one that a call which carries the action on would hold.
	lock, err := s.store.Lock(ctx, cmp.Or(action.Request, action.ID))
	if err != nil {
		return nil, err
	}
	defer lock.Retire()
	if action.Status == store.Undone {
		result.warn("this action was undone already")
	}
	return result, s.write(ctx, in, func(p permit) (store.Status, error) { return s.undoSteps(ctx, p, action, result) })
}

var filingTools = []string{"update_messages", "move_messages", "delete_messages", "manage_folder"}

func (s *Service) undoable(id string) (store.Action, error) {
	if id == "" {
		return s.latestUndoable()
	}
	action, err := s.action(id)
	if err != nil {
		return action, err
	}
	if action.Tool != "send_message" && !slices.Contains(filingTools, action.Tool) {
		return action, mail.Errorf(mail.Unsupported, "%s cannot be undone", action.Tool).
			WithHint("undo reverses filing, and cancels scheduled mail. delete_messages removes a draft.")
	}
	return s.firstAttempt(action)
}

func (s *Service) latestUndoable() (store.Action, error) {
	const longestSummary = 100
	actions, err := s.latestActions("", actionLimits.most)
	if err != nil {
		return store.Action{}, err
	}
	for _, action := range actions {
		action, err := s.firstAttempt(action)
		switch {
		case err != nil:
			return action, err
		case action.Status == store.Undone || action.Status == store.Failed || action.Status == store.Cancelled:
			continue
		case action.Status == store.Scheduled || slices.Contains(filingTools, action.Tool):
			return action, nil
		}
		// Reaching past it would undo something that the person may not have in mind.
		summary := clip(s.summaryOf(action), longestSummary)
		return action, mail.Errorf(mail.Unsupported, "the latest action, %s (%s), cannot be undone", action.Tool, summary).
			WithHint("To undo an earlier one, give its id from list_actions.")
	}
	return store.Action{}, mail.Errorf(mail.NotFound, "there is no action to undo")
}

// firstAttempt gives the action that did the work, where this one is a repeated call that found it done.
func (s *Service) firstAttempt(action store.Action) (store.Action, error) {
	first, err := store.Get(s.store, (*store.Tx).ActionThatWorked, action)
	return cmp.Or(first, action), err
}
