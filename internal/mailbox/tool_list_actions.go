package mailbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
)

var actionLimits = pageLimits{usual: 20, most: 200}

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
	limit, err := actionLimits.read(args.Limit, &result.Notes)
	if err != nil {
		return nil, err
	}
	actions, err := s.chooseActions(args, limit+1)
	if err != nil {
		return nil, err
	}
	ctx, stop := withMargin(ctx)
	defer stop()
	for _, a := range actions[:min(limit, len(actions))] {
		b := s.boxAt(a.Mailbox)
		if b == nil || b.allowed() != nil {
			continue
		}
		if slices.Contains(openStatuses, a.Status) {
			a = s.lookAgain(ctx, b, a, &result.Notes)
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

// openStatuses are those of a send whose outcome can still change.
var openStatuses = []store.Status{store.Preparing, store.Prepared, store.Submitting, store.Throttled, store.Unknown, store.Scheduled}

// lookAgain gives a send's action as the server now shows it.
func (s *Service) lookAgain(ctx context.Context, b *box, a store.Action, notes *Notes) store.Action {
	mayWrite := s.mayWrite(ctx, policy.ModeSend, b) == nil
	send, err := s.outbox.Refresh(ctx, a.ID, mayWrite)
	if err == nil && send.Status == store.Unknown {
		send, err = b.settleByEffect(ctx, send)
	}
	if err != nil {
		notes.warn("%s could not be looked at again: %v", a.ID, err)
	}
	return cmp.Or(send.Action, a)
}

func (s *Service) chooseActions(args ActionsArgs, limit int) ([]store.Action, error) {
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
	return s.latestActions(mailbox, limit)
}
