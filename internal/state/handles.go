package state

import (
	"context"
	"encoding/json"
	"time"
)

// Handle is a value that is kept under an id for a time, such as a search or a cursor.
type Handle struct {
	ID string
	// Value is stored as JSON, whose names must not change.
	Value any
	Life  time.Duration
	// Expendable is set if losing it costs no more than another search or a question to the person.
	// Putting it need not wait for the disk.
	Expendable bool
}

// Handles keeps values until they expire. A handle can also have members, which are message ids.
type Handles interface {
	// PutHandles adds or replaces handles. The members of one that is replaced stay.
	PutHandles(ctx context.Context, handles ...Handle) error
	// ReadHandle reads a handle that has not expired into value, and reports whether there was one.
	ReadHandle(ctx context.Context, id string, value any) (bool, error)
	// ReadHandles gives the values of those of some handles that exist and have not expired, by id.
	ReadHandles(ctx context.Context, ids ...string) (map[string]json.RawMessage, error)
	// ListHandles is like ReadHandles, for all whose ids begin with prefix.
	ListHandles(ctx context.Context, prefix string) (map[string]json.RawMessage, error)
	// UpdateHandles puts the handles that change makes from what ReadHandles gives for ids. No other update of those ids
	// comes in between. change must be quick, and must not use the state. The result survives a loss of power.
	UpdateHandles(ctx context.Context, ids []string, change func(map[string]json.RawMessage) ([]Handle, error)) error

	// AddMembers puts a handle, and adds at the end of its members those of ids that are not among them.
	AddMembers(ctx context.Context, handle Handle, ids ...string) error
	// Members gives the first members of a handle.
	Members(ctx context.Context, handle string, limit int) ([]string, error)
	// CountMembers gives the number of a handle's members.
	CountMembers(ctx context.Context, handle string) (int, error)
}
