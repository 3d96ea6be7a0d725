package mailbox

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// SearchArgs are the arguments of search_messages.
type SearchArgs struct {
	Filter
	GroupBy string `json:"group_by"`
	Limit   int    `json:"limit"`
	Cursor  string `json:"cursor"`
}

// SearchResult is the result of search_messages. It has messages or groups.
type SearchResult struct {
	Messages []Card  `json:"messages,omitzero"`
	Groups   []Group `json:"groups,omitzero"`
	Search   string  `json:"search,omitempty"`
	Total    *int    `json:"total,omitempty"`
	Cursor   string  `json:"cursor,omitempty"`
	Notes
}

// searchPage is a search with how far it has been shown. It is stored behind a cursor.
type searchPage struct {
	Search  search `json:"search"`
	Handle  string `json:"handle"`
	GroupBy string `json:"group_by,omitempty"`
	// Shown counts the messages or groups so far.
	Shown int                 `json:"shown"`
	At    map[string]position `json:"at,omitempty"`
	// Gaps is set once part of the search has failed, so that no total is claimed.
	Gaps bool `json:"gaps,omitempty"`
}

// SearchMessages gives one page of matches, or of groups of them.
func (s *Service) SearchMessages(ctx context.Context, args SearchArgs) (*SearchResult, error) {
	result := &SearchResult{}
	limit, err := pageSize(args.Limit, 25, 500, &result.Notes)
	if err != nil {
		return nil, err
	}
	page, err := s.searchPage(args)
	if err != nil {
		return nil, err
	}
	boxes, err := s.boxesOf(page.Search.Filter.Account)
	if err != nil {
		return nil, err
	}
	s.noteWithheld(&result.Notes)
	args.noteOtherSpelling(&result.Notes)
	if page.GroupBy != "" {
		err = s.listGroups(ctx, boxes, page, limit, result)
	} else {
		err = s.listMatches(ctx, boxes, page, limit, result)
	}
	if result.Total != nil && *result.Total == 0 {
		page.Search.Filter.explainNoMatch(&result.Notes)
	}
	return result, err
}

func (s *Service) searchPage(args SearchArgs) (searchPage, error) {
	if args.Cursor == "" {
		se, err := s.newSearch(args.Filter)
		return searchPage{Search: se, GroupBy: args.GroupBy}, err
	}
	page, err := getCursor[searchPage](s, "search_messages", args.Cursor)
	given, stored := args.Filter, page.Search.Filter
	given.Account, stored.Account = "", ""
	if err == nil && given != (Filter{}) && store.Digest(given) != store.Digest(stored) {
		err = mail.Errorf(mail.InvalidArgument, "the cursor belongs to a search with other arguments").WithHint("Give the cursor alone, or leave it out to search afresh.")
	}
	return page, err
}

// harvest is what one mailbox gave for a page.
type harvest struct {
	box   *box
	items []item
	// reached is where looking stopped, and late whether that was for lack of time.
	reached position
	late    bool
	folders int
	gaps    []error
	err     error
}

// gather runs work on each mailbox at once. If one mailbox of several fails, that is a warning.
func gather(ctx context.Context, boxes []*box, notes *Notes, work func(context.Context, *harvest) error) (harvests []*harvest, gaps bool, _ error) {
	limited, stop := working(ctx)
	defer stop()
	var running sync.WaitGroup
	for _, b := range boxes {
		h := &harvest{box: b}
		harvests = append(harvests, h)
		running.Go(func() {
			defer contain(&h.err)
			if h.err = work(limited, h); limited.Err() != nil && ctx.Err() == nil && !h.reached.Date.IsZero() {
				h.late, h.err, h.gaps = true, nil, nil
			}
		})
	}
	running.Wait()
	if !slices.ContainsFunc(harvests, func(h *harvest) bool { return h.err == nil }) {
		return nil, false, harvests[0].err
	}
	for _, h := range harvests {
		if h.err != nil {
			h.items = nil
			notes.warn("%s was not searched: %v", h.box.name(), h.err)
		}
		for _, gap := range h.gaps {
			notes.warn("%s: %v", h.box.name(), gap)
		}
		gaps = gaps || h.err != nil || len(h.gaps) > 0
	}
	return harvests, gaps, nil
}

// scan passes a mailbox's matches to visit, until that says stop.
func (h *harvest) scan(ctx context.Context, se search, detail mail.Detail, expect int, visit func(item) bool) error {
	q, err := se.query(ctx, h.box, detail)
	if err != nil {
		return err
	}
	q.Expect, h.folders = expect, len(q.Folders)
	for it, err := range se.run(ctx, h.box, q, &h.reached) {
		switch {
		case mail.CodeOf(err) == mail.Incomplete:
			h.gaps = append(h.gaps, err)
		case err != nil:
			return err
		case !visit(it):
			return nil
		}
	}
	return nil
}

