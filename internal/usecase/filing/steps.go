package filing

import (
	"cmp"
	"context"

	"github.com/m365mail/m365mail/internal/audit"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/state"
)

var errOutOfTime error = mail.Errorf(mail.InProgress, "time ran out")

// chunkWork does or undoes some steps, and gives the reason, if any, to stop.
type chunkWork func(context.Context, []state.Step) error

// eachChunk passes an action's steps on messages that are in one of the states to work, until time runs out,
// the person pauses, or work gives a reason to stop. total is for reporting progress.
func eachChunk(ctx context.Context, s *mailbox.Session, action string, total int, states []state.StepState, work chunkWork) error {
	limited, stop := mailbox.WithMargin(ctx)
	defer stop()
	last := 0
	for {
		steps, err := s.State.MessageSteps(ctx, action, last, filingChunk, states)
		if err != nil || len(steps) == 0 {
			return err
		}
		if last > 0 {
			mailbox.CallOf(ctx).ReportProgress(min(last, total), total)
			if err := s.CheckPaused(ctx); err != nil {
				return err
			}
		}
		err = work(limited, steps)
		if limited.Err() != nil {
			return errOutOfTime
		}
		if err != nil || len(steps) < filingChunk {
			return err
		}
		last = steps[len(steps)-1].Seq
	}
}

// explainStop makes the reason for stopping a warning, or the error if nothing is done.
func explainStop(ctx context.Context, s *mailbox.Session, stopped error, result *Result) error {
	switch code := mail.CodeOf(stopped); {
	case result.Remaining == 0:
		return result.Conclude(result.Done, &result.Notes)
	case result.Done == 0 && code != "" && code != mail.InProgress && code != mail.Throttled:
		return stopped
	case code == mail.RateLimited || code == mail.PolicyDenied:
		s.AuditRefusal(ctx, audit.Deny, mail.AsError(stopped))
		result.Warn("stopped: %v. %s", stopped, mail.AsError(stopped).Hint)
	default:
		result.Warn("stopped: %v; repeat the same call to carry on", cmp.Or(stopped, errOutOfTime))
	}
	result.NoteCut(&result.Notes)
	return nil
}

// noteStep gives back a transient error. Any other is final: it is listed, and the step gets that state.
func (result *Result) noteStep(step *state.Step, final state.StepState, err error) error {
	if transient(err) {
		return err
	}
	step.State = final
	if step.Target == "" {
		result.Fail(step.After.Name, err)
	} else {
		result.Fail(step.Target, err)
	}
	return nil
}

// transient reports whether an error says nothing about the message itself, so that a later call may succeed.
func transient(err error) bool {
	switch mail.CodeOf(err) {
	case mail.Throttled, mail.Unavailable, mail.RateLimited, mail.SignInRequired, mail.Incomplete:
		return true
	}
	return false
}
