package mailbox

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/mail"
)

// box is one mailbox: an account's own, or one that is shared with it.
type box struct {
	service *Service
	// address is in lower case, and names the mailbox in the store and the audit.
	address   string
	account   config.Account
	connector mail.Connector
	// owner is the account's own mailbox.
	owner *box

	mu       sync.Mutex
	backend  mail.Backend
	identity *mail.Identity
	tree     *folderTree
}

// reader is the part of a backend that changes nothing.
type reader interface {
	Traits() mail.Traits
	Identity(ctx context.Context) (mail.Identity, error)
	Folders(ctx context.Context) ([]mail.Folder, error)
	Search(ctx context.Context, q mail.Query) mail.Stream
	Thread(ctx context.Context, m mail.Message, folders []mail.Folder, detail mail.Detail) ([]mail.Message, error)
	Fetch(ctx context.Context, refs []mail.Ref, detail mail.Detail) []mail.Result[mail.Message]
	Open(ctx context.Context, ref mail.Ref, attachmentID string) (io.ReadCloser, error)
}

func (b *box) shared() bool { return b.owner != b }

// name is what the account argument takes for this mailbox.
func (b *box) name() string {
	if b.shared() {
		return b.address
	}
	return b.account.Name
}

func (b *box) reader(ctx context.Context) (reader, error) { return b.connect(ctx) }

// connect is for reader and the gate alone.
func (b *box) connect(ctx context.Context) (mail.Backend, error) {
	callOf(ctx).touch(b)
	if err := b.allowed(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	backend := b.backend
	b.mu.Unlock()
	if backend != nil {
		return backend, nil
	}

	// Opening can take a request, so it happens outside the lock, and the loser of a race is closed.
	backend, err := b.connector.Open(ctx, b.address)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.backend == nil {
		b.backend = backend
	} else if backend != b.backend {
		_ = backend.Close()
	}
	return b.backend, nil
}

func (b *box) allowed() error {
	if err := b.service.policy.CheckAccount(b.owner.address); err != nil {
		return err
	}
	return b.service.policy.CheckAccount(b.address)
}

func (b *box) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.backend == nil {
		return nil
	}
	return b.backend.Close()
}

// self is the mailbox's owner with every address that is theirs, from the server and the config.
func (b *box) self(ctx context.Context) (mail.Identity, error) {
	b.mu.Lock()
	known := b.identity
	b.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	backend, err := b.reader(ctx)
	if err != nil {
		return mail.Identity{}, err
	}
	self, err := backend.Identity(ctx)
	if err != nil {
		return self, err
	}
	self.Aliases = slices.Clip(slices.Concat(self.Aliases, b.configuredAddresses()))
	if self.Email == "" {
		self.Email = b.address
	}
	if b.account.DisplayName != "" && !b.shared() {
		self.Name = b.account.DisplayName
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.identity = &self
	return self, nil
}

func (b *box) configuredAddresses() []string {
	addresses := []string{b.address}
	if !b.shared() {
		addresses = append(addresses, b.account.Aliases...)
		if from, err := b.configuredFrom(); from != nil && err == nil && b.service.boxAt(from.Email) == nil {
			addresses = append(addresses, from.Email)
		}
	}
	return addresses
}

func isOneOf(a mail.Address, emails []string) bool { return slices.ContainsFunc(emails, a.Is) }
