package imap

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"golang.org/x/sync/errgroup"

	"github.com/m365mail/m365mail/internal/content/compose"
	"github.com/m365mail/m365mail/internal/content/mailparse"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// threadRounds bounds the chase through mail that names only its parent.
	threadRounds = 50
	// idsPerSearch keeps a SEARCH short enough for every server.
	idsPerSearch = 15
	// A stretch of a subject is searched for if it has at least minSubject bytes, and then by its first maxSubject.
	minSubject = 3
	maxSubject = 100
)

var linkFields = []string{"Message-ID", "In-Reply-To", "References"}

// conversation gathers mail that is linked by Message-ID, In-Reply-To and References.
type conversation struct {
	*backend
	// folders is where to look. The first message is in home.
	folders []mail.Folder
	home    mail.FolderID
	start   time.Time
	// sweep is nil until it is needed.
	sweep *sweep

	// ids holds the conversation's Message-IDs, and whether each has been searched for.
	ids     map[string]bool
	members map[mail.Ref]bool
	// searchWorks is set once a search for ids has found something.
	searchWorks atomic.Bool

	mu sync.Mutex
	// candidates may turn out to be members, and have the ids that they name.
	candidates map[mail.Ref][]string
}

func (b *backend) Thread(ctx context.Context, m mail.Message, folders []mail.Folder, detail mail.Detail) ([]mail.Message, error) {
	within, start, err := b.prepare(ctx, folders, true)
	if err != nil {
		return nil, err
	}
	t := &conversation{
		backend: b, folders: within.folders, home: m.Folder, start: start,
		ids: map[string]bool{}, members: map[mail.Ref]bool{}, candidates: map[mail.Ref][]string{},
	}
	t.admit(m.Ref, links(m))
	gap := t.followInTime(ctx, plainestRun(compose.BareSubject(m.Subject)))
	if gap != nil && mail.CodeOf(gap) != mail.Incomplete {
		return nil, gap
	}
	var thread []mail.Message
	for i, r := range b.load(ctx, t.refs(m.Ref), reading{detail: detail, start: start}) {
		isFirst := i == 0
		switch {
		case r.Err != nil && (isFirst || mail.CodeOf(r.Err) != mail.NotFound):
			return nil, r.Err
		case r.Err == nil && (within.admits(r.Value) || isFirst):
			thread = append(thread, r.Value)
		}
	}
	return thread, gap
}

// followInTime is follow, but keeps a third of the caller's time for reading what has been found by then.
func (t *conversation) followInTime(ctx context.Context, subject string) error {
	deadline, limited := ctx.Deadline()
	if !limited {
		return t.follow(ctx, subject)
	}
	searching, stop := context.WithTimeout(ctx, time.Until(deadline)*2/3)
	defer stop()
	err := t.follow(searching, subject)
	if err == nil || searching.Err() == nil || ctx.Err() != nil {
		return err
	}
	t.grow()
	return mail.Errorf(mail.Incomplete, "time ran out before all %d folders were searched; reading it again may find more", len(t.folders))
}

// follow searches for the conversation's ids until it meets no new ones. Several providers find nothing
// in References, so in the first round the subject, if there is one, nets candidates too.
func (t *conversation) follow(ctx context.Context, subject string) error {
	for round := range threadRounds {
		keys := t.nextKeys()
		if len(keys) == 0 {
			return nil
		}
		gather := func(c *conn, folder mail.Folder) error { return t.gatherBySearch(c, folder, keys, subject) }
		find := func(s *sweep) (byFolder, error) { return sweepBySearch(ctx, s, keys, subject) }
		if err := t.inEachFolder(ctx, eitherKey(keys, subject), gather, find); err != nil {
			return err
		}
		// A search that cannot even find the first message is not to be trusted.
		if round == 0 && !t.searchWorks.Load() {
			find := func(s *sweep) (byFolder, error) { return s.latest(ctx, time.Time{}, time.Time{}) }
			if err := t.inEachFolder(ctx, nil, t.gatherLatest, find); err != nil {
				return err
			}
		}
		t.grow()
		subject = ""
	}
	return mail.Errorf(mail.Incomplete, "the conversation was followed for only %d steps; read on from its ends", threadRounds)
}

// nextKeys gives the searches for those ids that have not been searched for.
func (t *conversation) nextKeys() (keys []goimap.SearchCriteria) {
	var fresh []goimap.SearchCriteria
	for _, id := range slices.Sorted(maps.Keys(t.ids)) {
		if !t.ids[id] {
			t.ids[id], fresh = true, append(fresh, termKey(id, linkFields))
		}
	}
	for group := range slices.Chunk(fresh, idsPerSearch) {
		keys = append(keys, anyOf(group...))
	}
	return keys
}

// eitherKey is one search for all that a round looks for, or nil if that would be too long.
func eitherKey(keys []goimap.SearchCriteria, subject string) *goimap.SearchCriteria {
	switch {
	case len(keys) > 1:
		return nil
	case subject == "":
		return &keys[0]
	}
	return new(anyOf(keys[0], headerKey("Subject", subject)))
}

// inEachFolder runs gather in every folder that can be opened, or has find do the same for many at once. The home folder
// goes first and alone, since it is probably open, and shows the rest whether the server's search works. key is for ruleOut.
func (t *conversation) inEachFolder(
	ctx context.Context, key *goimap.SearchCriteria, gather func(*conn, mail.Folder) error, find func(*sweep) (byFolder, error),
) error {
	rest := slices.Clone(t.folders)
	if i := slices.IndexFunc(rest, func(f mail.Folder) bool { return f.ID == t.home }); i >= 0 {
		if err := t.visit(ctx, rest[i:i+1], gather); err != nil {
			return err
		}
		rest = slices.Delete(rest, i, i+1)
	}
	swept, others := sweepable(rest)
	others, err := t.pool.ruleOut(ctx, others, key)
	if err != nil {
		return err
	}
	if err := t.visit(ctx, others, gather); err != nil {
		return err
	}
	left, err := t.inSweptFolders(ctx, swept, find)
	if err != nil {
		return err
	}
	return t.visit(ctx, left, gather)
}