func (s *Service) listMatches(ctx context.Context, boxes []*box, page searchPage, limit int, result *SearchResult) error {
	harvests, gaps, err := gather(ctx, boxes, &result.Notes, func(ctx context.Context, h *harvest) error {
		return h.pageOf(ctx, page, limit)
	})
	if err != nil {
		return err
	}
	page.Gaps = page.Gaps || gaps
	items, more := s.merge(harvests, &result.Notes)
	more = more || len(items) > limit
	items = items[:min(limit, len(items))]

	var keepHandle []func(*store.Tx) error
	if page.Handle == "" && (len(items) > 0 || more) {
		page.Handle = store.NewID(store.SearchID)
		for _, h := range harvests {
			s.noteNewest(ctx, &page.Search, h, limit)
		}
		keepHandle = append(keepHandle, s.keepSearch(page.Handle, page.Search))
	}
	if err := s.identify(items, keepHandle...); err != nil {
		return err
	}
	if result.Messages, err = s.matchCards(items, page.Search, harvests, &result.Notes); err != nil {
		return err
	}

	result.Search = page.Handle
	page.Shown += len(result.Messages)
	if more || len(result.Messages) < len(items) {
		page.advance(harvests, items[:len(result.Messages)])
		result.Cursor, err = putCursor(s, "search_messages", page)
	} else if !page.Gaps {
		result.Total = &page.Shown
	}
	return err
}

// pageOf collects one more match than a page holds, to learn whether there are more.
func (h *harvest) pageOf(ctx context.Context, page searchPage, limit int) error {
	backend, err := h.box.reader(ctx)
	if err != nil {
		return err
	}
	blind := !page.Search.namesFolder() && !backend.Traits().SeesNewFolders
	for again := true; ; again = false {
		begun := h.box.service.clock()
		before, err := h.box.folders(ctx, known)
		if err != nil {
			return err
		}
		h.items, h.gaps, h.reached = nil, nil, page.At[h.box.address].clone()
		err = h.scan(ctx, page.Search, mail.DetailPreview, limit+1, func(it item) bool {
			h.items = append(h.items, it)
			return len(h.items) <= limit
		})
		if ctx.Err() != nil || !again {
			return err
		}
		// A folder that is gone, or one that is new, means that the list in memory misled the search.
		// So the list is checked before a search says that there is no more.
		maxAge := known
		if mail.CodeOf(err) == mail.NotFound || len(h.gaps) > 0 || blind && len(h.items) <= limit {
			maxAge = h.box.service.clock().Sub(begun)
		}
		if after, treeErr := h.box.folders(ctx, maxAge); treeErr != nil || maps.Equal(before.withheld, after.withheld) {
			return err
		}
	}
}

// merge puts the mailboxes' matches in one order. Where one ran out of time, nothing older than it reached can be placed.
func (s *Service) merge(harvests []*harvest, notes *Notes) (items []item, more bool) {
	var horizon time.Time
	for _, h := range harvests {
		items = append(items, h.items...)
		if h.late && h.reached.Date.After(horizon) {
			horizon = h.reached.Date
		}
	}
	if !horizon.IsZero() {
		notes.warn("time ran out after searching back to %s; the cursor carries on from there", s.stamp(horizon))
	}
	slices.SortStableFunc(items, func(a, b item) int { return b.Date.Compare(a.Date) })
	return slices.DeleteFunc(items, func(it item) bool { return it.Date.Before(horizon) }), !horizon.IsZero()
}

func (s *Service) matchCards(items []item, se search, harvests []*harvest, notes *Notes) ([]Card, error) {
	cards := []Card{}
	room := resultRoom
	for _, it := range items {
		card := s.previewCard(it)
		if len(harvests) > 1 {
			card.Account = it.box.name()
		} else if harvests[0].folders == 1 {
			card.Folder = ""
		}
		if se.Filter.Attachment != "" {
			var err error
			if card.Attachments, err = s.listAttachments(it, notes); err != nil {
				return nil, err
			}
		}
		if room -= sizeOf(card); room < 0 && len(cards) > 0 {
			notes.warn("the page was cut to fit in one result; the cursor gives the rest")
			break
		}
		if len(it.Problems) > 0 {
			notes.remark(it.id, "malformed, and shown as well as it can be")
		}
		cards = append(cards, card)
		notes.distrust()
	}
	return cards, nil
}

// advance moves each mailbox's position past what was shown of it.
func (page *searchPage) advance(harvests []*harvest, shown []item) {
	next := map[string]position{}
	for _, h := range harvests {
		at, count := page.At[h.box.address], 0
		for _, it := range shown {
			if it.box == h.box {
				at.pass(it.Message)
				count++
			}
		}
		if count == len(h.items) && h.err == nil && !h.reached.Date.IsZero() {
			at = h.reached
		}
		next[h.box.address] = at
	}
	page.At = next
}
