package mailstore

import (
	"cmp"
	"slices"
	"strings"
)

// Role is what a folder is for. Most folders have none.
type Role string

// The roles. Only Exchange mailboxes have Outbox and Recoverable.
const (
	Root        Role = "root" // the parent of the top-level folders
	Inbox       Role = "inbox"
	Drafts      Role = "drafts"
	Sent        Role = "sent"
	Trash       Role = "trash"
	Junk        Role = "junk"
	Archive     Role = "archive"
	Outbox      Role = "outbox"
	Recoverable Role = "recoverable" // outside the tree; where a soft delete puts mail
)

// WellKnownRoles gives the roles by Exchange's well-known folder names, which Graph and EWS share.
func WellKnownRoles() map[string]Role {
	return map[string]Role{
		"msgfolderroot": Root, "inbox": Inbox, "drafts": Drafts, "sentitems": Sent, "deleteditems": Trash, "junkemail": Junk,
		"archive": Archive, "outbox": Outbox, "recoverableitemsdeletions": Recoverable,
	}
}

// FolderID is unique in the store, and holds through renames and moves. Zero is no folder.
type FolderID uint64

// Folder is a snapshot of a folder.
type Folder struct {
	ID, Parent FolderID
	Name       string
	// Path has / between names. It is empty for Root.
	Path                    string
	Role                    Role
	Hidden                  bool
	Total, Unread, Children int
	UIDValidity, UIDNext    uint32
}

type folder struct {
	Folder
	byDate, byUID index
	removed       []Removal
}

func (b *Mailbox) addStandardFolders() {
	root := b.addFolder(0, "Top of Information Store", Root).ID
	roles := []Role{Inbox, Drafts, Sent, Trash, Junk, Archive, Outbox}
	names := []string{"Inbox", "Drafts", "Sent Items", "Deleted Items", "Junk Email", "Archive", "Outbox"}
	if b.Protocol == IMAP {
		names = []string{"INBOX", "Drafts", "Sent", "Trash", "Junk", "Archive"}
	}
	for i, name := range names {
		b.addFolder(root, name, roles[i])
		b.folder(root).Children++
	}
	if b.Protocol != IMAP {
		b.addFolder(0, "Deletions", Recoverable)
	}
}

func (b *Mailbox) addFolder(parent FolderID, name string, role Role) *folder {
	id := b.touch()
	f := &folder{
		Folder: Folder{ID: FolderID(id), Parent: parent, Name: name, Role: role, UIDValidity: uint32(id), UIDNext: 1},
		byDate: index{compare: byDate}, byUID: index{compare: byUID},
	}
	b.folders = append(b.folders, f)
	return f
}

// folder relies on the list being in order of id.
func (b *Mailbox) folder(id FolderID) *folder {
	if i, ok := slices.BinarySearchFunc(b.folders, id, func(f *folder, id FolderID) int { return cmp.Compare(f.ID, id) }); ok {
		return b.folders[i]
	}
	return nil
}

func (b *Mailbox) withRole(role Role) FolderID {
	for _, f := range b.folders {
		if f.Role == role {
			return f.ID
		}
	}
	return 0
}

func (b *Mailbox) describe(f *folder) Folder {
	d := f.Folder
	d.Total = len(f.byUID.items)
	for at := f; at.Parent != 0; at = b.folder(at.Parent) {
		d.Path = strings.TrimSuffix(at.Name+"/"+d.Path, "/")
	}
	return d
}

// Folders lists the tree below Root, in order of creation. Root and Recoverable are not in it.
func (b *Mailbox) Folders() []Folder {
	defer b.store.lock()()
	var list []Folder
	for _, f := range b.folders {
		if f.Parent != 0 {
			list = append(list, b.describe(f))
		}
	}
	return list
}

// Folder finds a folder by its id.
func (b *Mailbox) Folder(id FolderID) (Folder, bool) {
	defer b.store.lock()()
	if f := b.folder(id); f != nil {
		return b.describe(f), true
	}
	return Folder{}, false
}

