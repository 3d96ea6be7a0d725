package mailbox

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// listMatches puts one page of matches in result.
func (s *Service) listMatches(ctx context.Context, boxes []*box, page searchPage, limit int, result *SearchResult) error {
	scans, err := scanEach(ctx, boxes, &result.Notes, func(ctx context.Context, sc *scan) error { return sc.findPage(ctx, page, limit) })
	if err != nil {
		return err
	}
	page.Gaps = page.Gaps || slices.ContainsFunc(scans, (*scan).failed)
	items, late := s.merge(scans, &result.Notes)
	more := late || len(items) > limit
	items = items[:min(limit, len(items))]

	var keepHandle []func(*store.Tx) error
	if page.Handle == "" && (len(items) > 0 || more) {
		page.Handle = store.NewID(store.SearchID)
		for _, sc := range scans {
			s.noteNewest(ctx, &page.Search, sc, limit)
		}
		keepHandle = append(keepHandle, s.keepSearch(page.Handle, page.Search))
	}
	if err := s.identify(items, keepHandle...); err != nil {
		return err
	}
	s.lastPage.remember(items)
	if result.Messages, err = s.matchCards(items, page.Search, scans, &result.Notes); err != nil {
		return err
	}

	result.Search = page.Handle
	page.Shown += len(result.Messages)
	if more || len(result.Messages) < len(items) {
		page.advance(scans, items[:len(result.Messages)])
		result.Cursor, err = putCursor(s, "search_messages", page)
	} else if !page.Gaps {
		result.Total = &page.Shown
	}
	return err
}

// findPage searches with the list of folders that is in memory, and again if that list proves to have misled it.
func (sc *scan) findPage(ctx context.Context, page searchPage, limit int) error {
	b := sc.box
	backend, err := b.reader(ctx)
	if err != nil {
		return err
	}
	begun := b.service.clock()
	before, err := b.folders(ctx, known)
	if err != nil {
		return err
	}
	searchErr := sc.collectPage(ctx, page, limit)
	if ctx.Err() != nil {
		return searchErr
	}

	// The list is fetched anew if a folder may be gone, and before a search that would miss a new one says that there is no more.
	mayBeGone := mail.CodeOf(searchErr) == mail.NotFound || len(sc.gaps) > 0
	mayMissNew := !page.Search.namesFolder() && !backend.Traits().SeesNewFolders && len(sc.items) <= limit
	var after *folderTree
	if mayBeGone || mayMissNew {
		after, err = b.foldersSince(ctx, begun)
	} else {
		after, err = b.folders(ctx, known)
	}
	// Every folder has an entry in withheld, so this also tells whether any has come or gone.
	if err == nil && !maps.Equal(before.withheld, after.withheld) {
		return sc.collectPage(ctx, page, limit)
	}
	return searchErr
}

// collectPage keeps one more match than a page holds, to learn whether there are more.
func (sc *scan) collectPage(ctx context.Context, page searchPage, limit int) error {
	*sc = scan{box: sc.box, reached: page.At[sc.box.address].clone()}
	return sc.run(ctx, page.Search, mail.DetailPreview, limit+1, func(it item) bool {
		sc.items = append(sc.items, it)
		return len(sc.items) <= limit
	})
}

// merge puts the mailboxes' matches in one order. Where one ran out of time, nothing older than it reached can be placed.
func (s *Service) merge(scans []*scan, notes *Notes) (items []item, late bool) {
	var horizon time.Time
	for _, sc := range scans {
		items = append(items, sc.items...)
		if sc.late {
			late = true
			horizon = later(horizon, sc.reached.Date)
		}
	}
	if late {
		notes.warn("time ran out after searching back to %s; the cursor carries on from there", s.stamp(horizon))
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.Date.Compare(a.Date) })
	return slices.DeleteFunc(items, func(it item) bool { return it.Date.Before(horizon) }), late
}

// matchCards gives the cards of as many items as fit.
func (s *Service) matchCards(items []item, se search, scans []*scan, notes *Notes) ([]Card, error) {
	cards := []Card{}
	room := resultRoom
	for _, it := range items {
		card := s.previewCard(it)
		if len(scans) > 1 {
			card.Account = it.box.name()
		} else if scans[0].folders == 1 {
			card.Folder = ""
		}
		if se.Filter.Attachment != "" {
			var err error
			if card.Attachments, err = s.listAttachments(it, notes); err != nil {
				return nil, err
			}
		}
		room -= sizeOf(card)
		if room < 0 && len(cards) > 0 {
			notes.warn("the page was cut to fit in one result; the cursor gives the rest")
			break
		}
		if len(it.Problems) > 0 {
			notes.remark(it.id, "malformed, and shown as well as it can be")
		}
		cards = append(cards, card)
		notes.markUntrusted()
	}
	return cards, nil
}

// advance moves each mailbox's position past what was shown of it.
func (page *searchPage) advance(scans []*scan, shown []item) {
	next := map[string]position{}
	for _, sc := range scans {
		at, count := page.At[sc.box.address], 0
		for _, it := range shown {
			if it.box == sc.box {
				at.pass(it.Message)
				count++
			}
		}
		// If all its matches were shown, what it looked at after them need not be looked at again.
		if count == len(sc.items) && sc.err == nil && !sc.reached.atStart() {
			at = sc.reached
		}
		next[sc.box.address] = at
	}
	page.At = next
}
