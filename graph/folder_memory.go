package graph

import (
	"context"
	"slices"
	"sync"

	"github.com/m365mail/m365mail/internal/mail"
)

// Well-known names stand for a folder's id in any language (Microsoft's page "mailFolder resource type").
const (
	wellKnownRoot      mail.FolderID = "msgfolderroot"
	wellKnownInbox     mail.FolderID = "inbox"
	wellKnownSent      mail.FolderID = "sentitems"
	wellKnownDrafts    mail.FolderID = "drafts"
	wellKnownOutbox    mail.FolderID = "outbox"
	wellKnownDeletions mail.FolderID = "recoverableitemsdeletions"
)

func wellKnownRoles() map[mail.FolderID]mail.Role {
	return map[mail.FolderID]mail.Role{
		wellKnownInbox: mail.RoleInbox, wellKnownSent: mail.RoleSent, wellKnownDrafts: mail.RoleDrafts,
		"deleteditems": mail.RoleTrash, "junkemail": mail.RoleJunk, "archive": mail.RoleArchive,
		wellKnownOutbox: mail.RoleOutbox,
	}
}

// folderMemory is what earlier requests showed of the folders. It only ever saves requests.
type folderMemory struct {
	mu sync.Mutex
	// ids maps a well-known name to its folder, or to "" if the mailbox showed none.
	ids  map[mail.FolderID]mail.FolderID
	tree []mail.Folder
}

func (k *folderMemory) lookUp(name mail.FolderID) (id mail.FolderID, asked bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	id, asked = k.ids[name]
	return id, asked
}

func (k *folderMemory) id(name mail.FolderID) mail.FolderID {
	id, _ := k.lookUp(name)
	return id
}

// learn notes the answer to a request for a well-known name.
func (k *folderMemory) learn(name mail.FolderID, a answer) error {
	id, err := readID[mail.FolderID](a)
	if err != nil && !isAbsent(err) && !isRejected(err) {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ids == nil {
		k.ids = map[mail.FolderID]mail.FolderID{}
	}
	k.ids[name] = id
	return nil
}

func (k *folderMemory) lastTree() []mail.Folder {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.tree
}

func (k *folderMemory) keepTree(tree []mail.Folder) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tree = slices.Clone(tree)
}

// wellKnownID gives "" if the mailbox shows no such folder.
func (b *backend) wellKnownID(ctx context.Context, name mail.FolderID) (mail.FolderID, error) {
	if id, asked := b.known.lookUp(name); asked {
		return id, nil
	}
	err := b.known.learn(name, b.call(ctx, b.askFolderID(ctx, name)))
	return b.known.id(name), err
}

func (b *backend) askFolderID(ctx context.Context, name mail.FolderID) request {
	return get(ctx, b.folder(name), odata{fields: "id"})
}
