package outbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// lockSend waits for a send's lock, and reads the send as it then is. It is the zero value if it was dropped meanwhile.
func (o *Outbox) lockSend(ctx context.Context, action string) (*store.Lock, store.Send, error) {
	lock, err := o.Store.Lock(ctx, action)
	if err != nil {
		return nil, store.Send{}, err
	}
	return o.readUnder(lock, action)
}

// tryLockSend is like lockSend, but gives no lock if the send has a living owner.
func (o *Outbox) tryLockSend(action string) (*store.Lock, store.Send, error) {
	lock, err := o.Store.TryLock(action)
	if lock == nil {
		return nil, store.Send{}, err
	}
	return o.readUnder(lock, action)
}

func (o *Outbox) readUnder(lock *store.Lock, action string) (*store.Lock, store.Send, error) {
	send, err := store.Get(o.Store, (*store.Tx).Send, action)
	if err != nil {
		lock.Release()
		return nil, send, err
	}
	return lock, send, nil
}

// release also removes the lock's file where its next holder would have nothing to do.
func release(lock *store.Lock, s store.Send) {
	if s.ID == "" || s.Status == store.Sent && s.Finished && !s.Unheard {
		lock.Retire()
		return
	}
	lock.Release()
}

// LockDraft waits until no send is between reading a draft and submitting it, and keeps any from starting to.
// Every edit needs it: Graph sends a draft as it is by then, and not as policy and the person saw it.
func (o *Outbox) LockDraft(ctx context.Context, host string, draft mail.Ref) (unlock func(), err error) {
	lock, err := o.Store.Lock(ctx, "draft-"+store.Digest(host, draft))
	if err != nil {
		return nil, err
	}
	return lock.Retire, nil
}

// lockOwnDraft goes before the read that the checks are made on, and lasts for the rest of the attempt.
// No send's lock may be waited for after it.
func (a *attempt) lockOwnDraft(ctx context.Context) error {
	unlock, err := a.LockDraft(ctx, a.send.Host, a.send.Draft)
	if err == nil {
		a.unlockDraft = unlock
	}
	return err
}
