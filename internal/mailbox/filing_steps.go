package mailbox

import (
	"cmp"
	"context"

	"github.com/m365mail/m365mail/internal/audit"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

var errOutOfTime error = mail.Errorf(mail.InProgress, "time ran out")

// chunkWork does or undoes some steps, and gives the reason, if any, to stop.
type chunkWork func(context.Context, []store.Step) error

// eachChunk passes an action's steps on messages that are in one of the states to work, until time runs out,
// the person pauses, or work gives a reason to stop. total is for reporting progress.
func (s *Service) eachChunk(ctx context.Context, action string, total int, states []store.StepState, work chunkWork) error {
	limited, stop := withMargin(ctx)
	defer stop()
	last := 0
	for {
		steps, err := store.Query(s.store, func(tx *store.Tx) ([]store.Step, error) {
			return tx.MessageSteps(action, last, filingChunk, states)
		})
		if err != nil || len(steps) == 0 {
			return err
		}
		if last > 0 {
			callOf(ctx).progress(min(last, total), total)
			if err := s.config.CheckPaused(); err != nil {
				return err
			}
		}
		err = work(limited, steps)
		if limited.Err() != nil {
			return errOutOfTime
		}
		if err != nil {
			return err
		}
		last = steps[len(steps)-1].Seq
	}
}

// explainStop makes the reason for stopping a warning, or the error if nothing is done.
func (s *Service) explainStop(ctx context.Context, stopped error, result *FilingResult) error {
	switch code := mail.CodeOf(stopped); {
	case result.Remaining == 0:
		return result.conclude(result.Done, &result.Notes)
	case result.Done == 0 && code != "" && code != mail.InProgress && code != mail.Throttled:
		return stopped
	case code == mail.RateLimited || code == mail.PolicyDenied:
		s.auditRefusal(ctx, audit.Deny, mail.AsError(stopped))
		result.warn("stopped: %v. %s", stopped, mail.AsError(stopped).Hint)
	default:
		result.warn("stopped: %v; repeat the same call to carry on", cmp.Or(stopped, errOutOfTime))
	}
	result.noteCut(&result.Notes)
	return nil
}

// noteStep gives back a transient error. Any other is final: it is listed, and the step gets that state.
func (result *FilingResult) noteStep(step *store.Step, final store.StepState, err error) error {
	if transient(err) {
		return err
	}
	step.State = final
	if step.Target == "" {
		result.fail(step.After.Name, err)
	} else {
		result.fail(step.Target, err)
	}
	return nil
}

func targetsOf(steps []store.Step) []string {
	ids := make([]string, len(steps))
	for i, step := range steps {
		ids[i] = step.Target
	}
	return ids
}

// findCopy gives the id of a copy of it in a folder, or "".
func (s *Service) findCopy(ctx context.Context, it item, in mail.FolderID) (string, error) {
	tree, err := it.box.folders(ctx, known)
	if err != nil {
		return "", err
	}
	q := mail.Query{Folders: []mail.Folder{tree.byID[in]}, MessageID: it.MessageID}
	q.Since, q.Before = secondOf(it.Date)
	_, twins, err := it.box.findSurely(ctx, q)
	for i, twin := range twins {
		if twin.Ref != it.Ref && likeness(twin.Message) == likeness(it.Message) {
			err := s.identify(twins[i : i+1])
			return twins[i].id, err
		}
	}
	return "", err
}

// transient reports whether an error says nothing about the message itself, so that a later call may succeed.
func transient(err error) bool {
	switch mail.CodeOf(err) {
	case mail.Throttled, mail.Unavailable, mail.RateLimited, mail.SignInRequired, mail.Incomplete:
		return true
	}
	return false
}
