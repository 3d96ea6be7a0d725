package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/m365mail/m365mail/internal/state"
	"github.com/m365mail/m365mail/internal/state/sqlstate"
)

// lockKey gives the number of an advisory lock.
func lockKey(kind, name string) int64 {
	sum := sha256.Sum256([]byte("m365mail " + kind + " " + name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// Transact puts a person's transactions in order with an advisory lock, which readers share. So none fails for a conflict, and
// whoever takes over a lost lock reads only after its last holder's transaction has ended.
func (e *engine) Transact(ctx context.Context, person string, mode sqlstate.Mode, f func(sqlstate.Conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	leave, err := e.turns.take(waiting, person)
	if err != nil {
		return gaveUp(ctx, err)
	}
	defer leave()
	if err := e.migrate(waiting); err != nil {
		return err
	}
	lock := statement{`SELECT pg_advisory_xact_lock($1)`, []any{lockKey("person", person)}}
	switch mode {
	case sqlstate.Peeking, sqlstate.Reading:
		lock.query = `SELECT pg_advisory_xact_lock_shared($1)`
	case sqlstate.Caching:
		// Any later commit that waits for the disk takes this one there too (https://www.postgresql.org/docs/current/wal-async-commit.html).
		lock.query += `, set_config('synchronous_commit', 'off', true)`
	}
	if mode == sqlstate.Peeking || mode == sqlstate.Caching || mode == sqlstate.Putting {
		return e.runAtOnce(waiting, lock, f)
	}
	return e.run(waiting, lock, func(tx *transaction) error {
		if mode == sqlstate.Fenced {
			if err := e.locks.checkHeld(tx, person); err != nil {
				return err
			}
		}
		return f(tx)
	})
}

// run is one transaction, which begins by taking a lock. Only the wait for that ends with ctx.
func (e *engine) run(ctx context.Context, lock statement, f func(*transaction) error) error {
	conn, err := e.acquire(ctx, func(conn *pgxpool.Conn) error {
		return exchange(ctx, conn, []statement{{query: `BEGIN ISOLATION LEVEL READ COMMITTED`}, lock}, nil)
	})
	if err != nil {
		return gaveUp(ctx, err)
	}
	defer conn.Release() // It closes a connection that is still in a transaction.
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), longestTransaction)
	defer stop()
	tx := &transaction{ctx: ctx, conn: conn}
	if err = f(tx); err == nil {
		err = tx.commit()
	}
	if err != nil && conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = conn.Exec(ctx, `ROLLBACK`)
	}
	return err
}

// acquire gives a connection on which first has succeeded. It passes over those that have died, as all do in a restart.
func (e *engine) acquire(ctx context.Context, first func(*pgxpool.Conn) error) (*pgxpool.Conn, error) {
	for tries := int32(0); ; tries++ {
		conn, err := e.pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		if err = first(conn); err == nil {
			return conn, nil
		}
		dead := conn.Conn().IsClosed()
		conn.Release()
		if !dead || ctx.Err() != nil || tries > e.pool.Stat().MaxConns() {
			return nil, err
		}
	}
}

// mostQueued keeps a round trip small enough to be written at once. The server has no timeout for one that stops half-way.
const mostQueued = 100

// transaction implements [sqlstate.Conn]. A round trip costs both sides more than a statement does,
// so those that give no rows wait in queued for the next query or the commit.
type transaction struct {
	ctx    context.Context
	conn   *pgxpool.Conn
	queued []statement
}

// flush sends the queued statements. last reads the answer to the last of them.
func (tx *transaction) flush(last func(pgx.BatchResults) error) error {
	queued := tx.queued
	tx.queued = nil
	return exchange(tx.ctx, tx.conn, queued, last)
}

func (tx *transaction) commit() error {
	var tag pgconn.CommandTag
	reached := false
	tx.queued = append(tx.queued, statement{query: `COMMIT`})
	err := tx.flush(func(results pgx.BatchResults) (err error) {
		reached = true
		tag, err = results.Exec()
		return err
	})
	switch _, refused := errors.AsType[*pgconn.PgError](err); {
	case refused && !reached:
		return unavailable(err)
	case err != nil:
		return unavailable(errors.Join(state.ErrUnconfirmed, err))
	case tag.String() != "COMMIT":
		return unavailable(errors.New("the transaction was rolled back"))
	}
	return nil
}

func (tx *transaction) Exec(query string, args ...any) error {
	if tx.queued = append(tx.queued, inDialect(query, args)); len(tx.queued) < mostQueued {
		return nil
	}
	return unavailable(tx.flush(nil))
}

func (tx *transaction) Query(query string, args []any, each func(scan func(...any) error) error) error {
	tx.queued = append(tx.queued, inDialect(query, args))
	return unavailable(tx.flush(eachRow(each)))
}

// LockMailbox always comes after the lock on the person, so the two cannot deadlock.
func (tx *transaction) LockMailbox(mailbox string) error {
	return tx.Exec(`SELECT pg_advisory_xact_lock($1)`, lockKey("mailbox", mailbox))
}

// scan reads a statement's one row.
func (tx *transaction) scan(query string, args []any, into ...any) error {
	tx.queued = append(tx.queued, statement{query, args})
	return unavailable(tx.flush(func(results pgx.BatchResults) error { return results.QueryRow().Scan(into...) }))
}
