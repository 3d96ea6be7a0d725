package imap

import (
	"context"
	"sync"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// draftCacheLife is long enough for the steps of one send.
const draftCacheLife = time.Minute

// draftCache holds the source of the draft that is being sent, so that it is not downloaded to be submitted
// and again to be filed. It cannot go stale, since the message at a UID never changes (RFC 9051 section 2.3.1.1).
type draftCache struct {
	mu     sync.Mutex
	ref    mail.Ref
	source *spool
	expiry *time.Timer
}

// keep takes over source, in place of any other.
func (d *draftCache) keep(ref mail.Ref, source *spool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release().close()
	d.ref, d.source = ref, source
	d.expiry = time.AfterFunc(draftCacheLife, func() { d.drop(ref) })
}

// take hands over the source of ref, or gives nil.
func (d *draftCache) take(ref mail.Ref) *spool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ref != ref {
		return nil
	}
	return d.release()
}

func (d *draftCache) drop(ref mail.Ref) { d.take(ref).close() }

func (d *draftCache) clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release().close()
}

// release needs mu.
func (d *draftCache) release() *spool {
	source := d.source
	if source != nil {
		d.expiry.Stop()
	}
	d.ref, d.source = "", nil
	return source
}

// draftSource gives the source of a draft that the server still has. The caller closes or keeps it.
func (b *backend) draftSource(ctx context.Context, ref mail.Ref) (*spool, error) {
	if kept := b.lastDraft.take(ref); kept != nil {
		stored, err := b.describe(ctx, ref, goimap.FetchOptions{})
		// Some servers rewrite what they are given. What leaves must be what they showed for approval.
		if err == nil && stored.about.RFC822Size == kept.size {
			return kept, nil
		}
		kept.close()
		if err != nil {
			return nil, err
		}
	}
	source, err := b.source(ctx, ref)
	if err != nil {
		return nil, err
	}
	return spoolOf(source)
}
