package mailbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
)

// ActionsArgs are the arguments of list_actions.
type ActionsArgs struct {
	Account string `json:"account"`
	Action  string `json:"action"`
	Limit   int    `json:"limit"`
}

// ActionsResult is the result of list_actions.
type ActionsResult struct {
	Actions []Action `json:"actions"`
	Notes
}

// Action is something that a tool did or tried.
type Action struct {
	Action  string       `json:"action"`
	Account string       `json:"account,omitempty"`
	Tool    string       `json:"tool"`
	Time    string       `json:"time"`
	Status  store.Status `json:"status"`
	Summary string       `json:"summary,omitempty"`
}

// ListActions lists the newest actions, and looks again at each send whose outcome is open.
func (s *Service) ListActions(ctx context.Context, args ActionsArgs) (*ActionsResult, error) {
	result := &ActionsResult{Actions: []Action{}}
	limit, err := pageSize(args.Limit, 20, 200, &result.Notes)
	if err != nil {
		return nil, err
	}
	actions, err := s.chooseActions(args, limit+1)
	if err != nil {
		return nil, err
	}
	ctx, stop := working(ctx)
	defer stop()
	open := []store.Status{store.Preparing, store.Prepared, store.Submitting, store.Throttled, store.Unknown, store.Scheduled}
	for _, a := range actions[:min(limit, len(actions))] {
		b := s.boxAt(a.Mailbox)
		if b == nil || b.allowed() != nil {
			continue
		}
		if slices.Contains(open, a.Status) {
			send, err := s.outbox.Refresh(ctx, a.ID, s.mayWrite(ctx, policy.ModeSend, b) == nil)
			if err != nil {
				result.warn("%s could not be looked at again: %v", a.ID, err)
			}
			if send.ID != "" {
				a = send.Action
			}
		}
		listed := Action{Action: a.ID, Tool: a.Tool, Time: s.stamp(a.Time), Status: a.Status, Summary: clip(s.summaryOf(a), longestField)}
		if b != s.boxes[0] {
			listed.Account = b.name()
		}
		result.Actions = append(result.Actions, listed)
	}
	if fit := fitting(result.Actions); len(actions) > limit || fit < len(result.Actions) {
		result.Actions = result.Actions[:fit]
		result.warn("older actions are left out")
	}
	return result, nil
}

func (s *Service) chooseActions(args ActionsArgs, limit int) (actions []store.Action, _ error) {
	if args.Action != "" {
		action, err := s.action(args.Action)
		return []store.Action{action}, err
	}
	mailbox := ""
	if args.Account != "" {
		boxes, err := s.boxesOf(args.Account)
		if err != nil {
			return nil, err
		}
		if len(boxes) == 1 {
			mailbox = boxes[0].address
		}
	}
	err := s.store.View(func(tx *store.Tx) (err error) {
		actions, err = tx.Actions(mailbox, limit)
		return err
	})
	return actions, err
}

func (s *Service) action(id string) (store.Action, error) {
	action, err := store.Get(s.store, (*store.Tx).Action, tidyID(id))
	if err == nil && action.ID == "" {
		err = unknownID("an action of the last 30 days", id)
	}
	return action, err
}

// newAction is the store's entry for an intent.
func (s *Service) newAction(ctx context.Context, in intent, status store.Status, summary string) store.Action {
	return store.Action{ID: in.action, Mailbox: in.boxes[0].address, Tool: callOf(ctx).Tool, Time: s.now(), Status: status, Summary: summary}
}

// logAction lists a write that is done and cannot be undone, so a failure to is only a warning.
func (s *Service) logAction(ctx context.Context, in intent, summary string, notes *Notes) {
	if err := s.store.Update(func(tx *store.Tx) error { return tx.AddAction(s.newAction(ctx, in, store.Done, summary)) }); err != nil {
		notes.warn("list_actions will not show this: %v", err)
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
