package mailbox

import (
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// UpdateArgs are the arguments of update_messages.
type UpdateArgs struct {
	Selection
	Read             *bool    `json:"read"`
	Flagged          *bool    `json:"flagged"`
	AddCategories    []string `json:"add_categories"`
	RemoveCategories []string `json:"remove_categories"`
}

// UpdateMessages sets read state, flags and categories.
func (s *Service) UpdateMessages(ctx context.Context, args UpdateArgs) (*FilingResult, error) {
	for i, category := range args.RemoveCategories {
		args.RemoveCategories[i] = strings.TrimSpace(category)
	}
	var changes []string
	if args.Read != nil {
		changes = append(changes, map[bool]string{true: "read", false: "unread"}[*args.Read])
	}
	if args.Flagged != nil {
		changes = append(changes, map[bool]string{true: "flagged", false: "not flagged"}[*args.Flagged])
	}
	for i, category := range slices.Concat(args.AddCategories, args.RemoveCategories) {
		if err := checkName("a category", category); err != nil {
			return nil, err
		}
		changes = append(changes, map[bool]string{true: "in", false: "not in"}[i < len(args.AddCategories)]+" the category "+category)
	}
	if len(changes) == 0 {
		return nil, mail.Errorf(mail.InvalidArgument, "there is nothing to change").WithHint("Give read, flagged, add_categories or remove_categories.")
	}
	return s.file(ctx, args.Selection, filing{
		args:    changes,
		summary: "marked %s as " + literal(strings.Join(changes, ", ")),
		marks:   args.marks,
	})
}

// marks holds only what differs, so that undo leaves alone what this action did not change.
func (args UpdateArgs) marks(it item) store.Marks {
	var marks store.Marks
	if !holds(it, store.Marks{Read: args.Read}) {
		marks.Read = args.Read
	}
	if !holds(it, store.Marks{Flagged: args.Flagged}) {
		marks.Flagged = args.Flagged
	}
	categories := []string{}
	for _, category := range slices.Concat(it.Categories, args.AddCategories) {
		if category = strings.TrimSpace(category); !hasCategory(categories, category) && !hasCategory(args.RemoveCategories, category) {
			categories = append(categories, category)
		}
	}
	if !sameCategories(categories, it.Categories) {
		marks.Categories = &categories
	}
	return marks
}

// longestName is Exchange's limit for the name of a folder or category.
const longestName = 255

func checkName(what, name string) error {
	if strings.TrimSpace(name) == "" || len([]rune(name)) > longestName {
		return mail.Errorf(mail.InvalidArgument, "the name of %s must have 1 to %d characters", what, longestName)
	}
	return compose.CheckLine(what, name)
}

// literal keeps text as it is in a format string.
func literal(text string) string { return strings.ReplaceAll(text, "%", "%%") }

// MoveArgs are the arguments of move_messages.
type MoveArgs struct {
	Selection
	Folder       string `json:"folder"`
	CreateFolder bool   `json:"create_folder"`
	Copy         bool   `json:"copy"`
}

// MoveMessages moves or copies messages to a folder of their own mailbox.
func (s *Service) MoveMessages(ctx context.Context, args MoveArgs) (*FilingResult, error) {
	if tidyPath(args.Folder) == "" {
		return nil, mail.Errorf(mail.InvalidArgument, "folder is missing").WithHint("Give a role such as archive, a path or a folder's name.")
	}
	verb := "moved"
	if args.Copy {
		verb = "copied"
	}
	return s.file(ctx, args.Selection, s.moving(args, verb+" %s to "+literal(field(args.Folder))))
}

// DeleteMessages moves messages to Trash.
func (s *Service) DeleteMessages(ctx context.Context, args Selection) (*FilingResult, error) {
	return s.file(ctx, args, s.moving(MoveArgs{Folder: string(mail.RoleTrash)}, "moved %s to Trash"))
}

func (s *Service) moving(args MoveArgs, summary string) filing {
	destinations := map[*box]mail.FolderID{}
	return filing{
		args: []any{strings.ToLower(tidyPath(args.Folder)), args.Copy}, summary: summary, copy: args.Copy,
		check: func(ctx context.Context, b *box) (bool, error) {
			tree, folder, err := b.folder(ctx, args.Folder, fresh)
			if mail.CodeOf(err) == mail.NotFound && tree != nil {
				if !args.CreateFolder {
					return false, mail.AsError(err).WithHint("%s move_messages with create_folder makes a new one.", tree.suggest(args.Folder))
				}
				place, err := s.placeFor(tree, args.Folder)
				return !args.Copy && tree.within(place.parent, mail.RoleTrash), err
			}
			if err == nil {
				err = checkDestination(tree, folder)
			}
			if err == nil && args.Copy && tree.labelled && (folder.View || tree.within(folder, mail.RoleTrash, mail.RoleJunk)) {
				err = mail.Errorf(mail.InvalidArgument, "this mailbox's folders are labels, so %q cannot hold a copy", folder.Path).WithHint("Move the mail there.")
			}
			destinations[b] = folder.ID
			return err == nil && !args.Copy && tree.within(folder, mail.RoleTrash), err
		},
		begin: func(ctx context.Context, p permit, b *box) (err error) {
			if destinations[b] == "" {
				destinations[b], err = s.createFolders(ctx, p, b, args.Folder)
			}
			return err
		},
		marks: func(it item) store.Marks { return store.Marks{Folder: destinations[it.box]} },
	}
}

func checkDestination(tree *folderTree, folder mail.Folder) error {
	switch {
	case tree.withheld[folder.ID]:
		return errWithheldFolder
	case folder.NoSelect:
		return mail.Errorf(mail.InvalidArgument, "%q holds only other folders", folder.Path).WithHint("list_folders shows them.")
	case onlyShows(folder):
		return mail.Errorf(mail.InvalidArgument, "%q only shows mail from other folders", folder.Path).WithHint("update_messages flags mail.")
	case folder.Role == mail.RoleOutbox:
		return mail.Errorf(mail.InvalidArgument, "mail cannot be put in the Outbox, from where Outlook might send it").WithHint("send_message sends mail.")
	}
	return nil
}

// onlyShows reports whether a folder is a view such as Starred, where a move would change a mark and no folder.
func onlyShows(folder mail.Folder) bool { return folder.View && folder.Role == "" }
