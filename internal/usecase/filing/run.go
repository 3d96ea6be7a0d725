package filing

import (
	"cmp"
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/state"
)

// filingRun is one call's work on a filing.
type filingRun struct {
	filing
	session *mailbox.Session
	sel     selection
	result  *Result
	action  state.Action
	writer  *mailbox.Writer
	// resumed is set if an earlier call began the action.
	resumed bool
	// halfMoved are the steps of other actions that may have left a message in two folders.
	halfMoved []state.Step
}

// run does the filing as one action, or carries on the one that the same call left unfinished.
func (r *filingRun) run(ctx context.Context) error {
	s := r.session
	request := state.Digest(mailbox.CallOf(ctx).Tool, r.sel.ids, r.sel.handle, r.args)
	lock, err := r.lock(ctx, request)
	if err != nil {
		return err
	}
	defer lock.Release()
	attempts, err := s.State.ActionsByRequest(ctx, request)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(attempts, func(a state.Action) bool { return a.Status == state.Partial }); i >= 0 {
		r.action, r.resumed, r.sel.seen = attempts[i], true, nil // What was seen may be half-way through a step.
	}

	id := cmp.Or(r.action.ID, state.NewID(state.ActionID))
	in := mailbox.Intent{Action: id, Mailboxes: r.sel.mailboxes, Needs: policy.ModeDraft, Count: r.sel.count}
	return s.Write(ctx, in, func(w *mailbox.Writer) (state.Status, error) {
		r.writer = w
		if r.action.ID == "" {
			r.action = s.NewAction(ctx, in, state.Partial, r.summary(countOf(0, r.sel.count)))
			r.action.Kind, r.action.Request = state.FilingAction, request
			if err := r.addAction(ctx); err != nil {
				return state.Failed, err
			}
		}
		stopped := r.doSteps(ctx)
		if err := r.saveProgress(context.WithoutCancel(ctx)); err != nil {
			return state.Failed, err
		}
		return r.action.Status, explainStop(ctx, s, stopped, r.result)
	})
}

// lock waits for any other call with the same request, whose work then outdates what this one has seen.
func (r *filingRun) lock(ctx context.Context, request string) (state.Lock, error) {
	if lock, err := r.session.State.TryLock(ctx, request); lock != nil || err != nil {
		return lock, err
	}
	r.sel.seen = nil
	return r.session.State.Lock(ctx, request)
}

// addAction records the action with a pending step for each message.
func (r *filingRun) addAction(ctx context.Context) (err error) {
	ids := r.sel.ids
	if r.sel.handle != "" {
		if ids, err = r.session.State.Members(ctx, r.sel.handle, r.sel.count); err != nil {
			return err
		}
	}
	return r.session.State.AddAction(ctx, r.action, ids...)
}

// doSteps gives the reason, if any, that it stopped early.
func (r *filingRun) doSteps(ctx context.Context) (err error) {
	if r.begin != nil {
		for _, b := range r.sel.mailboxes {
			if err := r.begin(ctx, r.writer, b); err != nil {
				return err
			}
		}
	}
	if r.resumed {
		if err := recoverSteps(ctx, r.session, r.writer, r.action.ID); err != nil {
			return err
		}
	}
	if r.halfMoved, err = halfMoved(ctx, r.session, r.sel.mailboxes); err != nil {
		return err
	}
	unfinished := []state.StepState{state.StepPending, state.StepStarted}
	return eachChunk(ctx, r.session, r.action.ID, r.sel.count, unfinished, r.doChunk)
}

// doChunk records what each message is like before it asks for any change, so that undo works
// even if the answer is lost. It gives the reason, if any, to stop.
func (r *filingRun) doChunk(ctx context.Context, steps []state.Step) (stop error) {
	s := r.session
	if err := r.finishOthersMoves(ctx, state.Targets(steps)); err != nil {
		return err
	}
	items := currentItems(ctx, s, r.sel, state.Targets(steps))
	alike, err := r.alikeInDestination(ctx, items)
	if err != nil {
		return err
	}
	var changes []*marking
	for i, loaded := range items {
		change, err := r.plan(ctx, &steps[i], loaded, alike)
		if err != nil {
			stop = cmp.Or(stop, r.result.noteStep(&steps[i], state.StepFailed, err))
		} else if change != nil {
			changes = append(changes, change)
		}
	}
	recording := context.WithoutCancel(ctx)
	if err := s.State.SaveSteps(recording, r.action.ID, steps...); err != nil {
		return err
	}

	apply(ctx, s, r.writer, changes)
	for _, change := range changes {
		switch step := change.step; {
		case change.err == nil:
			step.State, step.Copy = state.StepDone, change.copyID
			change.noteReceipt(r.result)
		case mail.CodeOf(change.err) == mail.RateLimited:
			step.State, stop = state.StepPending, change.err
		default:
			stop = cmp.Or(stop, r.result.noteStep(step, state.StepFailed, change.err))
		}
	}
	return cmp.Or(s.State.SaveSteps(recording, r.action.ID, steps...), stop)
}

