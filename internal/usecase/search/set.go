package search

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/when"
)

// Set is the fixed set of messages that a search's handle stands for.
type Set struct {
	Mailboxes []*mailbox.Mailbox
	Count     int

	search definition
}

// Members fixes the set behind a handle, if it is not fixed yet, and shows visit the members that this call adds.
func Members(ctx context.Context, s *mailbox.Session, handle string, visit func(mailbox.Item)) (set Set, err error) {
	if set.search, err = collectAll(ctx, s, handle, visit); err != nil {
		return set, err
	}
	set.Mailboxes = slices.DeleteFunc(s.MailboxesAt(slices.Collect(maps.Keys(set.search.Newest))), func(b *mailbox.Mailbox) bool {
		return set.search.Newest[b.Address].AtStart()
	})
	set.Count, err = s.State.CountMembers(ctx, handle)
	return set, err
}

// Note says how many matches the set leaves out because the search could not see them.
func (set Set) Note(notes mailbox.Warner) {
	if set.search.Unopened {
		notes.Warn("some signed mail or winmail.dat was not searched, and is left alone; search a shorter period to include it")
	}
	if set.search.Unseen > 0 {
		notes.Warn("matches that arrived, moved or changed after the search, or that it could not reach, are left alone: %d; "+
			"search again to include them", set.search.Unseen)
	}
}

// Find adds to found those of ids that still match, by searching only the dates that they span.
func (set Set) Find(ctx context.Context, b *mailbox.Mailbox, ids []string, found map[string]mailbox.Item) {
	s, se := b.Session, set.search
	wanted := map[mail.Ref]string{}
	var oldest, newest time.Time
	for i, resolved := range s.ResolveAll(ctx, ids, "") {
		if t := resolved.Value; resolved.Err == nil && t.Mailbox == b {
			wanted[t.Ref] = ids[i]
			oldest, newest = when.Earlier(oldest, t.Date), when.Later(newest, t.Date)
		}
	}
	if len(wanted) == 0 {
		return
	}
	se.Since, se.Before = oldest.Truncate(time.Second), when.EndOfSecond(newest)
	// What this misses, for whatever reason, is fetched by its id.
	_ = (&scan{mailbox: b}).runAll(ctx, se, func(it mailbox.Item) bool {
		if id, ok := wanted[it.Ref]; ok {
			it.ID = id
			found[id] = it
			delete(wanted, it.Ref)
		}
		return len(wanted) > 0
	})
}
