package session

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// body is a request's content, which knows whether any of it has been taken.
type body struct {
	content io.Reader
	size    int64
	// failure is the content's own error, which must not pass for the network's.
	failure atomic.Pointer[error]

	decide   sync.Once
	withheld bool
}

func (b *body) Read(p []byte) (int, error) {
	b.decide.Do(func() {})
	if b.withheld {
		return 0, io.ErrClosedPipe
	}
	n, err := b.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.failure.Store(&err)
	}
	return n, err
}

// withhold reports whether nothing has been read. If so, nothing ever will be:
// net/http's writer can outlive a failed round trip.
func (b *body) withhold() bool {
	b.decide.Do(func() { b.withheld = true })
	return b.withheld
}
