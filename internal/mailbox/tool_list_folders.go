package mailbox

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

var folderLimits = pageLimits{usual: 200, most: 10_000}

// FoldersArgs are the arguments of list_folders.
type FoldersArgs struct {
	Account string `json:"account"`
	Under   string `json:"under"`
	Limit   int    `json:"limit"`
	Cursor  string `json:"cursor"`
}

// FoldersResult is the result of list_folders.
type FoldersResult struct {
	Folders   []Folder `json:"folders"`
	Total     int      `json:"total"`
	Truncated bool     `json:"truncated,omitempty"`
	Cursor    string   `json:"cursor,omitempty"`
	Notes
}

// Folder is a folder in a list.
type Folder struct {
	Path       string    `json:"path"`
	Role       mail.Role `json:"role,omitempty"`
	Unread     int       `json:"unread"`
	Total      int       `json:"total"`
	Selectable *bool     `json:"selectable,omitempty"`
}

type foldersCursor struct {
	Account string `json:"account"`
	Under   string `json:"under"`
	Offset  int    `json:"offset"`
}

// ListFolders lists folders, each after its parent.
func (s *Service) ListFolders(ctx context.Context, args FoldersArgs) (*FoldersResult, error) {
	result := &FoldersResult{Folders: []Folder{}}
	limit, err := folderLimits.read(args.Limit, &result.Notes)
	if err != nil {
		return nil, err
	}
	page := foldersCursor{Account: args.Account, Under: args.Under}
	if args.Cursor != "" {
		if page, err = getCursor[foldersCursor](s, "list_folders", args.Cursor); err != nil {
			return nil, err
		}
	}
	b, err := s.box(page.Account)
	if err != nil {
		return nil, err
	}
	folders, err := b.visibleFolders(ctx, page.Under)
	if err != nil {
		return nil, err
	}

	result.Total = len(folders)
	rest := folders[min(page.Offset, len(folders)):]
	for _, f := range rest[:min(limit, len(rest))] {
		result.Folders = append(result.Folders, describeFolder(f))
	}
	result.Folders = result.Folders[:fitting(result.Folders)]
	if s.policy.HasLabelRules() {
		result.warn("the counts are the server's, and include any mail that policy withholds by its label")
	}
	s.noteWithheld(&result.Notes)
	if len(result.Folders) < len(rest) {
		page.Offset += len(result.Folders)
		result.Truncated = true
		result.Cursor, err = putCursor(s, "list_folders", page)
	}
	return result, err
}

// visibleFolders gives, with fresh counts, the folders inside the one that under names or, for "", all.
func (b *box) visibleFolders(ctx context.Context, under string) ([]mail.Folder, error) {
	if under == "" {
		tree, err := b.folders(ctx, fresh)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(slices.Clone(tree.list), func(f mail.Folder) bool { return tree.withheld[f.ID] }), nil
	}
	tree, top, err := b.folder(ctx, under, fresh)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tree.subtree(top), func(f mail.Folder) bool { return tree.withheld[f.ID] || f.ID == top.ID }), nil
}

func describeFolder(f mail.Folder) Folder {
	described := Folder{Path: render.Line(f.Path), Role: f.Role, Unread: f.Unread, Total: f.Total}
	if f.NoSelect {
		described.Selectable = new(false)
	}
	return described
}
