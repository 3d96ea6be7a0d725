package postgres

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// statement is in PostgreSQL's dialect.
type statement struct {
	query string
	args  []any
}

// exchange runs statements in one round trip, and stops at the first that fails. last, if set, reads the answer to the last.
func exchange(ctx context.Context, conn *pgxpool.Conn, statements []statement, last func(pgx.BatchResults) error) error {
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.query, s.args...)
	}
	batch.QueuedQueries[len(statements)-1].Fn = last
	return conn.SendBatch(ctx, &batch).Close()
}

func eachRow(each func(scan func(...any) error) error) func(pgx.BatchResults) error {
	return func(results pgx.BatchResults) error {
		rows, err := results.Query()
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
}

var (
	listTest = regexp.MustCompile(`IN list\((\$\d+)\)`)
	// translated has the queries that test against a list, by [translation]. They are in the program's text, so there are few.
	translated sync.Map
)

// translation is a query, and what its tests against a list become.
type translation struct{ query, test string }

// inDialect tests lists of one value by equality. The server keeps the plan for that, but plans a short list anew each time.
func inDialect(query string, args []any) statement {
	single := !slices.ContainsFunc(args, func(arg any) bool {
		values, isList := arg.([]string)
		return isList && len(values) != 1
	})
	for i, arg := range args {
		if values, isList := arg.([]string); isList && single {
			args[i] = storable(values[0])
		} else if isList {
			stored := make([]string, len(values))
			for n, value := range values {
				stored[n] = storable(value)
			}
			args[i] = stored
		} else if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
			args[i] = storable(value.String())
		}
	}
	if !strings.Contains(query, "IN list(") {
		return statement{query, args}
	}
	wanted := translation{query, `= ANY($1)`}
	if single {
		wanted.test = `= $1`
	}
	known, found := translated.Load(wanted)
	if !found {
		known, _ = translated.LoadOrStore(wanted, listTest.ReplaceAllString(query, wanted.test))
	}
	query, _ = known.(string)
	return statement{query, args}
}

// storable replaces what PostgreSQL refuses in text, so that an id with such bytes in it is simply not found.
func storable(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
