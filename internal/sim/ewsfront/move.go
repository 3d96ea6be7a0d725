package ewsfront

import "github.com/m365mail/m365mail/internal/sim/mailstore"

func (c *call) moveOrCopyItem() (*node, error) {
	return c.forEach(c.op.child("ItemIds").all(), func(n *node) ([]*node, error) {
		to, err := c.folder(c.op.child("ToFolderId").first())
		if err != nil {
			if asRefusal(err).code == "ErrorFolderNotFound" {
				err = refuse("ErrorToFolderNotFound", "The specified target folder could not be found.")
			}
			return nil, err
		}
		i, err := c.item(n)
		if err != nil {
			return nil, err
		}
		return c.placeItem(i, to)
	})
}

// placeItem moves or copies, as the operation's name says.
func (c *call) placeItem(i item, to folder) (_ []*node, err error) {
	if _, holdsMail := to.box.Folder(to.ID); !holdsMail || i.event != nil {
		return nil, refuse("ErrorMoveCopyFailed", "The move or copy operation failed.")
	}
	moves := c.op.name == "MoveItem"
	if to.box != i.box {
		// Across mailboxes, Exchange gives no new id.
		if _, err = to.box.Add(to.ID, *i.Message); err == nil && moves {
			err = i.box.Remove(i.Number)
		}
		return noItems(), err
	}
	place := i.box.Copy
	if moves {
		place = i.box.Move
	}
	if i.Message, err = place(i.Number, to.ID); err != nil {
		return nil, err
	}
	if wanted := c.op.child("ReturnNewItemIds"); wanted != nil && !isTrue(wanted.text) {
		return noItems(), nil
	}
	return i.idPayload(), nil
}

func (c *call) deleteItem() (*node, error) {
	return c.forEach(c.op.child("ItemIds").all(), func(n *node) ([]*node, error) {
		i, err := c.item(n)
		if err != nil {
			return nil, err
		}
		if i.event != nil {
			return nil, c.deleteEvent(i)
		}
		if !i.Read {
			i.box.SettleReceipt(i.Number, isTrue(c.op.attr("SuppressReadReceipts")))
		}
		switch c.op.attr("DeleteType") {
		case "MoveToDeletedItems":
			_, err = i.box.Move(i.Number, i.box.WithRole(mailstore.Trash))
		case "SoftDelete":
			_, err = i.box.Move(i.Number, i.box.WithRole(mailstore.Recoverable))
		default:
			err = i.box.Remove(i.Number)
		}
		return nil, err
	})
}
