package mailbox

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

// How old a list of folders may be.
const (
	fresh = 0
	// recent is for work that a folder made or renamed in Outlook would make wrong.
	recent = 30 * time.Second
	// known is for work that would notice, and look again.
	known = 10 * time.Minute
)

// folderTree is a mailbox's folders at one moment.
type folderTree struct {
	list     []mail.Folder
	byID     map[mail.FolderID]mail.Folder
	withheld map[mail.FolderID]bool
	// labelled is whether the folders are labels. See [mail.Folder.View].
	labelled bool
	fetched  time.Time
}

// folders gives the mailbox's folders, from the server if those in memory are older than maxAge.
func (b *box) folders(ctx context.Context, maxAge time.Duration) (*folderTree, error) {
	backend, err := b.reader(ctx)
	if err != nil {
		return nil, err
	}
	s := b.service
	if s.policy.HasFolderRules() {
		maxAge = min(maxAge, recent)
	}
	b.mu.Lock()
	tree := b.tree
	b.mu.Unlock()
	if tree != nil && maxAge != fresh && s.clock().Sub(tree.fetched) < maxAge {
		return tree, nil
	}

	tree = &folderTree{byID: map[mail.FolderID]mail.Folder{}, withheld: map[mail.FolderID]bool{}, fetched: s.clock()}
	if tree.list, err = backend.Folders(ctx); b.shared() && mail.CodeOf(err) == mail.PermissionDenied {
		refusal := mail.AsError(err)
		refusal.Message = b.owner.address + " cannot open the shared mailbox " + b.address + ": " + refusal.Message
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	for _, f := range tree.list {
		tree.byID[f.ID], tree.labelled = f, tree.labelled || f.View
		tree.withheld[f.ID] = tree.withheld[f.Parent] || s.policy.WithholdsFolder(f)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tree = tree
	return tree, nil
}

func (b *box) forgetFolders() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tree = nil
}

func (b *box) foldersWith(ctx context.Context, roles ...mail.Role) ([]mail.Folder, error) {
	tree, err := b.folders(ctx, known)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(tree.list), func(f mail.Folder) bool { return !slices.Contains(roles, f.Role) }), nil
}

// folder finds what a folder argument names, looking again before it says that there is none.
func (b *box) folder(ctx context.Context, name string, maxAge time.Duration) (*folderTree, mail.Folder, error) {
	tree, err := b.folders(ctx, maxAge)
	if err != nil {
		return nil, mail.Folder{}, err
	}
	f, err := tree.find(name)
	if err != nil && maxAge != fresh {
		return b.folder(ctx, name, fresh)
	}
	if err == nil && tree.withheld[f.ID] {
		err = errWithheldFolder
	}
	return tree, f, err
}

// find takes a role, a path whose first part may be a role, or a name that one folder outside Trash has.
func (t *folderTree) find(name string) (mail.Folder, error) {
	name = tidyPath(name)
	path := t.expandRole(name)
	for _, matches := range []func(mail.Folder) bool{
		func(f mail.Folder) bool { return f.Role != "" && sameName(string(f.Role), name) },
		func(f mail.Folder) bool { return f.Path == name },
		func(f mail.Folder) bool { return sameName(f.Path, name) },
		func(f mail.Folder) bool { return sameName(f.Path, path) },
		func(f mail.Folder) bool { return sameName(render.Line(f.Path), name) }, // As results show it.
		func(f mail.Folder) bool { return sameName(f.Name, name) && !t.within(f, mail.RoleTrash) },
		func(f mail.Folder) bool { return sameName(f.Path, t.expandRole(strings.Join(levels(name), "/"))) },
	} {
		var paths []string
		var found mail.Folder
		for _, f := range t.list {
			if matches(f) && (found.ID == "" || !t.withheld[f.ID]) {
				if t.withheld[found.ID] {
					paths = nil
				}
				found, paths = f, append(paths, render.Line(f.Path))
			}
		}
		if len(paths) == 1 {
			return found, nil
		}
		if len(paths) > 1 {
			return mail.Folder{}, mail.Errorf(mail.Ambiguous, "%d folders are called %q", len(paths), clip(name, 200)).
				WithHint("Give one path: %s.", clip(strings.Join(paths, ", "), 1000))
		}
	}
	return mail.Folder{}, mail.Errorf(mail.NotFound, "there is no folder %q", clip(name, 200)).WithHint("%s", t.suggest(name))
}

// levels splits a path as people also write it: with spaces around the slashes, or with Outlook's backslashes.
func levels(path string) []string {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

// suggest names the folders that a mistaken path may have meant: those that hold the start of its last name.
func (t *folderTree) suggest(path string) string {
	const mostSuggested, startLength = 8, 4
	var similar []string
	if names := levels(path); len(names) > 0 {
		last := []rune(strings.ToLower(names[len(names)-1]))
		start := string(last[:min(len(last), startLength)])
		for _, f := range t.searchable(mail.RoleTrash) {
			if len(similar) < mostSuggested && strings.Contains(strings.ToLower(f.Name), start) {
				similar = append(similar, field(f.Path))
			}
		}
	}
	if len(similar) > 0 {
		return "Similar: " + strings.Join(similar, ", ") + ". list_folders shows them all."
	}
	return "The roles are inbox, sent, drafts, trash, junk and archive. list_folders shows the other folders."
}

// expandRole turns "inbox/Projects" into the path that it has in the person's language.
func (t *folderTree) expandRole(path string) string {
	top, rest, nested := strings.Cut(path, "/")
	if f, ok := t.withRole(mail.Role(strings.ToLower(top))); ok && nested {
		return f.Path + "/" + rest
	}
	return path
}

func (t *folderTree) withRole(role mail.Role) (mail.Folder, bool) {
	if i := slices.IndexFunc(t.list, func(f mail.Folder) bool { return f.Role == role }); i >= 0 && role != "" {
		return t.list[i], true
	}
	return mail.Folder{}, false
}

// within reports whether f, or a folder above it, has one of the roles.
func (t *folderTree) within(f mail.Folder, roles ...mail.Role) bool {
	return t.climb(f, func(above mail.Folder) bool { return slices.Contains(roles, above.Role) })
}

// below reports whether f is top, or inside it.
func (t *folderTree) below(f, top mail.Folder) bool {
	return t.climb(f, func(above mail.Folder) bool { return above.ID == top.ID })
}

func (t *folderTree) climb(f mail.Folder, found func(mail.Folder) bool) bool {
	// The count ends a loop of parents, which only a broken server could give.
	for range len(t.list) {
		if f.ID == "" || found(f) {
			return f.ID != ""
		}
		f = t.byID[f.Parent]
	}
	return false
}

// searchable gives the folders that hold mail, are not withheld, and are not within one of the roles.
func (t *folderTree) searchable(except ...mail.Role) []mail.Folder {
	return slices.DeleteFunc(slices.Clone(t.list), func(f mail.Folder) bool { return f.NoSelect || t.withheld[f.ID] || t.within(f, except...) })
}

func tidyPath(path string) string { return strings.Trim(strings.TrimSpace(path), "/") }

// sameName forgives letter case, and the two ways that Unicode has of writing ü.
func sameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }
