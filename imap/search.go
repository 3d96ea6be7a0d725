package imap

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"golang.org/x/sync/errgroup"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// recentScan is how many of a folder's latest headers are read where the server's search is not trusted.
	recentScan = 200
	// localScan is how many messages are checked here for terms that the server will not search for.
	localScan = 500
	// fewLiterals is how many round trips one search may take for its terms. The spellings of "1 250" need that many.
	fewLiterals = 12
)

var errAskLess = errors.New("the server does not take such a search")

// finder is one search under way.
type finder struct {
	*backend
	query mail.Query
	scope *scope
	plan  plan
	// nearby is set for the first look for a parent.
	nearby bool
	// start is when the search began. The server's view of a folder must be no older.
	start time.Time
	// searchWorks is set once the server's own search has found something.
	searchWorks atomic.Bool
	// unmatched has, as keys, the Refs that were found only because they may be wrapped, or may mix widths.
	unmatched sync.Map
	// wrappedRefused is set once the server has refused to look for those.
	wrappedRefused atomic.Bool
	// charsetRefused is set once it has said that it takes only ASCII.
	charsetRefused atomic.Bool
}

func (b *backend) Search(ctx context.Context, q mail.Query) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		if q.ParentOf != nil {
			b.searchParent(ctx, q, yield)
		} else {
			(&finder{backend: b, query: q}).run(ctx, yield)
		}
	}
}

func (f *finder) run(ctx context.Context, yield func(mail.Message, error) bool) {
	stubs, err := f.begin(ctx)
	if err != nil {
		yield(mail.Message{}, err)
		return
	}
	if f.plan.scansHere() {
		stubs = f.limitLocalScan(stubs)
	}
	if f.plan.asWritten != "" && !yield(mail.Message{}, mail.AccentGap(f.plan.asWritten)) {
		return
	}
	if f.wrappedRefused.Load() && !yield(mail.Message{}, mail.WrapperGap()) {
		return
	}
	if yield, goOn := f.withWidthGap(yield); goOn {
		f.deliver(ctx, stubs, yield)
	}
}

// begin gives the matches with only Ref and Date filled in.
func (f *finder) begin(ctx context.Context) (stubs mail.Stream, err error) {
	if f.scope, f.start, err = f.prepare(ctx, f.query.Folders, !f.query.WithDoubles); err != nil {
		return nil, err
	}
	messages := 0
	for _, folder := range f.scope.folders {
		messages += folder.Total
	}
	f.query = asNames(f.query, messages)
	for server := firstAbility(f.query); ; server++ {
		if f.charsetRefused.Load() {
			server = takesASCII
		}
		if f.plan, err = newPlan(withoutASCIILabels(f.query), server, messages); err != nil {
			return nil, err
		}
		if f.plan.needless {
			return f.query.Order.Merge(), nil
		}
		if server == takesSpellings && f.plan.unmixed != "" && messages <= fewBodies {
			continue // With less, the terms are checked here, in any width.
		}
		if stubs, err = f.listFolders(ctx); !errors.Is(err, errAskLess) {
			return stubs, err
		}
	}
}

// prepare readies the mailbox for a look through folders, and gives the time from which the server's views will do.
func (b *backend) prepare(ctx context.Context, folders []mail.Folder, hideDoubles bool) (within *scope, start time.Time, err error) {
	start = time.Now()
	t, err := b.tree(ctx)
	if err != nil {
		return nil, start, err
	}
	inSent := slices.ContainsFunc(folders, func(f mail.Folder) bool { return f.Role == mail.RoleSent })
	within = t.scope(folders)
	if hideDoubles && inSent {
		within.doubles = b.doublesInSent(ctx)
	}
	return within, start, nil
}

