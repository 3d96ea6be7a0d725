package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/m365mail/m365mail/internal/state"
	"github.com/m365mail/m365mail/internal/state/sqlstate"
)

// runAtOnce is a transaction of one round trip, for [sqlstate.Peeking], [sqlstate.Caching] and [sqlstate.Putting].
// It needs no BEGIN or COMMIT, since a pipeline is a transaction
// (https://www.postgresql.org/docs/current/protocol-flow.html#PROTOCOL-FLOW-PIPELINING).
func (e *engine) runAtOnce(ctx context.Context, lock statement, f func(sqlstate.Conn) error) error {
	trip := &roundTrip{engine: e, ctx: ctx, statements: []statement{lock}}
	if err := f(trip); err != nil || trip.made {
		return err
	}
	conn, err := e.acquire(ctx, func(conn *pgxpool.Conn) error { return exchange(ctx, conn, trip.statements, nil) })
	if err != nil {
		return gaveUp(ctx, errors.Join(state.ErrUnconfirmed, err))
	}
	conn.Release()
	return nil
}

// roundTrip implements [sqlstate.Conn].
type roundTrip struct {
	engine     *engine
	ctx        context.Context
	statements []statement
	made       bool
}

var errTripMade = errors.New("a transaction of one round trip has a statement after its query")

func (t *roundTrip) Exec(query string, args ...any) error {
	if t.made {
		return errTripMade
	}
	t.statements = append(t.statements, inDialect(query, args))
	return nil
}

func (t *roundTrip) Query(query string, args []any, each func(scan func(...any) error) error) error {
	if err := t.Exec(query, args...); err != nil {
		return err
	}
	t.made = true
	// Once a row has been given, another try would give it twice.
	var given bool
	var failure error
	conn, err := t.engine.acquire(t.ctx, func(conn *pgxpool.Conn) error {
		failure = exchange(t.ctx, conn, t.statements, eachRow(func(scan func(...any) error) error {
			given = true
			return each(scan)
		}))
		if given {
			return nil
		}
		return failure
	})
	if err != nil {
		return gaveUp(t.ctx, err)
	}
	conn.Release()
	if failure != nil {
		return gaveUp(t.ctx, failure)
	}
	return nil
}

func (t *roundTrip) LockMailbox(mailbox string) error {
	return t.Exec(`SELECT pg_advisory_xact_lock($1)`, lockKey("mailbox", mailbox))
}
