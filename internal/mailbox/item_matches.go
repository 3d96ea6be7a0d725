package mailbox

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// position is a place in a list that is newest first. Unlike an offset, it stays right as mail comes and goes.
// The zero value is the start.
type position struct {
	Date time.Time `json:"date,omitzero"`
	// Passed are the messages of exactly that date that come before this place.
	Passed []mail.Ref `json:"passed,omitempty"`
}

func (p *position) pass(m mail.Message) {
	if !m.Date.Equal(p.Date) {
		*p = position{Date: m.Date}
	}
	p.Passed = append(p.Passed, m.Ref)
}

func (p position) clone() position { return position{p.Date, slices.Clone(p.Passed)} }

// endOfSecond is the first instant after t's second, since servers compare no finer.
func endOfSecond(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func earlier(bound, t time.Time) time.Time {
	if bound.IsZero() || t.Before(bound) {
		return t
	}
	return bound
}

// matches streams the visible matches of q, newest first. If at is set, it starts there, and keeps at on the
// last message that it has looked at, match or not. After a [mail.Incomplete] error it goes on.
func (b *box) matches(ctx context.Context, q mail.Query, at *position) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		backend, err := b.reader(ctx)
		var inspector *inspector
		if err == nil {
			inspector, err = b.inspector(ctx)
		}
		if err != nil {
			yield(item{}, err)
			return
		}
		if len(q.Folders) == 0 {
			return
		}
		if at == nil {
			at = &position{}
		}
		start, passed := at.Date, map[mail.Ref]bool{}
		for _, ref := range at.Passed {
			passed[ref] = true
		}
		if !start.IsZero() {
			q.Before = earlier(q.Before, endOfSecond(start))
		}
		if q.Expect > 0 {
			q.Expect += len(passed)
		}
		q.Detail = b.service.enough(q.Detail)
		wanted := map[mail.FolderID]bool{}
		for _, f := range q.Folders {
			wanted[f.ID] = true
		}

		for m, err := range backend.Search(ctx, q) {
			var it item
			if err == nil {
				if !start.IsZero() && (m.Date.After(start) || passed[m.Ref]) {
					continue
				}
				if it, err = inspector.inspect(ctx, m); err == nil || leftOut(err) {
					at.pass(m)
					if err != nil || !wanted[m.Folder] || !q.Matches(m) {
						continue
					}
				}
			}
			if !yield(it, err) || err != nil && mail.CodeOf(err) != mail.Incomplete {
				return
			}
		}
	}
}
