package postgres_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/state"
	"github.com/m365mail/m365mail/internal/testkit/postgrestest"
)

func TestStatementsThatShareARoundTrip(t *testing.T) {
	t.Parallel()
	server := postgrestest.Start(t, "fsync=off")
	s, other := open(t, server.URL).Of(ana), open(t, server.URL).Of(ana)
	handle := func(id, value string) state.Handle { return state.Handle{ID: id, Value: value, Life: time.Hour} }
	want := func(t *testing.T, id, want string) {
		t.Helper()
		var got string
		if _, err := s.ReadHandle(t.Context(), id, &got); err != nil || got != want {
			t.Errorf("%s is %q, %v; want %q", id, got, err, want)
		}
	}
	must(t, s.PutHandles(t.Context(), handle("h", "first")))

	t.Run("pass over a dead connection", func(t *testing.T) {
		server.CutConnections()
		must(t, s.PutHandles(t.Context(), handle("h", "second")))
		server.CutConnections()
		want(t, "h", "second")
	})
	t.Run("wait for another replica's transaction", func(t *testing.T) {
		must(t, other.UpdateHandles(t.Context(), nil, func(map[string]json.RawMessage) ([]state.Handle, error) {
			ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer stop()
			if _, err := s.ReadHandles(ctx, "h"); err == nil {
				t.Error("a read did not wait")
			}
			return nil, nil
		}))
	})
	t.Run("are stored together or not at all", func(t *testing.T) {
		server.Query(`ALTER TABLE handles ADD CHECK (id != 'refused:')`)
		both := []state.Handle{handle("kept", "value"), handle("refused:", "value")}
		if s.PutHandles(t.Context(), both...) == nil {
			t.Error("the refusal was not told")
		}
		err := s.UpdateHandles(t.Context(), nil, func(map[string]json.RawMessage) ([]state.Handle, error) { return both, nil })
		if err == nil || errors.Is(err, state.ErrUnconfirmed) {
			t.Errorf("a refusal before the commit gives %v", err)
		}
		want(t, "kept", "")
	})
}

func TestOnlyExpendableHandlesAreLostInACrash(t *testing.T) {
	t.Parallel()
	// On one connection, a setting that outlived its transaction would reach the next.
	server := postgrestest.Start(t, "fsync=off", "wal_writer_delay=10s")
	s := open(t, server.URL+"&pool_max_conns=1").Of(ana)
	handle := func(id string, expendable bool) state.Handle {
		return state.Handle{ID: id, Value: id, Life: time.Hour, Expendable: expendable}
	}
	must(t, s.PutHandles(t.Context(), handle("earlier", true)))
	must(t, s.PutHandles(t.Context(), handle("beside", true), handle("needed", false)))
	server.Crash()
	server.Restart()
	if found, err := s.ReadHandles(t.Context(), "earlier", "beside", "needed"); len(found) != 3 {
		t.Errorf("the crash left %s, %v", found, err)
	}
}