// listFolders runs the first round in every folder, and merges what they find. The folders with a role go before
// any sweep, so that a search which the server does not take is refused a few times, and not in every folder.
func (f *finder) listFolders(ctx context.Context) (mail.Stream, error) {
	listings := map[mail.FolderID]*listing{}
	for _, folder := range f.scope.folders {
		listings[folder.ID] = newListing(f, folder)
	}
	swept, first := sweepable(f.scope.folders)
	if len(first) == 0 && len(swept) > 0 {
		first, swept = swept[:1], swept[1:]
	}
	first, err := f.pool.ruleOut(ctx, first, f.quickKey())
	if err != nil {
		return nil, err
	}
	if err := advanceEach(ctx, first, listings); err != nil {
		return nil, err
	}
	if err := f.sweepFolders(ctx, swept, listings); err != nil {
		return nil, err
	}
	if err := advanceEach(ctx, swept, listings); err != nil {
		return nil, err
	}
	var streams []mail.Stream
	for _, folder := range f.scope.folders {
		if l := listings[folder.ID]; len(l.ready) > 0 || l.err != nil {
			streams = append(streams, l.stream(ctx))
		}
	}
	return f.query.Order.Merge(streams...), nil
}

// advanceEach advances the listings of folders, a few at once.
func advanceEach(ctx context.Context, folders []mail.Folder, listings map[mail.FolderID]*listing) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFolders)
	for _, folder := range folders {
		group.Go(func() (err error) {
			defer jobs.RecoverInto(&err)
			// Connections are cut when their context ends, so only folders not yet begun heed another's failure.
			if groupCtx.Err() != nil {
				return mail.AsError(groupCtx.Err())
			}
			l := listings[folder.ID]
			l.advance(ctx)
			return unlessIsolated(l.err)
		})
	}
	return group.Wait()
}

func (f *finder) expected() int { return cmp.Or(f.query.Expect, expectAll) }

func (f *finder) byID() bool { return f.query.MessageID != "" || f.query.MarkerKey != "" }

// matches opens a folder, and asks for the UIDs that fit the plan.
func (f *finder) matches(c *conn, folder mail.Folder) ([]goimap.UID, error) {
	if f.byID() && f.query.ParentOf == nil {
		c.distrustOlder(f.start) // Whether mail has left is too important for a view that may lag.
	}
	if c.waitsForLiterals() && f.plan.respelt && literals(f.plan.criteria)+literals(f.plan.mixes...) > fewLiterals {
		return nil, mail.Errorf(mail.Unsupported, "%w", errAskLess)
	}
	var uids, wrapped []goimap.UID
	var errSearch error
	if err := c.searchIn(folder, f.start, func() { uids, wrapped, errSearch = f.searchWithWrapped(c, folder) }); err != nil {
		return nil, err
	}
	if c.state.NumMessages == 0 && len(uids)+len(wrapped) == 0 {
		return nil, nil
	}
	if err := f.searchFailure(c.server, errSearch); err != nil {
		return nil, err
	}
	if len(uids) == 0 && f.mayHaveMissed(folder) {
		latest, err := c.latest(f.plan.criteria.Since, f.plan.criteria.Before)
		return f.addWrapped(c.space(), f.matchingEnvelopes(c.space(), latest), wrapped), err
	}
	if len(uids) > 0 {
		f.searchWorks.Store(true)
	}
	return f.addWrapped(c.space(), uids, wrapped), nil
}

// searchFailure explains the error of a SEARCH. A refusal to look for an id is none, since a scan can stand in.
func (f *finder) searchFailure(server endpoint, err error) error {
	reply := refusal(err)
	switch {
	case reply == nil:
		return err
	case f.plan.mayAskLess():
		if reply.Code == goimap.ResponseCodeBadCharset {
			f.charsetRefused.Store(true)
		}
		return mail.Errorf(mail.Unsupported, "%w", errAskLess)
	case f.query.Native != "":
		return mail.Errorf(mail.InvalidArgument, "%s refused native_query: %s", server, oneLine(reply.Text)).
			WithHint("Use the other arguments, which work on every server.")
	case f.byID():
		return nil
	}
	return err
}

// mayHaveMissed reports whether to doubt a search that found nothing. Some servers miss recent mail,
// or any header that they do not index.
func (f *finder) mayHaveMissed(folder mail.Folder) bool {
	return f.query.Native == "" && !f.nearby && (f.byID() || f.plan.hasTerms && folder.Role == mail.RoleInbox)
}

