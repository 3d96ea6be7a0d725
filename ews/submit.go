package ews

import (
	"context"
	"encoding/xml"

	"github.com/m365mail/m365mail/internal/mail"
)

type sendItem struct {
	XMLName xml.Name  `xml:"m:SendItem"`
	Save    bool      `xml:"SaveItemToFolder,attr"`
	ID      id        `xml:"m:ItemIds>t:ItemId"`
	Folder  folderIDs `xml:"m:SavedItemFolderId"`
}

// Submit names the version that the caller checked, so that a draft edited since then does not leave.
func (b *backend) Submit(ctx context.Context, draft mail.Message) error {
	_, err := b.call(ctx, sends, sendItem{
		Save: true, ID: id{ID: string(draft.Ref), ChangeKey: draft.Version}, Folder: b.distinguished("sentitems"),
	})
	return err
}
