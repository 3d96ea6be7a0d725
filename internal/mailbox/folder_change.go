package mailbox

import (
	"cmp"
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// createFolders makes what is missing of a path, each folder as a step that can be undone, and gives the last.
func (s *Service) createFolders(ctx context.Context, p permit, b *box, path string) (mail.FolderID, error) {
	tree, err := b.folders(ctx, known)
	if err != nil {
		return "", err
	}
	place, err := s.placeFor(tree, path)
	if err != nil {
		return "", err
	}
	id := place.parent.ID
	for _, name := range place.missing {
		change := mail.FolderChange{Parent: id, Name: name}
		if id, err = s.changeFolder(ctx, p, b, change); err != nil {
			return "", err
		}
		if err := s.addFolderStep(p, b, nil, id, change); err != nil {
			return "", err
		}
	}
	return id, nil
}

func (s *Service) moveFolderAsStep(ctx context.Context, p permit, b *box, folder mail.Folder, to mail.FolderChange) (mail.FolderID, error) {
	id, err := s.moveFolder(ctx, p, b, folder, to)
	if err != nil {
		return "", err
	}
	return id, s.addFolderStep(p, b, &store.Marks{Folder: folder.ID, Parent: folder.Parent, Name: folder.Name}, id, to)
}

func (s *Service) addFolderStep(p permit, b *box, before *store.Marks, id mail.FolderID, after mail.FolderChange) error {
	return s.store.Durably(func(tx *store.Tx) error {
		_, err := tx.AddStep(p.action, store.Step{
			State: store.StepDone, Mailbox: b.address, Before: before, After: &store.Marks{Folder: id, Parent: after.Parent, Name: after.Name},
		})
		return err
	})
}

// checkMovable refuses to move a folder that Outlook needs, or one that would take withheld mail with it.
func (s *Service) checkMovable(ctx context.Context, b *box, tree *folderTree, folder mail.Folder, to mail.FolderChange) error {
	parent := tree.byID[to.Parent]
	if tree.below(parent, folder) {
		return mail.Errorf(mail.InvalidArgument, "%q cannot be put inside itself", folder.Path)
	}
	if tree.withheld[parent.ID] || s.policy.WithholdsFolder(mail.Folder{Name: to.Name, Path: tidyPath(parent.Path + "/" + to.Name)}) {
		return errWithheldFolder
	}
	var inside []mail.Folder
	for _, f := range tree.list {
		switch {
		case !tree.below(f, folder):
		case f.Role != "":
			return mail.Errorf(mail.InvalidArgument, "%q is the mailbox's %s folder, and cannot be renamed, moved or deleted", f.Path, f.Role)
		case f.View:
			return mail.Errorf(mail.InvalidArgument, "%q is the server's own, and cannot be renamed, moved or deleted", f.Path)
		case tree.withheld[f.ID]:
			return errWithheldFolder
		case !f.NoSelect:
			inside = append(inside, f)
		}
	}
	if !s.policy.HasLabelRules() || to.Parent == folder.Parent || len(inside) == 0 {
		return nil
	}
	backend, err := b.reader(ctx)
	if err != nil {
		return err
	}
	for m, err := range backend.Search(ctx, mail.Query{Folders: inside, Detail: mail.DetailHeaders}) {
		if err != nil {
			return err
		}
		if tree.below(tree.byID[m.Folder], folder) && s.policy.WithholdsLabel(m.Header) {
			return mail.Errorf(mail.PolicyDenied, "the folder holds mail that is withheld by the policy's deny_labels").WithHint(withheldHint)
		}
	}
	return nil
}

// moveFolder counts each message of a folder that enters Trash as deleted.
func (s *Service) moveFolder(ctx context.Context, p permit, b *box, folder mail.Folder, to mail.FolderChange) (mail.FolderID, error) {
	tree, err := b.folders(ctx, known)
	if err != nil {
		return "", err
	}
	messages := 0
	if tree.within(tree.byID[to.Parent], mail.RoleTrash) && !tree.within(folder, mail.RoleTrash) {
		for _, f := range tree.list {
			if tree.below(f, folder) {
				messages += f.Total
			}
		}
	}
	if _, overLimit, err := s.spendDeletes(p.action, messages, false); err != nil {
		return "", err
	} else if overLimit != nil {
		return "", overLimit
	}
	id, err := s.changeFolder(ctx, p, b, to)
	if err != nil && messages > 0 && !passing(err) {
		_ = s.store.Update(func(tx *store.Tx) error { return tx.Refund(store.DeleteCounter, p.action, messages) })
	}
	if err != nil || id == folder.ID {
		return id, err
	}
	return id, s.followRename(ctx, p, b, tree, folder, id)
}

// followRename keeps short ids and undo working where a rename has given a folder, and those in it, new ids.
func (s *Service) followRename(ctx context.Context, p permit, b *box, before *folderTree, folder mail.Folder, id mail.FolderID) error {
	backend, err := p.backend(ctx, b)
	renamer, ok := backend.(mail.RefRenamer)
	if !ok {
		return err
	}
	renamed := map[mail.FolderID]mail.FolderID{folder.ID: id}
	// Without the new list, mail in subfolders is found again as after a rename in Outlook.
	if after, err := b.folders(ctx, known); err == nil {
		for _, f := range before.list {
			if parent := renamed[f.Parent]; parent != "" {
				if child, ok := after.child(parent, f.Name); ok {
					renamed[f.ID] = child.ID
				}
			}
		}
	}
	return s.store.Update(func(tx *store.Tx) error {
		refs, err := tx.Refs(b.address)
		for _, ref := range refs {
			err = cmp.Or(err, tx.Moved(b.address, ref, renamer.RenamedRef(ref, renamed)))
		}
		for from, to := range renamed {
			err = cmp.Or(err, tx.FolderRenamed(b.address, from, to))
		}
		return err
	})
}

func (s *Service) changeFolder(ctx context.Context, p permit, b *box, change mail.FolderChange) (mail.FolderID, error) {
	backend, err := p.backend(ctx, b)
	if err != nil {
		return "", err
	}
	defer b.forgetFolders()
	return backend.ChangeFolder(ctx, change)
}

// undoFolderStep puts a folder back, or moves a new one to Trash if it is empty.
func (s *Service) undoFolderStep(ctx context.Context, p permit, step store.Step) error {
	b, err := s.storedBox(step.Mailbox)
	if err != nil {
		return err
	}
	tree, err := b.folders(ctx, fresh)
	if err != nil {
		return err
	}
	folder, exists := tree.byID[step.After.Folder]
	if !exists || folder.Parent != step.After.Parent || folder.Name != step.After.Name {
		return changedSince("the folder has been renamed, moved or removed")
	}

	var to mail.FolderChange
	if step.Before != nil {
		to = mail.FolderChange{ID: folder.ID, Parent: step.Before.Parent, Name: step.Before.Name}
		if _, exists := tree.byID[to.Parent]; !exists && to.Parent != "" {
			return changedSince("the folder that held it is gone")
		}
	} else {
		if tree.within(folder, mail.RoleTrash) {
			return nil
		}
		for _, f := range tree.list {
			if f.Parent == folder.ID || f.ID == folder.ID && f.Total > 0 {
				return changedSince("the new folder is not empty")
			}
		}
		if to, err = tree.placeInTrash(folder); err != nil {
			return err
		}
	}
	if err := s.checkMovable(ctx, b, tree, folder, to); err != nil {
		return err
	}
	_, err = s.moveFolder(ctx, p, b, folder, to)
	return err
}
