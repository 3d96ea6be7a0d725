package filing

import (
	"cmp"
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/state"
)

// A step stays started if its answer was lost or its process died. This file finds out what became of it.

// recentActions is how far back a filing looks for a half-made move of its own messages.
const recentActions = 50

var onlyStarted = []state.StepState{state.StepStarted}

// recoverSteps brings an action's started steps up to date. It needs the action's lock. Without a Writer, it only looks.
func recoverSteps(ctx context.Context, s *mailbox.Session, w *mailbox.Writer, action string) error {
	return eachChunk(ctx, s, action, 0, onlyStarted, func(ctx context.Context, steps []state.Step) (err error) {
		if w != nil {
			err = finishMoves(ctx, s, w, steps)
		}
		if err == nil {
			err = confirmSteps(ctx, s, steps)
		}
		return cmp.Or(s.State.SaveSteps(context.WithoutCancel(ctx), action, steps...), err)
	})
}

// confirmSteps marks as done those of some started steps whose change shows in the mailbox.
func confirmSteps(ctx context.Context, s *mailbox.Session, steps []state.Step) (stop error) {
	var copies []*marking
	for i, loaded := range s.Load(ctx, state.Targets(steps), "", mail.DetailEnvelope) {
		switch step := &steps[i]; {
		case transient(loaded.Err):
			stop = loaded.Err
		case loaded.Err != nil: // Whoever goes on with the step reports this.
		case step.Before == nil:
			copies = append(copies, &marking{step: step, item: loaded.Value, marks: *step.After})
		case shows(loaded.Value, step):
			step.State = state.StepDone
		}
	}
	return cmp.Or(confirmCopies(ctx, s, copies), stop)
}

// confirmCopies gives each step a copy of its own, of those that have appeared since it started.
func confirmCopies(ctx context.Context, s *mailbox.Session, started []*marking) error {
	keys := make([]copyKey, len(started))
	for i, change := range started {
		keys[i] = copyKeyOf(change.item, change.marks.Folder)
	}
	alike, err := findAlike(ctx, keys)
	if err != nil {
		return err
	}
	var confirmed []*state.Step
	var copies []state.Copy
	for i, change := range started {
		candidates := alike[keys[i]]
		at := slices.IndexFunc(candidates, func(it mailbox.Item) bool {
			return it.Ref != change.item.Ref && !slices.Contains(change.step.Earlier, it.Ref)
		})
		if at >= 0 {
			confirmed = append(confirmed, change.step)
			copies = append(copies, state.Copy{Original: change.item.ID, Message: candidates[at].Stored()})
			alike[keys[i]] = slices.Delete(candidates, at, at+1)
		}
	}
	if len(copies) == 0 {
		return nil
	}
	ids, err := s.State.IdentifyCopies(context.WithoutCancel(ctx), copies...)
	for i, id := range ids {
		confirmed[i].State, confirmed[i].Copy = state.StepDone, id
	}
	return err
}

// finishMoves removes the originals that a move by copying has left beside their copies.
func finishMoves(ctx context.Context, s *mailbox.Session, w *mailbox.Writer, steps []state.Step) error {
	batches := map[[2]string][]*state.Step{}
	for i, step := range steps {
		if step.Moving != nil {
			key := [2]string{step.Moving.Mailbox, step.Moving.Checkpoint}
			batches[key] = append(batches[key], &steps[i])
		}
	}
	for _, batch := range batches {
		if err := finishBatch(ctx, s, w, batch); err != nil {
			return err
		}
	}
	return nil
}

func finishBatch(ctx context.Context, s *mailbox.Session, w *mailbox.Writer, batch []*state.Step) (stop error) {
	b, err := s.StoredMailbox(batch[0].Moving.Mailbox)
	if err != nil {
		return err
	}
	backend, err := w.Backend(ctx, b)
	mover, ok := backend.(mail.TwoStepMover)
	if err != nil || !ok {
		return err
	}
	originals := make([]mail.Ref, len(batch))
	for i, step := range batch {
		originals[i] = step.Moving.Original
	}
	var moves []state.Move
	for i, moved := range mover.FinishMove(ctx, originals, batch[0].Moving.Checkpoint) {
		if transient(moved.Err) {
			stop = b.Blame(moved.Err)
			continue
		}
		batch[i].Moving = nil
		if moved.Err == nil {
			moves = append(moves, state.Move{Mailbox: b.Address, From: originals[i], To: moved.Value})
		}
	}
	return cmp.Or(s.State.Moved(context.WithoutCancel(ctx), moves...), stop)
}

// halfMoved gives the steps of recent actions that may have left a message in two folders of one of the mailboxes.
func halfMoved(ctx context.Context, s *mailbox.Session, boxes []*mailbox.Mailbox) ([]state.Step, error) {
	mayHalfMove := func(b *mailbox.Mailbox) bool {
		backend, err := b.Reader(ctx)
		return err != nil || backend.MovesInTwoSteps()
	}
	if !slices.ContainsFunc(boxes, mayHalfMove) {
		return nil, nil
	}
	actions, err := s.State.LatestActions(ctx, "", recentActions)
	if err != nil {
		return nil, err
	}
	var found []state.Step
	for _, action := range actions {
		if action.Status != state.Partial {
			continue
		}
		steps, err := s.State.MessageSteps(ctx, action.ID, 0, filingChunk, onlyStarted)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(steps, func(step state.Step) bool { return step.Moving == nil })...)
	}
	return found, nil
}
