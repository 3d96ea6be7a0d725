package statetest

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/state"
)

var handleCases = map[string]func(*fixture){
	"a handle lasts as long as it was put for": handleExpires,
	"handles are read by id and by prefix":     handlesAreListed,
	"members keep their order":                 membersKeepTheirOrder,
	"a failed update changes nothing":          failedUpdateChangesNothing,
	"the last handle with an id wins":          lastHandleWins,
	"racers lose no update":                    racersLoseNoUpdate,
}

func (f *fixture) put(id string, value any, life time.Duration) {
	f.check(f.one.PutHandles(f.ctx, state.Handle{ID: id, Value: value, Life: life}))
}

// read gives the text in a handle, or "" if there is no handle.
func (f *fixture) read(id string) (text string) {
	found := got(f.other.ReadHandle(f.ctx, id, &text)).in(f)
	f.equal("found "+id, found, text != "")
	return text
}

func handleExpires(f *fixture) {
	f.put("short", "a", time.Minute)
	f.put("renewed", "b", time.Minute)
	f.put("renewed", "c", 3*time.Minute)
	f.equal("at first", f.read("short"), "a")
	f.advance(2 * time.Minute)
	f.equal("later", []string{f.read("short"), f.read("renewed")}, []string{"", "c"})
}

func lastHandleWins(f *fixture) {
	handle := func(id, value string) state.Handle { return state.Handle{ID: id, Value: value, Life: day} }
	f.check(f.one.PutHandles(f.ctx, handle("twice", "first"), handle("once", "other"), handle("twice", "second")))
	f.equal("values", []string{f.read("twice"), f.read("once")}, []string{"second", "other"})
}

func handlesAreListed(f *fixture) {
	for i, id := range []string{"to:a_b", "to:a_ü", "to:axb", "TO:a_b", "to:"} {
		f.put(id, i, day)
	}
	f.put("to:a_expired", 9, time.Minute)
	f.advance(2 * time.Minute)
	want := map[string]json.RawMessage{"to:a_b": []byte("0"), "to:a_ü": []byte("1")}
	f.equal("by prefix", got(f.other.ListHandles(f.ctx, "to:a_")).in(f), want)
	f.equal("by id", got(f.other.ReadHandles(f.ctx, "to:a_b", "to:a_ü", "to:a_expired", "unknown")).in(f), want)
	f.equal("by no id", len(got(f.other.ReadHandles(f.ctx)).in(f)), 0)
}

func membersKeepTheirOrder(f *fixture) {
	f.check(f.one.AddMembers(f.ctx, state.Handle{ID: "search", Value: "begun", Life: day}, "m3", "m1", "m3"))
	f.check(f.one.AddMembers(f.ctx, state.Handle{ID: "another", Value: "begun", Life: day}, "m2"))
	f.check(f.other.AddMembers(f.ctx, state.Handle{ID: "search", Value: "further", Life: day}, "m1", "m4", "m2"))
	f.equal("the handle", f.read("search"), "further")
	f.put("search", "complete", day)
	f.equal("the first", got(f.other.Members(f.ctx, "search", 3)).in(f), []string{"m3", "m1", "m4"})
	f.equal("the count", got(f.other.CountMembers(f.ctx, "search")).in(f), 4)
}

func failedUpdateChangesNothing(f *fixture) {
	refusal := errors.New("no")
	err := f.one.UpdateHandles(f.ctx, []string{"h"}, func(map[string]json.RawMessage) ([]state.Handle, error) {
		return []state.Handle{{ID: "h", Value: "x", Life: day}}, refusal
	})
	f.equal("the error is change's", errors.Is(err, refusal), true)
	f.equal("the handle", f.read("h"), "")
}

func racersLoseNoUpdate(f *fixture) {
	f.race(func(_ int, s state.State) error {
		return s.UpdateHandles(f.ctx, []string{"tally"}, func(stored map[string]json.RawMessage) ([]state.Handle, error) {
			return []state.Handle{{ID: "tally", Value: strings.Trim(string(stored["tally"]), `"`) + "|", Life: day}}, nil
		})
	})
	f.equal("the tally", f.read("tally"), strings.Repeat("|", racers))
}
