package mailbox

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/when"
)

// Search streams the visible matches of q, in its order. If at is set, it starts there, and keeps at on the
// last message that it has looked at, match or not. After a [mail.Incomplete] error it goes on.
func (b *Mailbox) Search(ctx context.Context, q mail.Query, at *Position) iter.Seq2[Item, error] {
	return b.SearchCombined(ctx, Combination{Query: q}, at)
}

// SearchCombined is [Mailbox.Search] for a combination of queries.
func (b *Mailbox) SearchCombined(ctx context.Context, c Combination, at *Position) iter.Seq2[Item, error] {
	at = cmp.Or(at, &Position{})
	return func(yield func(Item, error) bool) {
		inspector, err := b.inspector(ctx)
		if err != nil {
			yield(Item{}, err)
			return
		}
		inspector.order = c.Order
		for m, err := range inspector.withWrappedText(ctx, c, at) {
			if err != nil {
				if err = finalIfLate(ctx, err); !yield(Item{}, err) || mail.CodeOf(err) != mail.Incomplete {
					return
				}
				continue
			}
			if !inspector.consider(ctx, m, c.Query, at, yield) {
				return
			}
		}
	}
}

// consider moves at past a candidate, and yields it if it is a visible match. It reports whether the search goes on.
func (in *inspector) consider(ctx context.Context, m mail.Message, q mail.Query, at *Position, yield func(Item, error) bool) bool {
	it, err := in.inspect(ctx, m)
	if it.wrapping.fetchErr != nil {
		err = cmp.Or(ctx.Err(), err)
	}
	if err != nil && !IsLeftOut(err) {
		yield(Item{}, err)
		return false
	}
	at.Pass(m)
	return err != nil || it.offer(q, yield)
}

// finalIfLate ends a search at a gap that may be for lack of time. To go on would move its position past mail
// that a later call can still find.
func finalIfLate(ctx context.Context, err error) error {
	if mail.CodeOf(err) == mail.Incomplete && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// candidates streams what the server finds for q after a position, with the detail that inspect needs.
func (in *inspector) candidates(ctx context.Context, q mail.Query, after Position) mail.Stream {
	return in.candidatesFrom(ctx, in.backend.Search, q, after)
}

func (in *inspector) candidatesFrom(
	ctx context.Context, search func(context.Context, mail.Query) mail.Stream, q mail.Query, after Position,
) mail.Stream {
	switch {
	case after.AtStart():
	case q.Order == mail.OldestFirst:
		q.Since = when.Later(q.Since, after.Date.Truncate(time.Second))
	default:
		q.Before = when.Earlier(q.Before, when.EndOfSecond(after.Date))
	}
	if q.Expect > 0 {
		q.Expect += len(after.Passed)
	}
	q.Detail = in.mailbox.Session.detailToInspect(q.Detail)
	if in.backend.Traits().IndexLags && q.Native == "" {
		q.Text = mail.AsNames(q.Text) // To an index, more spellings cost little.
	}
	behind := after.Behind(q.Order)
	return func(yield func(mail.Message, error) bool) {
		if len(q.Folders) == 0 {
			return
		}
		for m, err := range search(ctx, q) {
			if err == nil && behind(m) {
				continue
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

// offer yields the item if it matches, or a gap if its files could not be seen. It reports whether the search goes on.
func (it Item) offer(q mail.Query, yield func(Item, error) bool) bool {
	switch {
	case it.matchesQuery(q):
		return yield(it, nil)
	case it.wrapping.fetchErr != nil && (q.Attachment != "" || q.HasAttachments != nil):
		return yield(Item{}, mail.Errorf(mail.Incomplete, "files in signed mail or winmail.dat were not seen: %v", it.wrapping.fetchErr))
	}
	return true
}

// matchesQuery checks a candidate, since a backend may yield too many.
func (it Item) matchesQuery(q mail.Query) bool {
	return q.Matches(it.Message) && slices.ContainsFunc(q.Folders, func(f mail.Folder) bool { return f.ID == it.Folder })
}

// FindAll gives every visible match of a narrow query, in all folders if it names none. It goes on without a folder that fails.
func (b *Mailbox) FindAll(ctx context.Context, q mail.Query) ([]Item, error) {
	_, found, err := b.FindOrFail(ctx, q)
	if mail.CodeOf(err) == mail.Incomplete {
		return nil, nil
	}
	return found, err
}

// FindOrFail is like FindAll, but fails if there is no match and part of the search could not be done.
// It also gives the folders that it went by.
func (b *Mailbox) FindOrFail(ctx context.Context, q mail.Query) (*FolderTree, []Item, error) {
	maxAge := RecentFolders
	if q.ParentOf != nil {
		maxAge = KnownFolders // Its folders are chosen already, and each read of a reply waits for this.
	}
	tree, err := b.Folders(ctx, maxAge)
	if err != nil {
		return nil, nil, err
	}
	if q.Folders == nil {
		q.Folders = tree.Searchable()
	}
	var found []Item
	var gap error
	for it, err := range b.Search(ctx, q, nil) {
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
