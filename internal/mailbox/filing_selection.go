package mailbox

import (
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	mostFilingIDs = 1000
	// fewEnough messages are fetched one by one; for more, running their search again takes fewer requests.
	fewEnough = 20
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
}

// choose fixes the set that args name. Ids that name nothing go to failures.
func (s *Service) choose(ctx context.Context, args Selection, failures *Failures) (sel selection, err error) {
	if (len(args.IDs) == 0) == (args.Search == "") {
		return sel, mail.Errorf(mail.InvalidArgument, "give either ids or search").WithHint("search is the handle in a result of search_messages.")
	}
	if args.Search != "" {
		sel.handle = tidyID(args.Search)
		if sel.search, err = s.freeze(ctx, sel.handle); err != nil {
			return sel, err
		}
		sel.boxes = slices.DeleteFunc(slices.Clone(s.boxes), func(b *box) bool { return sel.search.Newest[b.address].Date.IsZero() })
		sel.count, err = store.Get(s.store, (*store.Tx).CountMembers, sel.handle)
		return sel, err
	}

	ids, err := checkIDs(args.IDs, mostFilingIDs)
	for _, id := range ids {
		t, err := s.resolve(ctx, id, args.Account)
		if err != nil {
			failures.fail(id, err)
			continue
		}
		if !slices.Contains(sel.ids, t.ID) {
			sel.ids = append(sel.ids, t.ID)
		}
		if !slices.Contains(sel.boxes, t.box) {
			sel.boxes = append(sel.boxes, t.box)
		}
	}
	sel.count = len(sel.ids)
	return sel, err
}

// checkAccount refuses a selection that reaches beyond the account that the call names.
func (s *Service) checkAccount(sel selection, account string) error {
	if account == "" {
		return nil
	}
	named, err := s.boxesOf(account)
	for _, b := range sel.boxes {
		if err == nil && !slices.Contains(named, b) && !slices.Contains(named, b.owner) {
			err = mail.Errorf(mail.InvalidArgument, "account is %s, but the selection covers %s", named[0].name(), b.name()).
				WithHint("Leave account out, or search in that account alone.")
		}
	}
	return err
}

// current gives the messages with these ids, from sel, as they are now.
func (s *Service) current(ctx context.Context, sel selection, ids []string) []mail.Result[item] {
	results := make([]mail.Result[item], len(ids))
	if sel.handle != "" && len(ids) > fewEnough {
		for _, b := range sel.boxes {
			s.findThroughSearch(ctx, sel.search, b, ids, results)
		}
	}
	var missing []string
	var indexes []int
	for i, id := range ids {
		if results[i].Value.id == "" {
			missing, indexes = append(missing, id), append(indexes, i)
		}
	}
	for i, result := range s.load(ctx, missing, "", mail.DetailEnvelope) {
		results[indexes[i]] = result
	}
	return results
}

// findThroughSearch fills in the results for those ids that still match, by searching only the dates that they span.
func (s *Service) findThroughSearch(ctx context.Context, se search, b *box, ids []string, results []mail.Result[item]) {
	wanted := map[mail.Ref]int{}
	var oldest, newest time.Time
	for i, id := range ids {
		if t, err := s.resolve(ctx, id, ""); err == nil && t.box == b {
			wanted[t.Ref] = i
			oldest, newest = earlier(oldest, t.Date), later(newest, t.Date)
		}
	}
	if len(wanted) == 0 {
		return
	}
	se.Since, se.Before = oldest.Truncate(time.Second), endOfSecond(newest)
	// What this misses, for whatever reason, is fetched by its id.
	_ = (&harvest{box: b}).scan(ctx, se, mail.DetailEnvelope, 0, func(it item) bool {
		if i, ok := wanted[it.Ref]; ok {
			it.id = ids[i]
			results[i].Value = it
			delete(wanted, it.Ref)
		}
		return len(wanted) > 0
	})
}
