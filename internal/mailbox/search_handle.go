package mailbox

import (
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// stillArriving is how recent a second must be for more mail to get its date, allowing for the server's clock.
const stillArriving = 10 * time.Second

func (s *Service) keepSearch(handle string, se search) func(*store.Tx) error {
	return func(tx *store.Tx) error { return tx.PutHandle(handle, se, s.now().Add(handleLife)) }
}

// noteNewest bounds a search's handle by the newest match in a mailbox, so that it never covers mail that
// arrives later. The server's own dates decide, since its clock need not agree with ours. sc has every match if
// it has no more than limit.
func (s *Service) noteNewest(ctx context.Context, se *search, sc *scan, limit int) {
	if len(sc.items) == 0 {
		if sc.failed() || sc.late {
			se.Newest[sc.box.address] = position{Date: s.now()}
		}
		return
	}
	newest := position{Date: sc.items[0].Date}
	if s.now().Sub(newest.Date) < stillArriving {
		tied := sc.items
		if len(tied) > limit && tied[len(tied)-1].Date.Equal(newest.Date) {
			tied = se.arrivedIn(ctx, sc.box, newest.Date)
		}
		for _, it := range tied {
			if it.Date.Equal(newest.Date) {
				newest.pass(it.Message)
			}
		}
	}
	se.Newest[sc.box.address] = newest
}

// arrivedIn gives the matches of one second, or nil if they cannot be had.
func (se search) arrivedIn(ctx context.Context, b *box, second time.Time) []item {
	se.Since, se.Before = secondOf(second)
	sc := &scan{box: b}
	sc.err = sc.runAll(ctx, se, func(it item) bool {
		sc.items = append(sc.items, it)
		return true
	})
	if sc.failed() {
		return nil
	}
	return sc.items
}

// covers reports whether a match belongs to the handle's set.
func (se search) covers(it item, tree *folderTree) bool {
	newest := se.Newest[it.box.address]
	lateInSameSecond := it.Date.Equal(newest.Date) && newest.Passed != nil && !slices.Contains(newest.Passed, it.Ref)
	if it.Date.After(newest.Date) || lateInSameSecond {
		return false
	}
	named := se.namesFolder() || se.wantsUnsent() || se.GroupBy == groupByFolder
	return named || !tree.within(it.folder, mail.RoleSent, mail.RoleDrafts, mail.RoleOutbox)
}

// freeze gives the search behind a handle, once all its matches are the handle's members. It shows visit
// the members that this call adds.
func (s *Service) freeze(ctx context.Context, handle string, visit func(item)) (search, error) {
	if !isID(handle, store.SearchID) {
		return search{}, unknownID("a search", handle)
	}
	lock, err := s.store.Lock(ctx, handle)
	if err != nil {
		return search{}, err
	}
	defer lock.Retire()
	var se search
	found, err := s.readHandle(handle, &se)
	switch {
	case err != nil:
		return se, err
	case !found:
		return se, mail.Errorf(mail.NotFound, "the search %q is unknown or has expired", handle).WithHint("Search again.")
	case se.Frozen:
		return se, nil
	}

	if se.Reached == nil {
		se.Reached = map[string]position{}
	}
	for address := range se.Newest {
		b, err := s.storedBox(address)
		if err != nil {
			return se, err
		}
		if err := s.collectMembers(ctx, handle, se, b, visit); err != nil {
			return se, err
		}
	}
	se.Frozen, se.Reached = true, nil
	return se, s.store.Update(s.keepSearch(handle, se))
}

// collectMembers adds one mailbox's matches to a handle, a chunk at a time, so that a later call can carry on.
func (s *Service) collectMembers(ctx context.Context, handle string, se search, b *box, visit func(item)) error {
	limited, stop := withMargin(ctx)
	defer stop()
	tree, err := b.folders(limited, fresh)
	if err != nil {
		return err
	}
	bounded := se
	bounded.Before = earlier(se.Before, endOfSecond(se.Newest[b.address].Date))

	sc := &scan{box: b, reached: se.Reached[b.address].clone()}
	var storeErr error
	scanErr := sc.runAll(limited, bounded, func(it item) bool {
		if len(sc.gaps) > 0 {
			return false
		}
		if se.covers(it, tree) {
			sc.items = append(sc.items, it)
		}
		if len(sc.items) == filingChunk {
			storeErr = s.addMembers(handle, se, sc, visit)
		}
		return storeErr == nil
	})
	// Nothing is stored past a gap, since a later call would then skip it.
	if storeErr == nil && len(sc.gaps) == 0 {
		storeErr = s.addMembers(handle, se, sc, visit)
	}
	switch {
	case storeErr != nil:
		return storeErr
	case outOfTime(ctx, limited):
		return mail.Errorf(mail.InProgress, "the search's matches are still being collected, and nothing is changed yet").
			WithHint("Repeat the same call to carry on.")
	case len(sc.gaps) > 0:
		return mail.Errorf(mail.Unavailable, "not all of the search's matches can be had, so none is changed: %v", sc.gaps[0]).
			WithHint("Search more narrowly, by folder or date, or give ids.")
	}
	return scanErr
}

// addMembers moves sc's items into the handle, and notes in se.Reached how far sc has come.
func (s *Service) addMembers(handle string, se search, sc *scan, visit func(item)) error {
	se.Reached[sc.box.address] = sc.reached.clone()
	err := s.identify(sc.items, s.keepSearch(handle, se), func(tx *store.Tx) error {
		for _, it := range sc.items {
			if err := tx.AddMember(handle, it.id); err != nil {
				return err
			}
			visit(it)
		}
		return nil
	})
	sc.items = sc.items[:0]
	return err
}
