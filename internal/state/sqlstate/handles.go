package sqlstate

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/m365mail/m365mail/internal/state"
)

// mostPut is how many handles count as few, for [Putting].
const mostPut = 50

// splitHandle parts an id after its first colon or space. The kind stays in clear, for ListHandles.
// The rest is sealed, since it can be a correspondent's address.
func splitHandle(id string) (kind, rest string) {
	if i := strings.IndexAny(id, ": "); i >= 0 {
		return id[:i+1], id[i+1:]
	}
	return id, ""
}

func (tx *transaction) sealHandle(id string) string {
	kind, rest := splitHandle(id)
	return kind + tx.seal(rest)
}

// putHandles lets the last win, of handles with one id. PostgreSQL would refuse them in one statement.
func (tx *transaction) putHandles(handles ...state.Handle) error {
	last := map[string]state.Handle{}
	for _, h := range handles {
		last[h.ID] = h
	}
	rows := make([][]any, 0, len(last))
	for _, h := range last {
		rows = append(rows, []any{tx.sealHandle(h.ID), millis(tx.now.Add(h.Life)), tx.sealJSON(h.Value)})
	}
	return tx.insert("handles", "person, id, expires, value", rows,
		`ON CONFLICT (person, id) DO UPDATE SET expires = excluded.expires, value = excluded.value`)
}

// handles gives those that have not expired. The condition's arguments begin at $3.
func (tx *transaction) handles(where string, args ...any) (map[string]json.RawMessage, error) {
	rows, err := queryAll(tx, func(row *[2]string) []any { return []any{&row[0], tx.opened(&row[1])} },
		`SELECT id, value FROM handles WHERE person = $1 AND expires > $2 AND `+where, append([]any{millis(tx.now)}, args...)...)
	values := make(map[string]json.RawMessage, len(rows))
	for _, row := range rows {
		kind, sealed := splitHandle(row[0])
		rest, err := tx.sealer.openText(sealed)
		if err != nil {
			return nil, err
		}
		values[kind+rest] = json.RawMessage(row[1])
	}
	return values, err
}

func (tx *transaction) handlesByID(ids []string) (map[string]json.RawMessage, error) {
	return tx.handles(`id IN list($3)`, each(ids, tx.sealHandle))
}

// PutHandles implements [state.Handles].
func (s *Store) PutHandles(ctx context.Context, handles ...state.Handle) error {
	mode := Caching
	switch {
	case len(handles) > mostPut:
		mode = Writing
	case slices.ContainsFunc(handles, func(h state.Handle) bool { return !h.Expendable }):
		mode = Putting
	}
	return s.transact(ctx, mode, func(tx *transaction) error { return tx.putHandles(handles...) })
}

// ReadHandle implements [state.Handles].
func (s *Store) ReadHandle(ctx context.Context, id string, value any) (bool, error) {
	found, err := s.ReadHandles(ctx, id)
	if found[id] == nil {
		return false, err
	}
	err = json.Unmarshal(found[id], value)
	return err == nil, err
}

// ReadHandles implements [state.Handles].
func (s *Store) ReadHandles(ctx context.Context, ids ...string) (map[string]json.RawMessage, error) {
	return within(ctx, s, Peeking, func(tx *transaction) (map[string]json.RawMessage, error) { return tx.handlesByID(ids) })
}

// ListHandles implements [state.Handles].
func (s *Store) ListHandles(ctx context.Context, prefix string) (map[string]json.RawMessage, error) {
	kind, _ := splitHandle(prefix)
	found, err := within(ctx, s, Peeking, func(tx *transaction) (map[string]json.RawMessage, error) {
		return tx.handles(`id >= $3 AND id < $4`, kind, kind+string(unicode.MaxRune))
	})
	maps.DeleteFunc(found, func(id string, _ json.RawMessage) bool { return !strings.HasPrefix(id, prefix) })
	return found, err
}

// UpdateHandles implements [state.Handles].
func (s *Store) UpdateHandles(ctx context.Context, ids []string, change func(map[string]json.RawMessage) ([]state.Handle, error)) error {
	return s.transact(ctx, Durable, func(tx *transaction) error {
		before, err := tx.handlesByID(ids)
		if err != nil {
			return err
		}
		after, err := change(before)
		if err != nil {
			return err
		}
		return tx.putHandles(after...)
	})
}

// AddMembers implements [state.Handles].
func (s *Store) AddMembers(ctx context.Context, handle state.Handle, ids ...string) error {
	return s.transact(ctx, Writing, func(tx *transaction) error {
		if err := tx.putHandles(handle); err != nil {
			return err
		}
		sealed := tx.sealHandle(handle.ID)
		last, err := queryOne[int](tx, `SELECT coalesce(max(seq), 0) FROM members WHERE person = $1 AND handle = $2`, sealed)
		if err != nil {
			return err
		}
		rows := make([][]any, len(ids))
		for i, id := range ids {
			rows[i] = []any{sealed, id, last + i + 1}
		}
		return tx.insert("members", "person, handle, member, seq", rows, "ON CONFLICT DO NOTHING")
	})
}

// Members implements [state.Handles].
func (s *Store) Members(ctx context.Context, handle string, limit int) ([]string, error) {
	return within(ctx, s, Peeking, func(tx *transaction) ([]string, error) {
		return queryAll(tx, single[string], `SELECT member FROM members WHERE person = $1 AND handle = $2 ORDER BY seq LIMIT $3`,
			tx.sealHandle(handle), atMost(limit))
	})
}

// CountMembers implements [state.Handles].
func (s *Store) CountMembers(ctx context.Context, handle string) (int, error) {
	return within(ctx, s, Peeking, func(tx *transaction) (int, error) {
		return queryOne[int](tx, `SELECT count(*) FROM members WHERE person = $1 AND handle = $2`, tx.sealHandle(handle))
	})
}
