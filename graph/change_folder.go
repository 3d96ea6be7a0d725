package graph

import (
	"cmp"
	"context"

	"github.com/microsoftgraph/msgraph-sdk-go/models"
	"github.com/microsoftgraph/msgraph-sdk-go/users"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) ChangeFolder(ctx context.Context, change mail.FolderChange) (mail.FolderID, error) {
	if change.ID == "" {
		return b.createFolder(ctx, change)
	}
	current, err := decode[models.MailFolderable](
		b.call(ctx, get(ctx, b.folder(change.ID), odata{fields: "displayName,parentFolderId"})),
		models.CreateMailFolderFromDiscriminatorValue)
	if err != nil {
		return "", err
	}
	if change.Parent == "" {
		if change.Parent, err = b.wellKnownID(ctx, wellKnownRoot); err != nil {
			return "", err
		}
	}
	oldName, oldParent := value(current.GetDisplayName()), mail.FolderID(value(current.GetParentFolderId()))
	rename := folderStep{b.renameFolder(ctx, change.ID, change.Name), b.renameFolder(ctx, change.ID, oldName)}
	move := folderStep{b.moveFolder(ctx, change.ID, change.Parent), b.moveFolder(ctx, change.ID, oldParent)}
	switch {
	case change.Parent == oldParent:
		err = b.call(ctx, rename.do).Err
	case change.Name == oldName:
		err = b.call(ctx, move.do).Err
	default:
		// The new name may be taken in the old place, or the old name in the new.
		if err = b.bothOrNeither(ctx, rename, move); mail.CodeOf(err) == mail.Conflict {
			err = b.bothOrNeither(ctx, move, rename)
		}
	}
	if err != nil {
		return "", err
	}
	return change.ID, nil
}

type folderStep struct{ do, undo request }

func (b *backend) bothOrNeither(ctx context.Context, first, second folderStep) error {
	if err := b.call(ctx, first.do).Err; err != nil {
		return err
	}
	err := b.call(ctx, second.do).Err
	if err != nil && b.call(ctx, first.undo).Err != nil {
		return mail.Errorf(mail.Unavailable, "the folder was either renamed or moved, but not both: %w", err).
			WithHint("List the folders to see where it is.")
	}
	return err
}

func (b *backend) createFolder(ctx context.Context, change mail.FolderChange) (mail.FolderID, error) {
	r := build(b.user.MailFolders().ToPostRequestInformation(ctx, namedFolder(change.Name), nil))
	if change.Parent != "" {
		r = build(b.folder(change.Parent).ChildFolders().ToPostRequestInformation(ctx, namedFolder(change.Name), nil))
	}
	return readID[mail.FolderID](b.call(ctx, r))
}

func (b *backend) renameFolder(ctx context.Context, id mail.FolderID, name string) request {
	return build(b.folder(id).ToPatchRequestInformation(ctx, namedFolder(name), nil))
}

func (b *backend) moveFolder(ctx context.Context, id, parent mail.FolderID) request {
	body := users.NewItemMailFoldersItemMovePostRequestBody()
	body.SetDestinationId(new(string(cmp.Or(parent, wellKnownRoot))))
	return build(b.folder(id).Move().ToPostRequestInformation(ctx, body, nil))
}

func namedFolder(name string) models.MailFolderable {
	folder := models.NewMailFolder()
	folder.SetDisplayName(&name)
	return folder
}
