package sqlstate

import (
	"context"

	"github.com/m365mail/m365mail/internal/state"
)

// Mode is what a transaction needs.
type Mode int

// The modes. Each gives all that the one before it does.
const (
	// Peeking is Reading for a single query of small rows. It takes one round trip.
	Peeking Mode = iota
	// Reading sees the person's rows as they are at one moment.
	Reading
	// Caching is Putting for what a crash of the database may lose.
	Caching
	// Putting is Writing for a few small statements that give no rows, and do no harm if they are run twice. It takes one round trip.
	Putting
	// Writing comes after any other of the person's, and survives a crash of the process.
	Writing
	// Durable survives a loss of power.
	Durable
	// Fenced comes just before a change on the mail server. It fails if a lock that the person holds through this engine was lost.
	Fenced
)

// Engine is a database that has the tables of [Schema].
type Engine interface {
	// Transact runs f as one transaction. ctx ends the wait for the database, but not a transaction of several round trips
	// that has begun.
	Transact(ctx context.Context, person string, mode Mode, f func(Conn) error) error
	// TryLock is [state.Locks.TryLock], for a name that means the same lock whoever takes it.
	TryLock(ctx context.Context, person, name string) (state.Lock, error)
	// Check is [state.Database.Check].
	Check(ctx context.Context) (warnings []string, err error)
	Close() error
}

// Conn runs the statements of a transaction. They are in the SQL that both databases know, with one addition:
// "IN list($2)" tests against an argument that is a []string.
type Conn interface {
	// Exec may put a statement off. Its failure is then that of a later one, or of the transaction.
	Exec(query string, args ...any) error
	// Query calls each for every row.
	Query(query string, args []any, each func(scan func(into ...any) error) error) error
	// LockMailbox makes this transaction come after any other that has called it for the mailbox, whoever's that is.
	LockMailbox(mailbox string) error
}
