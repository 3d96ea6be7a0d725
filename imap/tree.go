package imap

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// tree is a mailbox's folders.
type tree struct {
	folders []mail.Folder
	// prefix begins the name of every personal folder. Paths leave it out.
	prefix string
	// delimiter separates the levels of a name. It is empty where folders cannot nest.
	delimiter string
	// virtual holds the folders that only show mail from others, such as Gmail's All Mail and Starred.
	virtual map[mail.FolderID]rank
	listed  time.Time
}

func (t *tree) withRole(role mail.Role) (mail.FolderID, bool) {
	i := slices.IndexFunc(t.folders, func(f mail.Folder) bool { return f.Role == role })
	if i < 0 {
		return "", false
	}
	return t.folders[i].ID, true
}

func (t *tree) has(id mail.FolderID) bool {
	return slices.ContainsFunc(t.folders, func(f mail.Folder) bool { return f.ID == id })
}

func (t *tree) inside(id, ancestor mail.FolderID) bool {
	return t.delimiter != "" && strings.HasPrefix(string(id), string(ancestor)+t.delimiter)
}

func newTree(prefix string, entries []*goimap.ListData) *tree {
	t := &tree{prefix: prefix, virtual: map[mail.FolderID]rank{}, listed: time.Now()}
	byID := map[mail.FolderID]*mail.Folder{}
	for _, e := range entries {
		if e.Delim != 0 {
			t.delimiter = cmp.Or(t.delimiter, string(e.Delim))
		}
		f := t.add(byID, e.Mailbox, e.Delim)
		f.NoSelect = !selectable(e)
		if e.Status != nil {
			f.Total, f.Unread = number(e.Status.NumMessages), number(e.Status.NumUnseen)
		}
		if hasFlag(e.Attrs, goimap.MailboxAttrAll) {
			t.virtual[f.ID] = rankAllMail
		} else if hasFlag(e.Attrs, goimap.MailboxAttrFlagged) || hasFlag(e.Attrs, goimap.MailboxAttrImportant) {
			t.virtual[f.ID] = rankSelection
		}
		_, f.View = t.virtual[f.ID]
	}
	assignRoles(entries, byID)
	// A parent's name begins its children's, so it sorts first.
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		t.folders = append(t.folders, *byID[id])
	}
	return t
}

// add gives the folder of a name, making up any ancestors that the server leaves out of its list.
func (t *tree) add(byID map[mail.FolderID]*mail.Folder, name string, delimiter rune) *mail.Folder {
	if f := byID[mail.FolderID(name)]; f != nil {
		return f
	}
	short := cmp.Or(strings.TrimPrefix(name, t.prefix), name)
	f := &mail.Folder{ID: mail.FolderID(name), Name: short, Path: short, NoSelect: true}
	if cut := strings.LastIndex(short, string(delimiter)); cut > 0 {
		parent := t.add(byID, name[:len(name)-len(short)+cut], delimiter)
		f.Name = short[cut+len(string(delimiter)):]
		f.Parent, f.Path = parent.ID, parent.Path+"/"+f.Name
	}
	byID[f.ID] = f
	return f
}
