package graph

import (
	"context"
	"maps"
	"slices"

	"github.com/microsoftgraph/msgraph-sdk-go/models"

	"github.com/m365mail/m365mail/internal/mail"
)

// folderLists holds the folders in each parent. The top level is under "".
type folderLists map[mail.FolderID][]models.MailFolderable

// Folders takes a batch for each level of the tree the first time. After that it asks at once for
// every list that it needed before.
func (b *backend) Folders(ctx context.Context) ([]mail.Folder, error) {
	lists := folderLists{}
	var tree []mail.Folder
	for parents, names := b.likelyParents(), b.unresolvedNames(); len(parents) > 0; names = nil {
		if err := b.readFolderLists(ctx, parents, names, lists); err != nil {
			return nil, err
		}
		tree, parents = lists.walk(mail.Folder{}, nil, nil)
	}
	for name, role := range wellKnownRoles() {
		id := b.known.id(name)
		if at := slices.IndexFunc(tree, func(f mail.Folder) bool { return f.ID == id }); at >= 0 {
			tree[at].Role = role
		}
	}
	b.known.keepTree(tree)
	return tree, nil
}

// likelyParents gives the folders that had subfolders last time. The first time it guesses at the inbox, where most people keep theirs.
func (b *backend) likelyParents() []mail.FolderID {
	last := b.known.lastTree()
	if last == nil {
		return []mail.FolderID{"", wellKnownInbox}
	}
	parents := []mail.FolderID{""}
	for _, f := range last {
		if !slices.Contains(parents, f.Parent) {
			parents = append(parents, f.Parent)
		}
	}
	return parents
}

// unresolvedNames includes the roles that had no folder last time: Outlook makes Archive on first use.
func (b *backend) unresolvedNames() []mail.FolderID {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(wellKnownRoles())), func(name mail.FolderID) bool {
		return b.known.id(name) != ""
	})
	if _, asked := b.known.lookUp(wellKnownDeletions); !asked {
		names = append(names, wellKnownDeletions)
	}
	return names
}

// readFolderLists adds the folders in each parent to lists, and learns the ids of well-known names, in one batch.
func (b *backend) readFolderLists(ctx context.Context, parents, names []mail.FolderID, lists folderLists) error {
	var requests []request
	for _, parent := range parents {
		requests = append(requests, b.askChildren(ctx, parent))
	}
	for _, name := range names {
		requests = append(requests, b.askFolderID(ctx, name))
	}
	answers := b.callAll(ctx, requests...)
	for i, parent := range parents {
		list, err := collect[models.MailFolderable](ctx, b.client, requests[i], answers[i],
			models.CreateMailFolderCollectionResponseFromDiscriminatorValue)
		switch {
		case err == nil, parent != "" && mail.CodeOf(err) == mail.NotFound:
			lists[parent] = list
		case parent != wellKnownInbox: // That was a guess, and is asked for again by its id if it has subfolders.
			return err
		}
	}
	for i, name := range names {
		if err := b.known.learn(name, answers[len(parents)+i]); err != nil {
			return err
		}
	}
	if guessed := lists[wellKnownInbox]; len(guessed) > 0 && b.known.id(wellKnownInbox) != "" {
		lists[b.known.id(wellKnownInbox)] = guessed
	}
	return nil
}

func (b *backend) askChildren(ctx context.Context, parent mail.FolderID) request {
	options := odata{fields: "id,displayName,childFolderCount,unreadItemCount,totalItemCount", top: 500}
	if parent == "" {
		return get(ctx, b.user.MailFolders(), options)
	}
	return get(ctx, b.folder(parent).ChildFolders(), options)
}

// walk adds the folders under parent to tree, and those whose lists are still to be read to unread.
func (lists folderLists) walk(parent mail.Folder, tree []mail.Folder, unread []mail.FolderID) ([]mail.Folder, []mail.FolderID) {
	for _, wire := range lists[parent.ID] {
		f := mail.Folder{
			ID:     mail.FolderID(value(wire.GetId())),
			Parent: parent.ID,
			Name:   value(wire.GetDisplayName()),
			Unread: int(value(wire.GetUnreadItemCount())),
			Total:  int(value(wire.GetTotalItemCount())),
		}
		f.Path = f.Name
		if parent.ID != "" {
			f.Path = parent.Path + "/" + f.Name
		}
		tree = append(tree, f)
		if value(wire.GetChildFolderCount()) == 0 {
			continue
		}
		if _, read := lists[f.ID]; read {
			tree, unread = lists.walk(f, tree, unread)
		} else {
			unread = append(unread, f.ID)
		}
	}
	return tree, unread
}

func folderSet(folders []mail.Folder) map[mail.FolderID]bool {
	set := make(map[mail.FolderID]bool, len(folders))
	for _, f := range folders {
		set[f.ID] = true
	}
	return set
}
