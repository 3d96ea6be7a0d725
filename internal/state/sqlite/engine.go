package sqlite

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/state"
	"github.com/m365mail/m365mail/internal/state/sqlstate"
)

// SharedFileName is the name of a gateway's database in the state folder.
const SharedFileName = "gateway.db"

// OpenShared gives the state of many people in dir, for a gateway with one replica. It touches no file.
func OpenShared(dir string, options sqlstate.Options) (*sqlstate.Database, error) {
	return sqlstate.New(engine{newFolder(dir, SharedFileName, time.Now)}, options)
}

// engine implements [sqlstate.Engine]. Its locks are the operating system's, so none is ever lost.
type engine struct{ folder *Store }

func (e engine) Transact(ctx context.Context, _ string, mode sqlstate.Mode, f func(sqlstate.Conn) error) error {
	begin := durable
	switch mode {
	case sqlstate.Peeking, sqlstate.Reading:
		begin = reading
	case sqlstate.Caching, sqlstate.Putting, sqlstate.Writing:
		begin = writing
	}
	return e.folder.transact(ctx, begin, func(tx *Tx) error { return f(tx) })
}

func (e engine) TryLock(ctx context.Context, _, name string) (state.Lock, error) {
	lock, err := e.folder.lockIfFree(ctx, name)
	if lock == nil {
		return nil, err // A nil pointer would be an interface value that is not nil.
	}
	return lock, nil
}

func (e engine) Check(ctx context.Context) ([]string, error) { return nil, e.folder.check(ctx) }

func (e engine) Close() error { return e.folder.closeDatabase() }

var listTest = regexp.MustCompile(`IN list\((\$\d+)\)`)

// inDialect passes each list as JSON.
func inDialect(query string, args []any) (string, []any) {
	if !strings.Contains(query, "IN list(") {
		return query, args
	}
	for i, arg := range args {
		if values, isList := arg.([]string); isList {
			encoded, _ := json.Marshal(append([]string{}, values...))
			args[i] = string(encoded)
		}
	}
	return listTest.ReplaceAllString(query, `IN (SELECT value FROM json_each($1))`), args
}

// Exec implements [sqlstate.Conn].
func (tx *Tx) Exec(query string, args ...any) error {
	query, args = inDialect(query, args)
	return tx.exec(query, args...)
}

// Query implements [sqlstate.Conn].
func (tx *Tx) Query(query string, args []any, each func(scan func(...any) error) error) error {
	query, args = inDialect(query, args)
	rows, err := tx.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}

// LockMailbox implements [sqlstate.Conn]. SQLite has one writer at a time anyway.
func (*Tx) LockMailbox(string) error { return nil }
