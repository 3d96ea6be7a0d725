package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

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
	limit, err := pageSize(args.Limit, 200, 10_000, &result.Notes)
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
	var tree *folderTree
	var top mail.Folder
	if page.Under == "" {
		tree, err = b.folders(ctx, fresh)
	} else {
		tree, top, err = b.folder(ctx, page.Under, fresh)
	}
	if err != nil {
		return nil, err
	}

	for _, f := range tree.list {
		if tree.withheld[f.ID] || top.ID != "" && (f.ID == top.ID || !tree.below(f, top)) {
			continue
		}
		if result.Total++; result.Total <= page.Offset || len(result.Folders) == limit {
			continue
		}
		listed := Folder{Path: render.Line(f.Path), Role: f.Role, Unread: f.Unread, Total: f.Total}
		if f.NoSelect {
			listed.Selectable = new(false)
		}
		result.Folders = append(result.Folders, listed)
	}
	result.Folders = result.Folders[:fitting(result.Folders)]
	if s.policy.HasLabelRules() {
		result.warn("the counts are the server's, and include any mail that policy withholds by its label")
	}
	s.noteWithheld(&result.Notes)
	if page.Offset += len(result.Folders); page.Offset < result.Total {
		result.Truncated = true
		result.Cursor, err = putCursor(s, "list_folders", page)
	}
	return result, err
}
