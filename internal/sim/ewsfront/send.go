package ewsfront

import (
	"errors"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (c *call) sendItem() (*node, error) {
	return c.forEach(c.op.child("ItemIds").all(), func(n *node) ([]*node, error) {
		i, err := c.item(n)
		if err != nil {
			return nil, err
		}
		if err := checkKey(n, i.Version, "ErrorStaleObject"); err != nil {
			return nil, err
		}
		return nil, c.sendDraft(i, isTrue(c.op.attr("SaveItemToFolder")))
	})
}

func (c *call) sendDraft(i item, saveCopy bool) error {
	options, err := c.sendOptions(i.box, saveCopy)
	if err != nil {
		return err
	}
	err = i.box.SendDraft(i.Number, options)
	if errors.Is(err, mailstore.ErrSubmitted) && c.store.On(ResendDeliversAgain) {
		c.user.TransmitAgain(i.Message)
		return nil
	}
	return err
}

func (c *call) sendOptions(from *mailstore.Mailbox, saveCopy bool) (mailstore.SendOptions, error) {
	switch {
	case saveCopy:
		to, err := c.savedItemFolder(mailstore.Sent)
		return mailstore.SendOptions{By: c.user, SaveIn: to.box, SaveFolder: to.ID}, err
	case c.op.child("SavedItemFolderId") != nil:
		return mailstore.SendOptions{}, refuse("ErrorInvalidSendItemSaveSettings", "A folder to save in was given, but no copy is to be saved.")
	case from != c.user:
		return mailstore.SendOptions{}, refuse("ErrorAccessDenied", "A delegate cannot send without saving a copy.")
	}
	return mailstore.SendOptions{By: c.user, NoCopy: true}, nil
}
