package filing

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/values"
	"github.com/m365mail/m365mail/internal/usecase/argument"
	"github.com/m365mail/m365mail/internal/usecase/result"
	"github.com/m365mail/m365mail/internal/usecase/search"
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
	ids       []string
	handle    string
	set       search.Set
	mailboxes []*mailbox.Mailbox
	count     int
	// seen has, by id, the members that this call has just collected, so that they need not be read again.
	seen map[string]mailbox.Item
}

// chooseMessages fixes the set that args name. Ids that name nothing go to failures.
func chooseMessages(ctx context.Context, s *mailbox.Session, args Selection, failures *result.Failures) (selection, error) {
	switch {
	case (len(args.IDs) == 0) == (args.Search == ""):
		return selection{}, mail.Errorf(mail.InvalidArgument, "give either ids or search").
			WithHint("search is the handle in a result of search_messages.")
	case args.Search != "":
		return chooseMembers(ctx, s, mailbox.TidyID(args.Search))
	}

	var sel selection
	ids, err := argument.IDs(args.IDs, mostFilingIDs)
	if err != nil {
		return sel, err
	}
	for i, resolved := range s.ResolveAll(ctx, ids, args.Account) {
		if resolved.Err != nil {
			failures.Fail(ids[i], resolved.Err)
			continue
		}
		sel.ids = values.AppendNew(sel.ids, resolved.Value.ID)
		sel.mailboxes = values.AppendNew(sel.mailboxes, resolved.Value.Mailbox)
	}
	sel.count = len(sel.ids)
	return sel, nil
}

func chooseMembers(ctx context.Context, s *mailbox.Session, handle string) (sel selection, err error) {
	sel = selection{handle: handle}
	seen, begun := map[string]mailbox.Item{}, s.Clock()
	sel.set, err = search.Members(ctx, s, handle, func(it mailbox.Item) {
		if len(seen) < filingChunk {
			seen[it.ID] = it
		}
	})
	if err != nil {
		return sel, err
	}
	sel.mailboxes, sel.count = sel.set.Mailboxes, sel.set.Count
	// While many are collected, or a slow search goes on, the first may be moved, marked or withheld.
	if sel.count <= filingChunk && s.Clock().Sub(begun) < stillCurrent {
		sel.seen = seen
	}
	return sel, nil
}

// checkAccount refuses a selection that reaches beyond the account that the call names.
func checkAccount(s *mailbox.Session, sel selection, account string) error {
	if account == "" {
		return nil
	}
	named, err := s.MailboxesOf(account)
	if err != nil {
		return err
	}
	for _, b := range sel.mailboxes {
		if !slices.Contains(named, b) && !slices.Contains(named, b.Owner) {
			return mail.Errorf(mail.InvalidArgument, "account is %s, but the selection covers %s", named[0].Name(), b.Name()).
				WithHint("Leave account out, or search in that account alone.")
		}
	}
	return nil
}

// currentItems gives the messages with these ids, from sel, as they are now.
func currentItems(ctx context.Context, s *mailbox.Session, sel selection, ids []string) []mail.Result[mailbox.Item] {
	found := map[string]mailbox.Item{}
	maps.Copy(found, sel.seen)
	missing := func() []string {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id].ID != "" })
	}
	if wanted := missing(); sel.handle != "" && len(wanted) > fewEnough {
		for _, b := range sel.mailboxes {
			sel.set.Find(ctx, b, wanted, found)
		}
	}
	loaded := s.Load(ctx, missing(), "", mail.DetailEnvelope)

	results := make([]mail.Result[mailbox.Item], len(ids))
	for i, id := range ids {
		if it, ok := found[id]; ok {
			results[i].Value = it
		} else {
			results[i], loaded = loaded[0], loaded[1:]
		}
	}
	return results
}