// finishOthersMoves keeps messages that an interrupted call has copied already from being copied again.
func (r *filingRun) finishOthersMoves(ctx context.Context, ids []string) error {
	steps := slices.DeleteFunc(slices.Clone(r.halfMoved), func(step state.Step) bool { return !slices.Contains(ids, step.Target) })
	if len(steps) > 0 {
		r.sel.seen = nil
	}
	return finishMoves(ctx, r.session, r.writer, steps)
}

// alikeInDestination gives what could later be taken for the copies that are about to be made.
func (r *filingRun) alikeInDestination(ctx context.Context, items []mail.Result[mailbox.Item]) (map[copyKey][]mailbox.Item, error) {
	var keys []copyKey
	for _, loaded := range items {
		if r.copy && loaded.Err == nil {
			keys = append(keys, copyKeyOf(loaded.Value, r.marks(loaded.Value).Folder))
		}
	}
	return findAlike(ctx, keys)
}

// plan starts a step and gives its change, or ends it and gives none if the message is as it should be.
func (r *filingRun) plan(
	ctx context.Context, step *state.Step, loaded mail.Result[mailbox.Item], alike map[copyKey][]mailbox.Item,
) (*marking, error) {
	it := loaded.Value
	if err := cmp.Or(r.refusal(ctx, loaded), mailbox.RefuseScheduled(it)); err != nil {
		return nil, err
	}
	change := &marking{step: step, item: it, marks: r.marks(it), copy: r.copy}
	if r.copy {
		return planCopy(ctx, change, alike[copyKeyOf(it, change.marks.Folder)])
	}
	switch {
	case change.marks.Folder != "" && onlyShows(it.InFolder):
		return nil, mail.Errorf(mail.InvalidArgument,
			"it was found in %q, which only shows mail from other folders; search for it without folder", it.InFolder.Path)
	case step.State == state.StepStarted && shows(it, step):
		step.State = state.StepDone
	case holds(it, change.marks):
		step.State = state.StepNeedless
	default:
		step.State, step.Before, step.After = state.StepStarted, marksOf(it, change.marks), &change.marks
		return change, nil
	}
	return nil, nil
}

// planCopy is given the messages in the destination that are like the copy. Where folders are labels, such a one is the message itself.
func planCopy(ctx context.Context, change *marking, alike []mailbox.Item) (*marking, error) {
	step, it := change.step, change.item
	tree, err := it.Mailbox.Folders(ctx, mailbox.KnownFolders)
	if err != nil {
		return nil, err
	}
	if tree.Labelled && (change.marks.Folder == it.InFolder.ID || len(alike) > 0) {
		step.State = state.StepNeedless
		return nil, nil
	}
	step.State, step.After, step.Earlier = state.StepStarted, &change.marks, nil
	for _, earlier := range alike {
		step.Earlier = append(step.Earlier, earlier.Ref)
	}
	return change, nil
}

// saveProgress counts the steps of the whole action, for its entry and for the result.
func (r *filingRun) saveProgress(ctx context.Context) error {
	all, err := r.session.State.CountSteps(ctx, r.action.ID)
	if err != nil {
		return err
	}
	if all.In(state.StepDone, state.StepStarted) == 0 {
		r.writer.ChangedNothing()
	}
	counts := all.Shown()
	done, remaining := counts[state.StepDone]+counts[state.StepNeedless], counts[state.StepPending]+counts[state.StepStarted]
	r.result.Action, r.result.Done, r.result.Remaining = r.action.ID, done, remaining

	switch {
	case remaining > 0:
		r.action.Status = state.Partial
	case done == 0:
		r.action.Status = state.Failed
	default:
		r.action.Status = state.Done
	}
	r.action.Summary = r.summary(countOf(done, r.sel.count))
	r.action.SummaryWithoutSubject = r.action.Summary
	return r.session.State.SaveAction(ctx, r.action)
}
