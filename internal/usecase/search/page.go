package search

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/state"
	"github.com/m365mail/m365mail/internal/usecase/result"
)

// listMatches puts one page of matches in result.
func listMatches(ctx context.Context, s *mailbox.Session, boxes []*mailbox.Mailbox, page searchPage, limit int, res *Result) error {
	scans, err := scanEach(ctx, boxes, &res.Notes, func(ctx context.Context, sc *scan) error { return sc.findCompletePage(ctx, page, limit) })
	if err != nil {
		return err
	}
	page.Search.keepSpellings(scans)
	page.Gaps = page.Gaps || slices.ContainsFunc(scans, (*scan).uncertain)
	items, late := mergeScans(s, scans, page.Order, &res.Notes)
	more := late || len(items) > limit
	items = items[:min(limit, len(items))]

	var handles []state.Handle
	switch {
	case page.Handle != "":
		err = page.Search.addToView(ctx, s, items)
	case len(items) > 0 || more:
		handles = page.makeHandle(ctx, scans, limit)
	}
	if err != nil {
		return err
	}
	if err := s.Identify(ctx, items); err != nil {
		return err
	}
	shownBefore := setOf(page.ShownIDs)
	fresh := slices.DeleteFunc(slices.Clone(items), func(it mailbox.Item) bool { return shownBefore[it.ID] })
	s.RememberPage(fresh)
	if res.Messages, err = matchCards(ctx, s, fresh, page.Search, scans, &res.Notes); err != nil {
		return err
	}
	if len(res.Messages) < len(fresh) {
		firstCut := fresh[len(res.Messages)]
		items, more = items[:slices.IndexFunc(items, func(it mailbox.Item) bool { return it.ID == firstCut.ID })], true
	}

	res.Search = page.Handle
	page.Shown += len(res.Messages)
	if more {
		page.advance(scans, items)
		page.noteParts(scans, &res.Notes)
		res.Cursor = state.NewID(state.CursorID)
		handles = append(handles, result.Cursor("search_messages", res.Cursor, page))
	} else if !page.Gaps {
		res.Total = &page.Shown
	}
	if len(handles) == 0 {
		return nil
	}
	for i := range handles {
		handles[i].Expendable = true
	}
	// A call that has run out of time needs them most.
	return s.State.PutHandles(context.WithoutCancel(ctx), handles...)
}

// makeHandle takes the scans of the first page, and gives what is to be stored.
func (page *searchPage) makeHandle(ctx context.Context, scans []*scan, limit int) []state.Handle {
	seen := views{}
	for _, sc := range scans {
		more := sc.late || len(sc.items) > limit
		if more && page.Order == mail.OldestFirst {
			page.Search.findNewest(ctx, sc.mailbox)
		} else {
			page.Search.noteNewest(sc)
		}
		seen[sc.mailbox.Address] = sc.view(marksOf(sc.items), more)
	}
	page.Handle, page.Search.View = state.NewID(state.SearchID), newViewID()
	return []state.Handle{page.Search.storedAs(page.Handle), seen.storedAs(page.Search.View)}
}

// findCompletePage is findPage, which for the first page also looks for what the server would miss.
func (sc *scan) findCompletePage(ctx context.Context, page searchPage, limit int) error {
	if page.Handle != "" {
		return sc.findPage(ctx, page, limit)
	}
	return sc.completely(ctx, page.Search, func(se definition) error {
		page.Search = se
		return sc.findPage(ctx, page, limit)
	})
}

// findPage searches with the list of folders that is in memory, and again if that list proves to have misled it.
func (sc *scan) findPage(ctx context.Context, page searchPage, limit int) error {
	b := sc.mailbox
	backend, err := b.Reader(ctx)
	if err != nil {
		return err
	}
	begun := b.Session.Clock()
	page.Search.order = page.Order
	var before *mailbox.FolderTree
	if backend.Prefetches() && page.Handle == "" {
		before, page.Search.prefetched, err = b.FoldersBeside(ctx, page.Search.foldersAge(), page.Search.likelyQuery(mail.DetailPreview, limit+1))
	} else {
		before, err = b.Folders(ctx, mailbox.KnownFolders)
	}
	if err != nil {
		return err
	}
	searchErr := sc.collectPage(ctx, page, limit)
	if page.Search.prefetched != nil && !sc.began.IsZero() {
		// The page may be that old, and the handle must not cover what has come since.
		sc.began, page.Search.prefetched = begun, nil
	}
	if ctx.Err() != nil {
		return searchErr
	}

	// The list is fetched anew if a folder may be gone, or if the search would have missed a new one.
	mayBeGone := mail.CodeOf(searchErr) == mail.NotFound || len(sc.gaps) > 0
	mayMissNew := !backend.Traits().SeesNewFolders
	if page.Search.namesFolder() {
		mayMissNew = len(sc.items) == 0 || page.Search.wantsSubfolders()
	}
	var after *mailbox.FolderTree
	if mayBeGone || mayMissNew {
		after, err = b.FoldersSince(ctx, begun)
	} else {
		after, err = b.Folders(ctx, mailbox.KnownFolders)
	}
	// Every folder has an entry in withheld, so this also tells whether any has come or gone.
	if err == nil && !maps.Equal(before.Withheld, after.Withheld) {
		return sc.collectPage(ctx, page, limit)
	}
	return searchErr
}