// visit runs gather in those of folders that can be opened, a few at once.
func (t *conversation) visit(ctx context.Context, folders []mail.Folder, gather func(*conn, mail.Folder) error) error {
	var group errgroup.Group
	group.SetLimit(parallelFolders)
	for _, folder := range folders {
		group.Go(func() (err error) {
			defer jobs.RecoverInto(&err)
			err = t.pool.do(ctx, folder.ID, func(c *conn) error { return gather(c, folder) })
			if code := mail.CodeOf(err); isIsolated(err) && (code == mail.NotFound || code == mail.PermissionDenied) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

// gatherBySearch takes what a search finds in a folder for candidates.
func (t *conversation) gatherBySearch(c *conn, folder mail.Folder, keys []goimap.SearchCriteria, subject string) error {
	var uids []goimap.UID
	var errSearch error
	if err := c.searchIn(folder, t.start, func() { uids, errSearch = t.search(c, keys, subject) }); err != nil {
		return err
	}
	if refusal(errSearch) != nil {
		return t.gatherLatest(c, folder)
	} else if errSearch != nil {
		return errSearch
	}
	found, err := c.fetch(t.unseen(c.space(), uids), headerItems(linkFields...))
	t.consider(c.space(), found)
	return err
}

// gatherLatest takes a folder's latest messages for candidates.
func (t *conversation) gatherLatest(c *conn, folder mail.Folder) error {
	if err := c.catchUp(folder.ID, t.start); err != nil {
		return err
	}
	found, err := c.fetchLast(recentScan, headerItems(linkFields...))
	t.consider(c.space(), found)
	return err
}

// search gives the messages that match any of keys, and the latest that have the subject.
func (t *conversation) search(c *conn, keys []goimap.SearchCriteria, subject string) (uids []goimap.UID, err error) {
	if subject != "" && len(keys) == 1 && t.searchWorks.Load() {
		// One command will do, unless the subject is a common one.
		either, err := c.search(anyOf(keys[0], headerKey("Subject", subject)))
		if err != nil || len(either) <= recentScan {
			return either, err
		}
	}
	asked := slices.Clone(keys)
	if subject != "" {
		asked = append(asked, headerKey("Subject", subject))
	}
	found, err := c.searchEach(asked)
	if err != nil {
		return nil, err
	}
	if uids = slices.Concat(found[:len(keys)]...); len(uids) > 0 {
		t.searchWorks.Store(true)
	}
	return append(uids, highest(slices.Concat(found[len(keys):]...), recentScan)...), nil
}

// unseen gives, once each, those of uids that are not candidates yet.
func (t *conversation) unseen(space uidSpace, uids []goimap.UID) []goimap.UID {
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.Sort(uids)
	return slices.DeleteFunc(slices.Compact(uids), func(uid goimap.UID) bool { return t.candidates[space.ref(uid)] != nil })
}

func (t *conversation) consider(space uidSpace, found records) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for uid, m := range found.visible() {
		t.candidates[space.ref(uid)] = links(mailparse.Header(content(m)))
	}
}

// grow admits every candidate that names one of the conversation's ids, and with it the others that it names.
func (t *conversation) grow() {
	for grew := true; grew; {
		grew = false
		for ref, ids := range t.candidates {
			if !t.members[ref] && slices.ContainsFunc(ids, t.hasID) {
				t.admit(ref, ids)
				grew = true
			}
		}
	}
}

func (t *conversation) admit(ref mail.Ref, ids []string) {
	t.members[ref] = true
	for _, id := range ids {
		if !t.hasID(id) {
			t.ids[id] = false
		}
	}
}

func (t *conversation) hasID(id string) bool {
	_, has := t.ids[id]
	return has
}

// refs gives the members in the order of folders, after first, so that it is not the one taken for a double.
func (t *conversation) refs(first mail.Ref) []mail.Ref {
	byFolder := map[mail.FolderID][]mail.Ref{}
	for _, ref := range slices.Sorted(maps.Keys(t.members)) {
		if at, _ := parseRef(ref); ref != first {
			byFolder[at.folder] = append(byFolder[at.folder], ref)
		}
	}
	refs := []mail.Ref{first}
	for _, folder := range t.folders {
		refs = append(refs, byFolder[folder.ID]...)
	}
	return refs
}

// links gives the Message-IDs that m has or names.
func links(m mail.Message) []string {
	// Of a long chain, the root and the nearest ancestors are enough.
	chain := m.References
	if len(chain) > 2*idsPerSearch {
		chain = slices.Concat(chain[:1], chain[len(chain)-idsPerSearch:])
	}
	ids := slices.Concat([]string{m.MessageID, m.InReplyTo}, chain)
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" || !isPlain(id) })
}

// plainestRun is the longest stretch of a subject that any server can search for, if that is distinctive.
func plainestRun(subject string) string {
	var longest string
	for run := range strings.FieldsFuncSeq(subject, func(r rune) bool { return !isPlain(string(r)) }) {
		run = strings.TrimSpace(run)
		if len(run) >= minSubject && len(run) > len(longest) {
			longest = run
		}
	}
	return longest[:min(len(longest), maxSubject)]
}