// matchingEnvelopes checks messages against the query here, in place of the server.
func (f *finder) matchingEnvelopes(space uidSpace, envelopes records) (uids []goimap.UID) {
	q := f.query
	q.HasAttachments = nil // A header does not tell.
	for _, uid := range envelopes.uids() {
		m := space.message(envelopes[uid])
		if q.MatchesEnvelope(m) && hasText(q.Text, m, "") {
			uids = append(uids, uid)
		}
	}
	return uids
}

// latest gives the envelopes of the open folder's last messages, among them those within days that may be zero.
func (c *conn) latest(since, before time.Time) (records, error) {
	items := headerItems(envelopeFields...)
	if since.IsZero() && before.IsZero() || c.state.NumMessages <= recentScan {
		return c.fetchLast(recentScan, items)
	}
	uids, err := c.search(goimap.SearchCriteria{Since: since, Before: before})
	if err != nil {
		return nil, err
	}
	return c.fetch(highest(uids, recentScan), items)
}

// limitLocalScan ends stubs after localScan of them, and says so if there were more.
func (f *finder) limitLocalScan(stubs mail.Stream) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		scanned := 0
		for stub, err := range stubs {
			if err == nil {
				scanned++
			}
			if scanned > localScan {
				const cutShort = "%s cannot search for %q, so only the %s %d messages were checked, %s %s"
				order := f.query.Order
				yield(mail.Message{}, mail.Errorf(mail.Incomplete, cutShort, f.imap, f.plan.nonASCII[0],
					order.First(), localScan, order.Towards(), stub.Date.Format(time.DateOnly)).
					WithHint("Add an ASCII word or a folder, or set since or before to search another period."))
				return
			}
			if !yield(stub, err) {
				return
			}
		}
	}
}

// deliver fetches what stubs name, a page at a time.
func (f *finder) deliver(ctx context.Context, stubs mail.Stream, yield func(mail.Message, error) bool) {
	pass := func(m mail.Message, err error) (goOn bool) {
		return yield(m, err) && (err == nil || mail.CodeOf(err) == mail.Incomplete)
	}
	var page []mail.Ref
	size := min(f.expected(), batchSize)
	flush := func() (goOn bool) {
		for _, r := range f.read(ctx, page) {
			if !pass(r.Value, r.Err) {
				return false
			}
		}
		page, size = page[:0], min(size*2, batchSize)
		return true
	}
	for stub, err := range stubs {
		if err != nil {
			if !flush() || !pass(mail.Message{}, err) {
				return
			}
			continue
		}
		page = append(page, stub.Ref)
		if len(page) == size && !flush() {
			return
		}
	}
	flush()
}

// read gives the messages of a page that match, in order. Text is fetched only for those.
func (f *finder) read(ctx context.Context, page []mail.Ref) (matching []mail.Result[mail.Message]) {
	how := reading{detail: f.query.Detail, start: f.start}
	how.wanted = func(m mail.Message) bool { return !f.scope.outside[m.Folder] && f.query.MatchesEnvelope(m) }
	unchecked := f.plan.unchecked
	if len(unchecked) > 0 {
		how.detail = mail.DetailFull
	}
	loaded := f.load(ctx, page, how)
	f.judgeMixes(ctx, loaded)
	for _, r := range loaded {
		switch {
		case errors.Is(r.Err, errMessageGone):
			continue
		case isIsolated(r.Err):
			r.Err = mail.Errorf(mail.Incomplete, "a message could not be read: %w", r.Err)
		case r.Err == nil && !f.admits(&r.Value, unchecked):
			continue
		}
		matching = append(matching, r)
	}
	return matching
}

// admits reports whether m is to be delivered, and sets its Unmatched.
func (f *finder) admits(m *mail.Message, unchecked []string) bool {
	if !f.query.MatchesEnvelope(*m) || !f.scope.admits(*m) {
		return false
	}
	_, unmatched := f.unmatched.Load(m.Ref)
	m.Unmatched = unmatched || len(unchecked) > 0 && !hasText(unchecked, *m, m.Body.Text+" "+render.Plain(m.Body.HTML))
	return !m.Unmatched || m.HidesText && f.query.OrWrapped
}