// collectPage keeps one more match than a page holds, to learn whether there are more.
func (sc *scan) collectPage(ctx context.Context, page searchPage, limit int) error {
	parts := cloneParts(page.Parts[sc.mailbox.Address])
	if parts == nil && sc.parts != nil {
		parts = []part{} // This call has already found the folders too slow together.
	}
	*sc = scan{mailbox: sc.mailbox, reached: page.At[sc.mailbox.Address].Clone(), parts: parts}
	sc.items = make([]mailbox.Item, 0, min(limit, searchLimits.Usual)+1)
	return sc.run(ctx, page.Search, mail.DetailPreview, limit+1, func(it mailbox.Item) bool {
		sc.items = append(sc.items, it)
		return len(sc.items) <= limit
	})
}

// mergeScans puts the mailboxes' matches in one order. Where one ran out of time, nothing past where it reached can be placed.
func mergeScans(s *mailbox.Session, scans []*scan, order mail.Order, notes *result.Notes) (items []mailbox.Item, late bool) {
	var horizon time.Time
	for _, sc := range scans {
		items = append(items, sc.items...)
		late = late || sc.late
		if sc.late && sc.parts == nil && (horizon.IsZero() || order.Precedes(sc.reached.Date, horizon)) {
			horizon = sc.reached.Date
		}
	}
	if !horizon.IsZero() {
		notes.Warn("time ran out after searching %s %s; the cursor carries on from there", order.Towards(), s.Stamp(horizon))
	}
	slices.SortStableFunc(items, func(a, b mailbox.Item) int { return order.Compare(a.Date, b.Date) })
	return slices.DeleteFunc(items, func(it mailbox.Item) bool { return !horizon.IsZero() && order.Precedes(horizon, it.Date) }), late
}

func newestFirst(a, b mailbox.Item) int { return b.Date.Compare(a.Date) }

// matchCards gives the cards of as many items as fit.
func matchCards(
	ctx context.Context, s *mailbox.Session, items []mailbox.Item, se definition, scans []*scan, notes *result.Notes,
) ([]result.Card, error) {
	cards := []result.Card{}
	room := result.Room
	for i, card := range result.PreviewCards(ctx, s, items) {
		it := items[i]
		if len(scans) > 1 {
			card.Account = it.Mailbox.Name()
		} else if scans[0].folders == 1 {
			card.Folder = ""
		}
		if se.MinSize > 0 {
			card.Size = it.Size
		}
		if se.Filter.Attachment != "" {
			var err error
			if card.Attachments, err = result.ListAttachments(ctx, s, it, notes); err != nil {
				return nil, err
			}
		}
		room -= result.SizeOf(card)
		if room < 0 && len(cards) > 0 {
			notes.Warn("the page was cut to fit in one result; the cursor gives the rest")
			break
		}
		if len(it.Problems) > 0 {
			notes.Remark(it.ID, "malformed, and shown as well as it can be")
		}
		cards = append(cards, card)
		notes.Show(card)
		notes.MarkUntrusted()
	}
	return cards, nil
}

// advance moves each mailbox's position past what was shown of it.
func (page *searchPage) advance(scans []*scan, shown []mailbox.Item) {
	next := map[string]mailbox.Position{}
	for _, sc := range scans {
		if sc.parts != nil {
			next[sc.mailbox.Address] = page.At[sc.mailbox.Address]
			page.advanceParts(sc, shown)
			continue
		}
		at, count := page.At[sc.mailbox.Address], 0
		for _, it := range shown {
			if it.Mailbox == sc.mailbox {
				at.Pass(it.Message)
				count++
			}
		}
		// If all its matches were shown, what it looked at after them need not be looked at again.
		if count == len(sc.items) && sc.err == nil && !sc.reached.AtStart() {
			at = sc.reached
		}
		next[sc.mailbox.Address] = at
	}
	page.At = next
}

func (page *searchPage) advanceParts(sc *scan, shown []mailbox.Item) {
	if sc.err != nil {
		return
	}
	if page.Parts == nil {
		page.Parts = map[string][]part{}
	}
	page.Parts[sc.mailbox.Address] = sc.partsAfter(shown)
	for _, it := range shown {
		if it.Mailbox == sc.mailbox {
			page.ShownIDs = append(page.ShownIDs, it.ID)
		}
	}
}

// noteParts warns that the next page need not follow this one in date.
func (page *searchPage) noteParts(scans []*scan, notes *result.Notes) {
	beyond := "newer"
	if page.Order == mail.OldestFirst {
		beyond = "older"
	}
	for _, sc := range scans {
		if left := foldersLeft(page.Parts[sc.mailbox.Address]); left > 0 {
			notes.Warn("the folders of %s take too long to search together, so they are searched in turn, the inbox and Sent first; "+
				"the cursor carries on with the %d that are left, which can hold %s mail", sc.mailbox.Name(), left, beyond)
		}
	}
}
