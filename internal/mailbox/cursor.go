package mailbox

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// handleLife is how long a search handle or a paging cursor works.
const handleLife = 7 * 24 * time.Hour

// storedCursor names its tool, so that one tool's cursor is not read as another's.
type storedCursor[T any] struct {
	Tool  string `json:"for"`
	Value T      `json:"value"`
}

// putCursor stores where a tool's next page begins, and gives a short id for it.
func putCursor[T any](s *Service, tool string, value T) (string, error) {
	id := store.NewID(store.CursorID)
	return id, keepCursor(s, tool, id, value)
}

func keepCursor[T any](s *Service, tool, id string, value T) error {
	return s.store.Update(func(tx *store.Tx) error {
		return tx.PutHandle(id, storedCursor[T]{tool, value}, s.now().Add(handleLife))
	})
}

func getCursor[T any](s *Service, tool, id string) (value T, _ error) {
	var stored storedCursor[json.RawMessage]
	if isID(id, store.CursorID) {
		if _, err := s.readHandle(tidyID(id), &stored); err != nil {
			return value, err
		}
	}
	if stored.Tool != tool {
		return value, mail.Errorf(mail.NotFound, "%q is not a cursor of %s, or has expired", clip(id, longestQuotedID), tool).
			WithHint("Call it again without a cursor.")
	}
	err := json.Unmarshal(stored.Value, &value)
	return value, err
}

// readHandle reports whether the handle exists and has not expired.
func (s *Service) readHandle(id string, into any) (bool, error) {
	return store.Query(s.store, func(tx *store.Tx) (bool, error) { return tx.Handle(id, into, s.now()) })
}

// position is a place in a list that is newest first. Unlike an offset, it stays right as mail comes and goes.
// The zero value is the start.
type position struct {
	Date time.Time `json:"date,omitzero"`
	// Passed are the messages of exactly that date that come before this place.
	Passed []mail.Ref `json:"passed,omitempty"`
}

// pass moves p to just after m.
func (p *position) pass(m mail.Message) {
	if !m.Date.Equal(p.Date) {
		*p = position{Date: m.Date}
	}
	p.Passed = append(p.Passed, m.Ref)
}

func (p position) clone() position { return position{p.Date, slices.Clone(p.Passed)} }

// behind gives a test of whether a message comes before p, as p is now.
func (p position) behind() func(mail.Message) bool {
	passed := map[mail.Ref]bool{}
	for _, ref := range p.Passed {
		passed[ref] = true
	}
	return func(m mail.Message) bool { return !p.atStart() && (m.Date.After(p.Date) || passed[m.Ref]) }
}

func (p position) atStart() bool { return p.Date.IsZero() }
