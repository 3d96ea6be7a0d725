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
	if id != "" {
		action, err := s.action(id)
		if err == nil && action.Tool != "send_message" && !slices.Contains(filingTools, action.Tool) {
			err = mail.Errorf(mail.Unsupported, "%s cannot be undone", action.Tool).WithHint("undo reverses filing, and cancels scheduled mail. delete_messages removes a draft.")
		}
		if err != nil {
			return action, err
		}
		return s.firstAttempt(action)
	}
	actions, err := s.chooseActions(ActionsArgs{}, 200)
	if err != nil {
		return store.Action{}, err
	}
	for _, action := range actions {
		if action, err = s.firstAttempt(action); err != nil {
			return action, err
		}
		switch {
		case slices.Contains([]store.Status{store.Undone, store.Failed, store.Cancelled}, action.Status):
		case action.Status == store.Scheduled || slices.Contains(filingTools, action.Tool):
			return action, nil
		default:
			// Reaching past it would undo something that the person may not have in mind.
			return action, mail.Errorf(mail.Unsupported, "the latest action, %s (%s), cannot be undone", action.Tool, clip(s.summaryOf(action), 100)).
				WithHint("To undo an earlier one, give its id from list_actions.")
		}
	}
	return store.Action{}, mail.Errorf(mail.NotFound, "there is no action to undo")
}

// firstAttempt gives the action that did the work, where this one is a repeated call that found it done.
func (s *Service) firstAttempt(action store.Action) (store.Action, error) {
	err := s.store.View(func(tx *store.Tx) error {
		first, err := tx.ActionThatWorked(action)
		if first.ID != "" {
			action = first
		}
		return err
	})
	return action, err
}

func (s *Service) undoSteps(ctx context.Context, p permit, action store.Action, result *FilingResult) (store.Status, error) {
	before, err := store.Get(s.store, (*store.Tx).CountSteps, action.ID)
	if err != nil {
		return store.Failed, err
	}
	var folders []store.Step
	stopped := s.eachChunk(ctx, action.ID, before[store.StepDone], store.StepDone, store.StepStarted, func(ctx context.Context, steps []store.Step) error {
		var messages []store.Step
		for _, step := range steps {
			if step.Target == "" {
				folders = append(folders, step)
			} else {
				messages = append(messages, step)
			}
		}
		return s.undoChunk(ctx, p, messages, result)
	})
	// Folders come last, since a new one must be empty, and the deepest first.
	for _, step := range slices.Backward(folders) {
		if stopped != nil {
			break
		}
		if stopped = s.undoFolderStep(ctx, p, step); stopped == nil {
			step.State = store.StepUndone
		} else {
			stopped = result.noteStep(&step, store.StepKept, stopped)
		}
		stopped = cmp.Or(s.store.Update(func(tx *store.Tx) error { return tx.SaveSteps(action.ID, &step) }), stopped)
	}

	err = s.store.Update(func(tx *store.Tx) error {
		counts, err := tx.CountSteps(action.ID)
		if err != nil {
			return err
		}
		result.Done, result.Remaining = counts[store.StepUndone], counts[store.StepDone]+counts[store.StepStarted]
		// Even a partial undo ends the action, so that repeating its call starts afresh.
		if action.Status = store.Undone; stopped != nil {
			action.Status, result.Remaining = store.Done, max(1, result.Remaining)
		}
		return tx.SaveAction(action)
	})
	if result.count == 0 && result.Done == 0 && stopped == nil {
		result.warn("this action had changed nothing")
	}
	if result.count > 0 {
		result.warn("what has changed since, or is refused now, was left as it is; see failed")
	}
	if err != nil || stopped == nil {
		result.noteCut(&result.Notes)
		return action.Status, err
	}
	return store.Partial, s.sumUp(ctx, stopped, result)
}

// undoChunk gives the reason, if any, to stop.
func (s *Service) undoChunk(ctx context.Context, p permit, steps []store.Step, result *FilingResult) (stop error) {
	ids := targetsOf(steps)
	for i, step := range steps {
		ids[i] = cmp.Or(step.Copy, ids[i])
	}
	var changes []*marking
	var changing, all []*store.Step
	for i, loaded := range s.load(ctx, ids, "", mail.DetailEnvelope) {
		step := &steps[i]
		all = append(all, step)
		var change *marking
		err := loaded.Err
		if err == nil {
			change, err = s.reversal(ctx, step, loaded.Value)
		}
		if err != nil {
			stop = cmp.Or(stop, result.noteStep(step, store.StepKept, err))
		} else if change != nil {
			changes, changing = append(changes, change), append(changing, step)
		}
	}
	s.apply(ctx, p, changes)
	for i, change := range changes {
		if change.err == nil {
			changing[i].State = store.StepUndone
		} else {
			stop = cmp.Or(stop, result.noteStep(changing[i], store.StepKept, change.err))
		}
	}
	return cmp.Or(s.store.Update(func(tx *store.Tx) error { return tx.SaveSteps(p.action, all...) }), stop)
}

// reversal gives the change that undoes a step, or none if it has set the step's state because none is needed.
func (s *Service) reversal(ctx context.Context, step *store.Step, it item) (*marking, error) {
	tree, err := it.box.folders(ctx, recent)
	if err != nil {
		return nil, err
	}
	if step.Before == nil && step.Copy == "" {
		if step.Copy, err = s.findCopy(ctx, it, step.After.Folder); err == nil && step.Copy != "" {
			it, err = s.loadOne(ctx, step.Copy, "", mail.DetailEnvelope)
		}
		if err != nil {
			return nil, err
		}
	}
	switch unchanged := step.Before != nil && holds(it, *step.Before); {
	case step.Before == nil && step.Copy == "" || unchanged && step.State == store.StepStarted:
		step.State = store.StepNeedless
		return nil, nil
	case unchanged:
		step.State = store.StepUndone
		return nil, nil
	case !holds(it, *step.After):
		return nil, changedSince("the message has been moved or marked")
	case step.Before == nil:
		away, err := tree.placeForCopies()
		return &marking{item: it, marks: store.Marks{Folder: away.ID}}, err
	case step.Before.Folder != "":
		origin, exists := tree.byID[step.Before.Folder]
		if !exists {
			return nil, changedSince("the folder that it came from has been renamed or removed")
		}
		err = checkDestination(tree, origin)
	}
	return &marking{item: it, marks: *step.Before}, cmp.Or(err, refuseScheduled(it))
}

// placeForCopies is Trash or, where that would take the original too, the archive, which only takes a label off.
func (t *folderTree) placeForCopies() (mail.Folder, error) {
	if archive, _ := t.withRole(mail.RoleArchive); archive.View {
		return archive, nil
	} else if t.labelled {
		return mail.Folder{}, mail.Errorf(mail.Unsupported, "skipped: a label can be taken off only where All Mail is shown in IMAP")
	}
	return t.find(string(mail.RoleTrash))
}

func changedSince(what string) error { return mail.Errorf(mail.Conflict, "skipped: %s since", what) }
