package guard

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/state"
)

// HistoryLife is how long an address stays known after the person last wrote to it.
const HistoryLife = 730 * 24 * time.Hour

// records is what the guard keeps between calls and processes. Each is a handle, whose id begins with its kind.
//
// Its writes outlast their contexts: they record what the person said, or what has been shown or sent.
type records struct {
	handles state.Handles
	now     func() time.Time
}

const (
	correspondentKind = "correspondent:"
	forgottenKind     = "forgotten:"
	senderKind        = "sender:"
	linkKind          = "link:"
	provenanceKind    = "provenance:"
	questionsID       = "questions"
)

// Correspondents gives when the person last wrote from a mailbox to each address, within [HistoryLife].
func (r records) Correspondents(ctx context.Context, mailbox string) (map[string]time.Time, error) {
	return r.times(ctx, correspondentKind+mailbox+" ")
}

// AddCorrespondents keeps the later time for an address that is there already.
func (r records) AddCorrespondents(ctx context.Context, mailbox string, written map[string]time.Time) error {
	if len(written) == 0 {
		return nil
	}
	prefix := correspondentKind + mailbox + " "
	ids := prefixed(prefix, slices.Collect(maps.Keys(written)))
	return r.handles.UpdateHandles(context.WithoutCancel(ctx), ids, func(stored map[string]json.RawMessage) (later []state.Handle, _ error) {
		before, err := decode[time.Time](prefix, stored)
		for address, at := range written {
			if at.After(before[address]) {
				later = append(later, state.Handle{ID: prefix + address, Value: at, Life: at.Add(HistoryLife).Sub(r.now())})
			}
		}
		return later, err
	})
}

// Forget notes that mail to an address from before a time does not count.
func (r records) Forget(ctx context.Context, address string, before time.Time) error {
	return update(ctx, r, forgottenKind+address, before.Add(HistoryLife).Sub(r.now()), func(at *time.Time) { *at = before })
}

// Forgotten gives the times that Forget has noted, by address.
func (r records) Forgotten(ctx context.Context) (map[string]time.Time, error) {
	return r.times(ctx, forgottenKind)
}

// SetSender notes, for [HistoryLife], who sends the mail that has one of these markers or Message-IDs.
func (r records) SetSender(ctx context.Context, keys []string, sender Sender) error {
	return r.putAll(ctx, prefixed(senderKind, keys), state.Handle{Value: sender, Life: HistoryLife})
}

// Senders gives what SetSender has noted for these keys.
func (r records) Senders(ctx context.Context, keys []string) (map[string]Sender, error) {
	return read[Sender](ctx, r, senderKind, keys...)
}

// AddShownLinks keeps the digests of links for 30 days.
func (r records) AddShownLinks(ctx context.Context, digests []string) error {
	return r.putAll(ctx, prefixed(linkKind, digests), state.Handle{Value: true, Life: state.Retention, Expendable: true})
}

// ShownLinks tells which of some digests are kept.
func (r records) ShownLinks(ctx context.Context, digests []string) (map[string]bool, error) {
	return read[bool](ctx, r, linkKind, digests...)
}

// Provenance gives nil if none is kept under a key. It outlasts ctx, since the audit of a send needs it.
func (r records) Provenance(ctx context.Context, key string) (*Provenance, error) {
	found, err := read[*Provenance](context.WithoutCancel(ctx), r, provenanceKind, key)
	return found[key], err
}

// UpdateProvenance changes it, starting from the zero value, and keeps it for 30 days.
func (r records) UpdateProvenance(ctx context.Context, key string, change func(*Provenance)) error {
	return update(ctx, r, provenanceKind+key, state.Retention, change)
}

// Questions gives those that UpdateQuestions has left.
func (r records) Questions(ctx context.Context) (questions []Asked, err error) {
	_, err = r.handles.ReadHandle(ctx, questionsID, &questions)
	return questions, err
}

// UpdateQuestions replaces the questions with what change makes of them.
func (r records) UpdateQuestions(ctx context.Context, change func([]Asked) []Asked) error {
	return update(ctx, r, questionsID, AnswerLife, func(questions *[]Asked) { *questions = change(*questions) })
}

func (r records) times(ctx context.Context, prefix string) (map[string]time.Time, error) {
	stored, err := r.handles.ListHandles(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return decode[time.Time](prefix, stored)
}

// putAll stores one handle under each of the ids.
func (r records) putAll(ctx context.Context, ids []string, handle state.Handle) error {
	handles := make([]state.Handle, len(ids))
	for i, id := range ids {
		handle.ID = id
		handles[i] = handle
	}
	return r.handles.PutHandles(context.WithoutCancel(ctx), handles...)
}

// read gives the values that there are for some keys of one kind.
func read[T any](ctx context.Context, r records, kind string, keys ...string) (map[string]T, error) {
	stored, err := r.handles.ReadHandles(ctx, prefixed(kind, keys)...)
	if err != nil {
		return nil, err
	}
	return decode[T](kind, stored)
}

// update changes one record, starting from the zero value.
func update[T any](ctx context.Context, r records, id string, life time.Duration, change func(*T)) error {
	return r.handles.UpdateHandles(context.WithoutCancel(ctx), []string{id}, func(stored map[string]json.RawMessage) ([]state.Handle, error) {
		values, err := decode[T]("", stored)
		if err != nil {
			return nil, err
		}
		value := values[id]
		change(&value)
		return []state.Handle{{ID: id, Value: value, Life: life}}, nil
	})
}

// decode gives the values of handles by their ids less a prefix.
func decode[T any](prefix string, stored map[string]json.RawMessage) (map[string]T, error) {
	values := make(map[string]T, len(stored))
	for id, encoded := range stored {
		var value T
		if err := json.Unmarshal(encoded, &value); err != nil {
			return nil, err
		}
		values[strings.TrimPrefix(id, prefix)] = value
	}
	return values, nil
}

func prefixed(prefix string, keys []string) []string {
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = prefix + key
	}
	return ids
}
