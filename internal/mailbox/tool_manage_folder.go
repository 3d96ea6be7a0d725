package mailbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

// deepestPath bounds the levels of a new folder's path.
const deepestPath = 20

// FolderOperations lists the operations of manage_folder.
var FolderOperations = []string{"create", "rename", "delete"}

// ManageFolderArgs are the arguments of manage_folder.
type ManageFolderArgs struct {
	Account   string `json:"account"`
	Operation string `json:"operation"`
	Path      string `json:"path"`
	NewPath   string `json:"new_path"`
}

// ManageFolderResult is the result of manage_folder.
type ManageFolderResult struct {
	// Action is empty if the folder was already as it was asked to be.
	Action string `json:"action,omitempty"`
	Path   string `json:"path"`
	Notes
}

// ManageFolder creates a folder, renames or moves one, or moves one to Trash.
func (s *Service) ManageFolder(ctx context.Context, args ManageFolderArgs) (*ManageFolderResult, error) {
	b, err := s.box(args.Account)
	if err != nil {
		return nil, err
	}
	if err := s.mayWrite(ctx, policy.ModeDraft, b); err != nil {
		return nil, err
	}
	if (args.Operation == "rename") != (tidyPath(args.NewPath) != "") {
		return nil, mail.Errorf(mail.InvalidArgument, "new_path goes with rename, and only with that")
	}
	result := &ManageFolderResult{}
	var change func(permit) (mail.FolderID, error)
	if args.Operation == "create" {
		change, err = s.planCreation(ctx, b, args.Path, result)
	} else {
		change, err = s.planRelocation(ctx, b, args, result)
	}
	if err != nil || change == nil {
		return result, err
	}

	in := intent{action: store.NewID(store.ActionID), boxes: []*box{b}, needs: policy.ModeDraft}
	return result, s.write(ctx, in, func(p permit) (store.Status, error) {
		summary := strings.TrimSuffix(fmt.Sprintf("%sd the folder %s to %s", args.Operation, field(args.Path), field(args.NewPath)), " to ")
		action := s.newAction(ctx, in, store.Failed, summary)
		if err := s.store.Update(func(tx *store.Tx) error { return tx.AddAction(action) }); err != nil {
			return store.Failed, err
		}
		id, err := change(p)
		if err != nil {
			return store.Failed, err
		}
		action.Status, result.Action = store.Done, action.ID
		if tree, err := b.folders(ctx, known); err == nil {
			result.Path = render.Line(tree.byID[id].Path)
		}
		return store.Done, s.store.Update(func(tx *store.Tx) error { return tx.SaveAction(action) })
	})
}

// planCreation gives no change if the folder is there, so that a retry succeeds.
func (s *Service) planCreation(ctx context.Context, b *box, path string, result *ManageFolderResult) (func(permit) (mail.FolderID, error), error) {
	tree, err := b.folders(ctx, fresh)
	if err != nil {
		return nil, err
	}
	place, err := s.placeFor(tree, path)
	if err != nil {
		return nil, err
	}
	if len(place.missing) == 0 {
		result.Path = render.Line(place.parent.Path)
		result.warn("the folder exists already")
		return nil, nil
	}
	return func(p permit) (mail.FolderID, error) { return s.createFolders(ctx, p, b, path) }, nil
}

