package mailbox

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	mostFilingIDs = 1000
	// fewEnough messages are fetched one by one; for more, running their search again takes fewer requests.
	fewEnough = 20
	// stillCurrent is how long collecting a handle's members may take before they are read again.
	stillCurrent = 10 * time.Second
)

// Selection is the arguments that say which messages a filing tool works on.
type Selection struct {
	IDs     []string `json:"ids"`
	Search  string   `json:"search"`
	DryRun  bool     `json:"dry_run"`
	Account string   `json:"account"`
}

// selection is a fixed set of messages: short ids, or the members of a search handle.
type selection struct {
	ids    []string
	handle string
	search search
	boxes  []*box
	count  int
	// seen has, by id, the members that this call has just collected, so that they need not be read again.
	seen map[string]item
}

// choose fixes the set that args name. Ids that name nothing go to failures.
func (s *Service) choose(ctx context.Context, args Selection, failures *Failures) (selection, error) {
	switch {
	case (len(args.IDs) == 0) == (args.Search == ""):
		return selection{}, mail.Errorf(mail.InvalidArgument, "give either ids or search").
			WithHint("search is the handle in a result of search_messages.")
	case args.Search != "":
		return s.chooseMembers(ctx, tidyID(args.Search))
	}

	var sel selection
	ids, err := checkIDs(args.IDs, mostFilingIDs)
	if err != nil {
		return sel, err
	}
	for _, id := range ids {
		t, err := s.resolve(ctx, id, args.Account)
		if err != nil {
			failures.fail(id, err)
			continue
		}
		sel.ids = appendNew(sel.ids, t.ID)
		sel.boxes = appendNew(sel.boxes, t.box)
	}
	sel.count = len(sel.ids)
	return sel, nil
}

func (s *Service) chooseMembers(ctx context.Context, handle string) (sel selection, err error) {
	sel = selection{handle: handle}
	seen, begun := map[string]item{}, s.clock()
	sel.search, err = s.freeze(ctx, handle, func(it item) {
		if len(seen) < filingChunk {
			seen[it.id] = it
		}
	})
	if err != nil {
		return sel, err
	}
	sel.boxes = slices.DeleteFunc(slices.Clone(s.boxes), func(b *box) bool { return sel.search.Newest[b.address].atStart() })
	sel.count, err = store.Get(s.store, (*store.Tx).CountMembers, handle)
	// While many are collected, or a slow search goes on, the first may be moved, marked or withheld.
	if sel.count <= filingChunk && s.clock().Sub(begun) < stillCurrent {
		sel.seen = seen
	}
	return sel, err
}

// checkAccount refuses a selection that reaches beyond the account that the call names.
func (s *Service) checkAccount(sel selection, account string) error {
	if account == "" {
		return nil
	}
	named, err := s.boxesOf(account)
	if err != nil {
		return err
	}
	for _, b := range sel.boxes {
		if !slices.Contains(named, b) && !slices.Contains(named, b.owner) {
			return mail.Errorf(mail.InvalidArgument, "account is %s, but the selection covers %s", named[0].name(), b.name()).
				WithHint("Leave account out, or search in that account alone.")
		}
	}
	return nil
}

// current gives the messages with these ids, from sel, as they are now.
func (s *Service) current(ctx context.Context, sel selection, ids []string) []mail.Result[item] {
	found := map[string]item{}
	maps.Copy(found, sel.seen)
	missing := func() []string {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id].id != "" })
	}
	if wanted := missing(); sel.handle != "" && len(wanted) > fewEnough {
		for _, b := range sel.boxes {
			s.findThroughSearch(ctx, sel.search, b, wanted, found)
		}
	}
	loaded := s.load(ctx, missing(), "", mail.DetailEnvelope)

	results := make([]mail.Result[item], len(ids))
	for i, id := range ids {
		if it, ok := found[id]; ok {
			results[i].Value = it
		} else {
			results[i], loaded = loaded[0], loaded[1:]
		}
	}
	return results
}

// findThroughSearch adds to found those of ids that still match, by searching only the dates that they span.
func (s *Service) findThroughSearch(ctx context.Context, se search, b *box, ids []string, found map[string]item) {
	wanted := map[mail.Ref]string{}
	var oldest, newest time.Time
	for _, id := range ids {
		if t, err := s.resolve(ctx, id, ""); err == nil && t.box == b {
			wanted[t.Ref] = id
			oldest, newest = earlier(oldest, t.Date), later(newest, t.Date)
		}
	}
	if len(wanted) == 0 {
		return
	}
	se.Since, se.Before = oldest.Truncate(time.Second), endOfSecond(newest)
	// What this misses, for whatever reason, is fetched by its id.
	_ = (&scan{box: b}).runAll(ctx, se, func(it item) bool {
		if id, ok := wanted[it.Ref]; ok {
			it.id = id
			found[id] = it
			delete(wanted, it.Ref)
		}
		return len(wanted) > 0
	})
}
