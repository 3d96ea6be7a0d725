package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

var errFolderChanged = changedSince("the folder has been renamed, moved or removed")

// undoFolderSteps undoes the last first, and so the deepest new folder. It gives the reason, if any, that it stopped early.
func (s *Service) undoFolderSteps(ctx context.Context, p permit, result *FilingResult) error {
	steps, err := store.Get(s.store, (*store.Tx).FolderSteps, p.action)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := s.undoFolderStep(ctx, p, &step); err != nil {
			if stop := result.noteStep(&step, store.StepKept, err); stop != nil {
				return stop
			}
		}
		if err := s.store.Update(func(tx *store.Tx) error { return tx.SaveSteps(p.action, step) }); err != nil {
			return err
		}
	}
	return nil
}

// undoFolderStep puts a folder back, or moves a new one to Trash if it is empty, and sets the step's state.
func (s *Service) undoFolderStep(ctx context.Context, p permit, step *store.Step) error {
	b, err := s.storedBox(step.Mailbox)
	if err != nil {
		return err
	}
	tree, err := b.folders(ctx, fresh)
	if err != nil {
		return err
	}
	folder, inEffect, err := tree.changedBy(*step)
	if err != nil {
		return err
	}
	if !inEffect || step.Before == nil && tree.within(folder, mail.RoleTrash) {
		markUndone(step)
		return nil
	}
	to, err := tree.wayBack(folder, step.Before)
	if err != nil {
		return err
	}
	if err := s.checkMovable(ctx, b, tree, folder, to); err != nil {
		return err
	}
	if _, err := s.moveFolder(ctx, p, b, folder, to); err != nil {
		return err
	}
	step.State = store.StepUndone
	return nil
}

// changedBy gives the folder that a step has changed, unless the change was never made or has been taken back.
func (t *folderTree) changedBy(step store.Step) (_ mail.Folder, inEffect bool, _ error) {
	if step.State == store.StepStarted {
		return t.changedByUnanswered(step)
	}
	// On IMAP the id from before is a name, which another folder may have taken.
	switch folder := t.byID[step.After.Folder]; {
	case isAt(folder, *step.After):
		return folder, true, nil
	case step.Before != nil && isAt(folder, *step.Before):
		return folder, false, nil
	}
	return mail.Folder{}, false, errFolderChanged
}

// changedByUnanswered also goes by place, since the lost answer had the id of the new folder or, on IMAP, of the renamed one.
func (t *folderTree) changedByUnanswered(step store.Step) (_ mail.Folder, inEffect bool, _ error) {
	arrived, taken := t.child(step.After.Parent, step.After.Name)
	if step.Before == nil {
		return arrived, taken, nil
	}
	switch folder, exists := t.byID[step.Before.Folder]; {
	case !exists && taken:
		return arrived, true, nil
	case taken && arrived.ID != folder.ID: // Either could be the one.
	case isAt(folder, *step.Before):
		return folder, false, nil
	case isOnTheWay(folder, *step.Before, *step.After):
		return folder, true, nil
	}
	return mail.Folder{}, false, errFolderChanged
}

func isAt(folder mail.Folder, place store.Marks) bool {
	return folder.Parent == place.Parent && folder.Name == place.Name
}

// isOnTheWay allows for Exchange, which renames and moves in two requests, of which only one may have arrived.
func isOnTheWay(folder mail.Folder, from, to store.Marks) bool {
	return (folder.Parent == from.Parent || folder.Parent == to.Parent) && (folder.Name == from.Name || folder.Name == to.Name)
}

// wayBack leads to where a folder was before or, if it is new, to Trash.
func (t *folderTree) wayBack(folder mail.Folder, before *store.Marks) (mail.FolderChange, error) {
	if before == nil {
		if folder.Total > 0 || len(t.subtree(folder)) > 1 {
			return mail.FolderChange{}, changedSince("the new folder is not empty")
		}
		return t.placeInTrash(folder)
	}
	if _, exists := t.byID[before.Parent]; !exists && before.Parent != "" {
		return mail.FolderChange{}, changedSince("the folder that held it is gone")
	}
	return mail.FolderChange{ID: folder.ID, Parent: before.Parent, Name: before.Name}, nil
}
