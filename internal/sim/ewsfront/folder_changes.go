package ewsfront

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (c *call) createFolder() (*node, error) {
	return c.forEach(c.op.child("Folders").all(), func(n *node) ([]*node, error) {
		parent, err := c.folder(c.op.child("ParentFolderId").first())
		if err != nil {
			return nil, err
		}
		if err := checkName(parent.box, parent.ID, n.value("DisplayName")); err != nil {
			return nil, err
		}
		created, err := parent.box.CreateFolder(parent.ID, n.value("DisplayName"))
		if err != nil {
			return nil, err
		}
		return c.foldersPayload(folder{parent.box, created}, nil)
	})
}

func (c *call) updateFolder() (*node, error) {
	return c.forEach(c.op.child("FolderChanges").all(), func(change *node) ([]*node, error) {
		f, err := c.folder(change.first())
		if err != nil {
			return nil, err
		}
		for _, update := range change.child("Updates").all() {
			if update.name != "SetFolderField" || update.first().attr("FieldURI") != "folder:DisplayName" || f.Role != "" {
				return nil, readOnly(update.first().attr("FieldURI"))
			}
			if len(update.child("Folder").all()) != 1 {
				return nil, wrongPropertyCount()
			}
			f.Name = update.value("Folder", "DisplayName")
		}
		return c.placeFolder(f, f.Parent)
	})
}

func (c *call) moveFolder() (*node, error) {
	return c.forEach(c.op.child("FolderIds").all(), func(n *node) ([]*node, error) {
		to, err := c.folder(c.op.child("ToFolderId").first())
		if err != nil {
			return nil, err
		}
		f, err := c.folder(n)
		if err != nil {
			return nil, err
		}
		if f.Role != "" {
			return nil, refuse("ErrorMoveDistinguishedFolder", "Cannot move a distinguished folder.")
		}
		return c.placeFolder(f, to.ID)
	})
}

func (c *call) deleteFolder() (*node, error) {
	return c.forEach(c.op.child("FolderIds").all(), func(n *node) ([]*node, error) {
		f, err := c.folder(n)
		switch {
		case err != nil:
		case f.Role != "":
			err = refuse("ErrorDeleteDistinguishedFolder", "Distinguished folders cannot be deleted.")
		case c.op.attr("DeleteType") == "MoveToDeletedItems":
			_, err = c.placeFolder(f, f.box.WithRole(mailstore.Trash))
		default:
			err = f.box.DeleteFolder(f.ID)
		}
		return nil, err
	})
}

func (c *call) placeFolder(f folder, parent mailstore.FolderID) ([]*node, error) {
	if err := checkName(f.box, parent, f.Name); err != nil {
		return nil, err
	}
	if _, err := f.box.MoveFolder(f.ID, parent, f.Name); err != nil {
		return nil, err
	}
	return c.foldersPayload(f, nil)
}

// checkName refuses a name that is blank, or that a folder outside the store has.
func checkName(box *mailstore.Mailbox, parent mailstore.FolderID, name string) error {
	if strings.TrimSpace(name) == "" {
		return refuse("ErrorRequiredPropertyMissing", "A folder needs a DisplayName.")
	}
	if slices.ContainsFunc(fixedFolders(box), func(f mailstore.Folder) bool { return f.Parent == parent && strings.EqualFold(f.Name, name) }) {
		return mailstore.ErrExists
	}
	return nil
}