func (s *Service) planRelocation(ctx context.Context, b *box, args ManageFolderArgs, result *ManageFolderResult) (func(permit) (mail.FolderID, error), error) {
	tree, folder, err := b.folder(ctx, args.Path, fresh)
	if err != nil {
		return nil, err
	}
	if args.Operation == "delete" {
		if tree.within(folder, mail.RoleTrash) && folder.Role == "" {
			return nil, mail.Errorf(mail.InvalidArgument, "%q is in Trash already, and nothing is deleted for good", folder.Path)
		}
		to, err := tree.placeInTrash(folder)
		if err == nil {
			err = s.checkMovable(ctx, b, tree, folder, to)
		}
		return func(p permit) (mail.FolderID, error) { return s.moveFolderAsStep(ctx, p, b, folder, to) }, err
	}

	// A new name alone leaves the folder where it is.
	path, start := tidyPath(args.NewPath), mail.Folder{}
	if !strings.Contains(args.NewPath, "/") {
		start = tree.byID[folder.Parent]
	}
	place, err := s.placeBelow(tree, start, path)
	if err != nil {
		return nil, err
	}
	switch {
	case len(place.missing) == 0 && place.parent.ID == folder.ID:
		place.parent, place.missing = tree.byID[folder.Parent], []string{strings.TrimSpace(path[strings.LastIndexByte(path, '/')+1:])}
		if place.missing[0] == folder.Name {
			result.Path = render.Line(folder.Path)
			result.warn("the folder has that name already")
			return nil, nil
		}
	case len(place.missing) == 0:
		return nil, mail.Errorf(mail.Conflict, "there is a folder %q already", place.parent.Path).WithHint("Choose another name, or move the mail there with move_messages.")
	case len(place.missing) > 1:
		return nil, mail.Errorf(mail.NotFound, "new_path leads through %q, which does not exist", place.missing[0]).WithHint("Create it first.")
	}
	to := mail.FolderChange{ID: folder.ID, Parent: place.parent.ID, Name: place.missing[0]}
	return func(p permit) (mail.FolderID, error) { return s.moveFolderAsStep(ctx, p, b, folder, to) }, s.checkMovable(ctx, b, tree, folder, to)
}

// folderPlace is a path split into the deepest folder that exists, if any, and the names below it that do not.
type folderPlace struct {
	parent  mail.Folder
	missing []string
}

func (s *Service) placeFor(tree *folderTree, path string) (folderPlace, error) {
	return s.placeBelow(tree, mail.Folder{}, path)
}

func (s *Service) placeBelow(tree *folderTree, start mail.Folder, path string) (folderPlace, error) {
	place := folderPlace{parent: start}
	names := strings.Split(tidyPath(path), "/")
	if len(names) > deepestPath {
		return place, mail.Errorf(mail.TooLarge, "the path has more than %d levels", deepestPath)
	}
	for i, name := range names {
		name = strings.TrimSpace(name)
		if err := checkName("a folder", name); err != nil {
			return place, err
		}
		child, exists := tree.child(place.parent.ID, name)
		if !exists && i == 0 && start.ID == "" {
			child, exists = tree.withRole(mail.Role(strings.ToLower(name)))
		}
		if exists && place.missing == nil {
			place.parent = child
			continue
		}
		place.missing = append(place.missing, name)
		if s.policy.WithholdsFolder(mail.Folder{Name: name, Path: tidyPath(place.parent.Path + "/" + strings.Join(place.missing, "/"))}) {
			return place, errWithheldFolder
		}
	}
	if tree.withheld[place.parent.ID] {
		return place, errWithheldFolder
	}
	return place, nil
}

func (t *folderTree) child(parent mail.FolderID, name string) (mail.Folder, bool) {
	if i := slices.IndexFunc(t.list, func(f mail.Folder) bool { return f.Parent == parent && sameName(f.Name, name) }); i >= 0 {
		return t.list[i], true
	}
	return mail.Folder{}, false
}

// placeInTrash numbers a name that Trash has already, as Outlook does.
func (t *folderTree) placeInTrash(folder mail.Folder) (mail.FolderChange, error) {
	trash, err := t.find(string(mail.RoleTrash))
	name := folder.Name
	for n := 2; ; n++ {
		if _, taken := t.child(trash.ID, name); !taken {
			return mail.FolderChange{ID: folder.ID, Parent: trash.ID, Name: name}, err
		}
		name = fmt.Sprintf("%s (%d)", folder.Name, n)
	}
}