// WithRole gives the folder that has the role, or zero.
func (b *Mailbox) WithRole(role Role) FolderID {
	defer b.store.lock()()
	return b.withRole(role)
}

// FindFolder finds a folder by its role or its path, in any letter case.
func (b *Mailbox) FindFolder(roleOrPath string) (Folder, bool) {
	if id := b.WithRole(Role(strings.ToLower(roleOrPath))); id != 0 && roleOrPath != "" {
		return b.Folder(id)
	}
	for _, f := range b.Folders() {
		if strings.EqualFold(f.Path, roleOrPath) {
			return f, true
		}
	}
	return Folder{}, false
}

// MakePath finds a folder as FindFolder does, and creates whatever is missing.
func (b *Mailbox) MakePath(roleOrPath string) Folder {
	if f, ok := b.FindFolder(roleOrPath); ok {
		return f
	}
	parent, name := b.WithRole(Root), roleOrPath
	if i := strings.LastIndex(roleOrPath, "/"); i >= 0 {
		parent, name = b.MakePath(roleOrPath[:i]).ID, roleOrPath[i+1:]
	}
	f, _ := b.CreateFolder(parent, name)
	return f
}

// CreateFolder adds a folder. With ErrExists it gives the one that has the name, in any letter case.
func (b *Mailbox) CreateFolder(parent FolderID, name string) (Folder, error) {
	defer b.store.lock()()
	above := b.folder(parent)
	if above == nil {
		return Folder{}, ErrNotFound
	}
	if twin := b.child(parent, name); twin != nil {
		return b.describe(twin), ErrExists
	}
	above.Children++
	return b.describe(b.addFolder(parent, name, "")), nil
}

func (b *Mailbox) child(parent FolderID, name string) *folder {
	for _, f := range b.folders {
		if f.Parent == parent && strings.EqualFold(f.Name, name) {
			return f
		}
	}
	return nil
}

// MoveFolder gives a folder a new parent, a new name, or both. One with a role is protected.
func (b *Mailbox) MoveFolder(id, parent FolderID, name string) (Folder, error) {
	defer b.store.lock()()
	f, above := b.folder(id), b.folder(parent)
	if f == nil || above == nil {
		return Folder{}, ErrNotFound
	}
	if f.Role != "" || b.within(above, id) {
		return Folder{}, ErrProtectedFolder
	}
	if twin := b.child(parent, name); twin != nil && twin != f {
		return Folder{}, ErrExists
	}
	b.folder(f.Parent).Children--
	above.Children++
	f.Parent, f.Name = parent, name
	b.touch()
	return b.describe(f), nil
}

func (b *Mailbox) within(f *folder, ancestor FolderID) bool {
	for ; f != nil; f = b.folder(f.Parent) {
		if f.ID == ancestor {
			return true
		}
	}
	return false
}

// DeleteFolder destroys a folder with its subfolders and their mail. One with a role is protected.
func (b *Mailbox) DeleteFolder(id FolderID) error {
	defer b.store.lock()()
	top := b.folder(id)
	if top == nil {
		return ErrNotFound
	}
	if top.Role != "" {
		return ErrProtectedFolder
	}
	var kept []*folder
	for _, f := range b.folders {
		if !b.within(f, id) {
			kept = append(kept, f)
			continue
		}
		for _, m := range slices.Backward(f.byDate.snapshot()) {
			b.take(m)
		}
	}
	b.folder(top.Parent).Children--
	b.folders = kept
	b.touch()
	return nil
}

// AdjustFolder sets what no client can: a folder's Name, Role, Hidden and UIDValidity.
func (b *Mailbox) AdjustFolder(id FolderID, adjust func(*Folder)) error {
	defer b.store.lock()()
	f := b.folder(id)
	if f == nil {
		return ErrNotFound
	}
	d := b.describe(f)
	adjust(&d)
	f.Name, f.Role, f.Hidden, f.UIDValidity = d.Name, d.Role, d.Hidden, d.UIDValidity
	b.touch()
	return nil
}
