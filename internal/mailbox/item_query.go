package mailbox

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// matches streams the visible matches of q, newest first. If at is set, it starts there, and keeps at on the
// last message that it has looked at, match or not. After a [mail.Incomplete] error it goes on.
func (b *box) matches(ctx context.Context, q mail.Query, at *position) iter.Seq2[item, error] {
	at = cmp.Or(at, &position{})
	return func(yield func(item, error) bool) {
		inspector, err := b.inspector(ctx)
		if err != nil {
			yield(item{}, err)
			return
		}
		for m, err := range inspector.candidates(ctx, q, *at) {
			if err != nil {
				if !yield(item{}, err) || mail.CodeOf(err) != mail.Incomplete {
					return
				}
				continue
			}
			it, err := inspector.inspect(ctx, m)
			if err != nil && !leftOut(err) {
				yield(item{}, err)
				return
			}
			at.pass(m)
			if err == nil && it.matches(q) && !yield(it, nil) {
				return
			}
		}
	}
}

// candidates streams what the server finds for q after a position, with the detail that inspect needs.
func (in *inspector) candidates(ctx context.Context, q mail.Query, after position) mail.Stream {
	if !after.atStart() {
		q.Before = earlier(q.Before, endOfSecond(after.Date))
	}
	if q.Expect > 0 {
		q.Expect += len(after.Passed)
	}
	q.Detail = in.box.service.detailToInspect(q.Detail)
	behind := after.behind()
	return func(yield func(mail.Message, error) bool) {
		if len(q.Folders) == 0 {
			return
		}
		for m, err := range in.backend.Search(ctx, q) {
			if err == nil && behind(m) {
				continue
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

// matches checks a candidate, since a backend may yield too many.
func (it item) matches(q mail.Query) bool {
	return q.Matches(it.Message) && slices.ContainsFunc(q.Folders, func(f mail.Folder) bool { return f.ID == it.Folder })
}

// findAll gives every visible match of a narrow query, in all folders if it names none. It goes on without a folder that fails.
func (b *box) findAll(ctx context.Context, q mail.Query) ([]item, error) {
	_, found, err := b.findSurely(ctx, q)
	if mail.CodeOf(err) == mail.Incomplete {
		return nil, nil
	}
	return found, err
}

// findSurely is like findAll, but fails if there is no match and part of the search could not be done.
// It also gives the folders that it went by.
func (b *box) findSurely(ctx context.Context, q mail.Query) (*folderTree, []item, error) {
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, nil, err
	}
	if q.Folders == nil {
		q.Folders = tree.searchable()
	}
	var found []item
	var gap error
	for it, err := range b.matches(ctx, q, nil) {
		switch {
		case mail.CodeOf(err) == mail.Incomplete:
			gap = err
		case err != nil:
			return nil, nil, err
		default:
			found = append(found, it)
		}
	}
	if len(found) == 0 {
		return tree, nil, gap
	}
	return tree, found, nil
}

// skim passes the newest matches to visit. If there are more than most, or time runs short, reached is how far back it came.
func (b *box) skim(ctx context.Context, q mail.Query, most int, notes *Notes, visit func(item)) (whole bool, reached time.Time, _ error) {
	// Two margins, because the caller has requests still to make.
	limited, stop := withMargin(ctx)
	defer stop()
	limited, stop = withMargin(limited)
	defer stop()

	q.Expect = most + 1
	whole = true
	var at position
	visited := 0
	for it, err := range b.matches(limited, q, &at) {
		switch {
		case err == nil && visited < most:
			visit(it)
			visited++
		case err == nil, outOfTime(ctx, limited) && !at.atStart():
			return false, at.Date, nil
		case mail.CodeOf(err) == mail.Incomplete:
			notes.warn("%v", err)
			whole = false
		default:
			return false, time.Time{}, err
		}
	}
	return whole, time.Time{}, nil
}
