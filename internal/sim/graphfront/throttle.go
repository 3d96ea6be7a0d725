package graphfront

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// The limits per application and mailbox, from Microsoft's throttling-outlook.
const (
	maxConcurrent           = 4
	defaultRequestAllowance = 10_000
	defaultUploadAllowance  = 150 << 20
	requestPeriod           = 10 * time.Minute
	uploadPeriod            = 5 * time.Minute
)

type usage struct {
	running         int
	requests, bytes window
}

type window struct {
	ends time.Time
	used int
}

// spend counts an amount, and gives the seconds to wait if the allowance had run out.
func (w *window) spend(now time.Time, period time.Duration, amount, allowance int) float64 {
	if !now.Before(w.ends) {
		*w = window{ends: now.Add(period)}
	}
	exhausted := amount > 0 && w.used >= allowance
	w.used += amount
	if exhausted {
		return math.Ceil(w.ends.Sub(now).Seconds())
	}
	return 0
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) usageOf(b *mailstore.Mailbox) *usage {
	if s.usage[b] == nil {
		s.usage[b] = &usage{}
	}
	return s.usage[b]
}

// occupy takes as many of the wanted concurrent places as are free.
func (s *Server) occupy(b *mailstore.Mailbox, wanted int) (taken int, release func()) {
	defer s.lock()()
	u := s.usageOf(b)
	taken = min(wanted, maxConcurrent-u.running)
	u.running += taken
	return taken, func() {
		defer s.lock()()
		u.running -= taken
	}
}

// admit counts the call, as Graph does even when it then refuses it.
func (c *call) admit(hasSlot bool) error {
	defer c.lock()()
	u, now := c.usageOf(c.box), c.store.Now()
	if wait := u.requests.spend(now, requestPeriod, 1, c.options.RequestAllowance); wait > 0 {
		return c.throttled("ApplicationThrottled", "Application is over its Requests limit.", wait)
	}
	if wait := u.bytes.spend(now, uploadPeriod, len(c.body), c.options.UploadAllowance); wait > 0 {
		return c.throttled("ApplicationThrottled", "Application is over its IncomingBytes limit.", wait)
	}
	if !hasSlot {
		return c.throttled("ApplicationThrottled", "Application is over its MailboxConcurrency limit.", 1)
	}
	return nil
}

func (s *Server) throttled(code, message string, seconds float64) error {
	e := refuse(http.StatusTooManyRequests, code, message)
	if !s.store.On(NoRetryAfter) {
		e.header = http.Header{"Retry-After": {strconv.FormatFloat(seconds, 'f', -1, 64)}}
	}
	return e
}
