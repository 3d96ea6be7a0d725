package ews

import (
	"context"
	"encoding/xml"

	"github.com/m365mail/m365mail/internal/mail"
)

// moveItem is MoveItem or CopyItem.
type moveItem struct {
	XMLName xml.Name
	To      folderIDs `xml:"m:ToFolderId"`
	IDs     []id      `xml:"m:ItemIds>t:ItemId"`
	NewIDs  bool      `xml:"m:ReturnNewItemIds"`
}

func (b *backend) Move(ctx context.Context, refs []mail.Ref, to mail.FolderID) []mail.Result[mail.Ref] {
	return b.moveOrCopy(ctx, "m:MoveItem", refs, to)
}

func (b *backend) Copy(ctx context.Context, refs []mail.Ref, to mail.FolderID) []mail.Result[mail.Ref] {
	return b.moveOrCopy(ctx, "m:CopyItem", refs, to)
}

func (b *backend) moveOrCopy(ctx context.Context, operation string, refs []mail.Ref, to mail.FolderID) []mail.Result[mail.Ref] {
	results := make([]mail.Result[mail.Ref], len(refs))
	for i, r := range batch(ctx, b, writes, writeBatch, ids(refs), func(part []id) any {
		return moveItem{XMLName: xml.Name{Local: operation}, To: b.folder(to), IDs: part, NewIDs: true}
	}) {
		results[i].Value, results[i].Err = refOf(r.Value, r.Err)
	}
	return results
}
