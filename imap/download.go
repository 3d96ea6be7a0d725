package imap

import (
	"context"
	"io"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// chunkSize is how much of a download is in memory at a time.
const chunkSize = 1 << 20

// download streams a message or one of its parts, a chunk at a time. It holds a connection only while it
// fetches, so a slow reader blocks no one, and a dropped connection costs one chunk.
type download struct {
	ctx   context.Context
	pool  *pool
	start time.Time
	at    location
	// path names the part, and is empty for the message's source.
	path []int
	// about has the message's flags and size.
	about *record

	offset int64
	chunk  []byte
	// err is what follows chunk.
	err error
}

// source starts the download of a whole message.
func (b *backend) source(ctx context.Context, ref mail.Ref) (*download, error) {
	d, err := b.describe(ctx, ref, sectionItems(nil, 0, chunkSize))
	if err != nil {
		return nil, err
	}
	d.receive(d.about)
	return d, nil
}

// describe checks that a message is there, and readies its download. about also gets items.
func (b *backend) describe(ctx context.Context, ref mail.Ref, items goimap.FetchOptions) (*download, error) {
	at, err := parseRef(ref)
	if err != nil {
		return nil, err
	}
	d := &download{ctx: ctx, pool: b.pool, start: time.Now(), at: at}
	items.Flags, items.RFC822Size = true, true
	d.about, err = d.fetch(items)
	return d, err
}

func (d *download) Read(p []byte) (int, error) {
	for len(d.chunk) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		if r, err := d.fetch(sectionItems(d.path, d.offset, chunkSize)); err != nil {
			d.err = err
		} else {
			d.receive(r)
		}
	}
	n := copy(p, d.chunk)
	d.chunk = d.chunk[n:]
	return n, nil
}

func (d *download) receive(r *record) {
	d.chunk = content(r)
	d.offset += int64(len(d.chunk))
	if len(d.chunk) != chunkSize {
		d.err = io.EOF
	}
}

func (d *download) fetch(items goimap.FetchOptions) (r *record, err error) {
	err = d.pool.do(d.ctx, d.at.folder, func(c *conn) (err error) {
		r, err = c.fetchAt(d.at, d.start, items)
		if err == nil && len(items.BodySection) > 0 && len(content(r)) == 0 {
			// A message that another client has just expunged can read as empty (RFC 2180 section 4.1.3),
			// which must not pass for its end. A later start lets the server own up.
			r, err = c.fetchAt(d.at, time.Now(), items)
		}
		return err
	})
	return r, err
}
