package mailstore

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// What a fault strikes.
const (
	OnSend     = "send"     // the request that submits mail
	OnDraft    = "draft"    // creating a draft, reply or forward; APPEND
	OnAttach   = "attach"   // adding an attachment, or opening an upload session
	OnUpload   = "upload"   // one chunk of an upload session
	OnUpdate   = "update"   // changing a message
	OnMove     = "move"     // moving, copying or deleting a message
	OnRead     = "read"     // anything that changes nothing
	OnCalendar = "calendar" // a calendar write
	OnToken    = "token"    // Entra's token endpoint
	OnAny      = "any"      // any of these but the token endpoint
)

// What a fault does.
const (
	DropBeforeAccept  = "drop_before_accept"  // close the connection; nothing happened
	DropAfterAccept   = "drop_after_accept"   // do the work, then close the connection
	ErrorBeforeAccept = "error_before_accept" // answer with a server error; nothing happened
	ErrorAfterAccept  = "error_after_accept"  // do the work, then answer with a server error
	Throttle          = "throttle"            // refuse, and ask the client to wait
	Hang              = "hang"                // do the work, then never answer
)

// Fault is a failure that waits for matching requests.
type Fault struct {
	// Account is the name of the account that makes the request. Empty means any.
	Account string `json:"account"`
	On      string `json:"on"`
	Do      string `json:"do"`
	// Times is how many requests it strikes. Zero means one.
	Times int `json:"times"`
	// Skip is how many matching requests pass unharmed first.
	Skip int `json:"skip,omitempty"`
	// Status replaces the HTTP status of an error.
	Status int `json:"status,omitempty"`
	// RetryAfter is the wait, in seconds, that a throttle asks for. Zero means the front's default.
	RetryAfter float64 `json:"retry_after,omitempty"`
	// Meanwhile, if set, runs while the request is held, before anything is done about it. With it, Do
	// may be empty, and the request is then served as usual.
	Meanwhile func() `json:"-"`
}

// Accepts reports whether the request's work is done. It is true of the zero Fault.
func (f Fault) Accepts() bool {
	return f.Do != DropBeforeAccept && f.Do != ErrorBeforeAccept && f.Do != Throttle
}

// Unanswered reports whether the client gets no answer at all.
func (f Fault) Unanswered() bool {
	return f.Do == DropBeforeAccept || f.Do == DropAfterAccept || f.Do == Hang
}

// AddFault queues a fault behind those that are waiting.
func (s *Store) AddFault(f Fault) error {
	targets := []string{OnSend, OnDraft, OnAttach, OnUpload, OnUpdate, OnMove, OnRead, OnCalendar, OnToken, OnAny}
	effects := []string{DropBeforeAccept, DropAfterAccept, ErrorBeforeAccept, ErrorAfterAccept, Throttle, Hang}
	switch {
	case !slices.Contains(targets, f.On):
		return fmt.Errorf("on is %q, and must be one of %v", f.On, targets)
	case !slices.Contains(effects, f.Do) && (f.Do != "" || f.Meanwhile == nil):
		return fmt.Errorf("do is %q, and must be one of %v", f.Do, effects)
	case f.Times < 0 || f.Skip < 0 || f.RetryAfter < 0:
		return errors.New("times, skip and retry_after cannot be negative")
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return fmt.Errorf("status is %d, and must be from 400 to 599", f.Status)
	}
	defer s.lock()()
	if f.Account != "" {
		b := s.mailbox(f.Account)
		if b == nil {
			return fmt.Errorf("there is no account %q", f.Account)
		}
		f.Account = b.Name
	}
	f.Times = max(f.Times, 1)
	s.faults = append(s.faults, f)
	return nil
}

// TakeFault uses up one strike of the first fault that matches. A front calls it once for each
// request, with the signed-in account's name. It gives the zero Fault if none strikes.
func (s *Store) TakeFault(account, on string) Fault {
	fault := s.takeFault(account, on)
	if fault.Meanwhile != nil {
		fault.Meanwhile()
	}
	return fault
}

func (s *Store) takeFault(account, on string) Fault {
	defer s.lock()()
	for i := range s.faults {
		f := &s.faults[i]
		matches := f.On == on || f.On == OnAny && on != OnToken
		if !matches || f.Account != "" && f.Account != account {
			continue
		}
		if f.Skip > 0 {
			f.Skip--
			continue
		}
		taken := *f
		if f.Times--; f.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		return taken
	}
	return Fault{}
}

// Faults lists the faults that have strikes left.
func (s *Store) Faults() []Fault {
	defer s.lock()()
	return append([]Fault{}, s.faults...)
}

// ClearFaults drops every waiting fault.
func (s *Store) ClearFaults() {
	defer s.lock()()
	s.faults = nil
}

// DropIfUnanswered ends an HTTP handler and closes its connection, if the fault leaves the request unanswered.
// Under Hang, it first waits until ctx ends or the store closes.
func (s *Store) DropIfUnanswered(ctx context.Context, f Fault) {
	if f.Do == Hang {
		select {
		case <-ctx.Done():
		case <-s.closed:
		}
	}
	if f.Unanswered() {
		panic(http.ErrAbortHandler)
	}
}
