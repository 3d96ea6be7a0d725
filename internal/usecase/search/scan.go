package search

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/jobs"
	"github.com/m365mail/m365mail/internal/usecase/result"
)

// scan is a search's pass through one mailbox.
type scan struct {
	mailbox *mailbox.Mailbox
	// items are the matches that the scan's user chose to keep.
	items []mailbox.Item
	// reached is where looking stopped, and late whether that was for lack of time.
	reached mailbox.Position
	late    bool
	// parts is set once the folders are searched a few at a time. reached then stays where they all began.
	parts []part
	// folders is how many were searched.
	folders int
	// gaps are the parts that could not be searched, and err is why none could.
	gaps []error
	err  error
	// doubts are the gaps that a repeat would not close, such as other spellings of a name. They rule out a total, but not a handle.
	doubts []error
	// sample is the first few matches, and spelt the spellings of the text that the scan has learnt.
	sample []mail.Message
	spelt  []string
	// began is when the server was first asked, and listed what a [mail.Lister] has told of its matches.
	began  time.Time
	listed []mail.RefSet
}

// run passes the matches after sc.reached to visit, until that says stop. expect is for [mail.Query.Expect].
func (sc *scan) run(ctx context.Context, se definition, detail mail.Detail, expect int, visit func(mailbox.Item) bool) error {
	t, err := se.terms()
	if err != nil {
		return err
	}
	q, err := se.query(ctx, sc.mailbox, detail)
	if err != nil {
		return err
	}
	var listing sync.Mutex
	q.Expect, q.Listed = expect, func(set mail.RefSet) {
		listing.Lock()
		defer listing.Unlock()
		sc.listed = append(sc.listed, set)
	}
	sc.folders, sc.began = len(q.Folders), sc.mailbox.Session.Clock()
	passes, err := se.sieve(ctx, sc.mailbox, t)
	if err != nil {
		return err
	}
	var opened atomic.Int32
	search := func(ctx context.Context, folders []mail.Folder, at *mailbox.Position, answered func()) (bool, error) {
		q.Folders = folders
		c, err := withNewestMail(ctx, sc.mailbox, t.combine(q))
		if err != nil {
			return false, err
		}
		c.Opened = &opened
		return sc.follow(ctx, c, at, func(it mailbox.Item) bool {
			answered()
			if !passes(it) {
				return true
			}
			if len(sc.sample) < sampleSize {
				sc.sample = append(sc.sample, it.Message)
			}
			return visit(it)
		})
	}
	return sc.searchFolders(ctx, q.Folders, search)
}

// follow passes c's matches after at to visit, and reports whether it came to their end.
func (sc *scan) follow(ctx context.Context, c mailbox.Combination, at *mailbox.Position, visit func(mailbox.Item) bool) (bool, error) {
	for it, err := range sc.mailbox.SearchCombined(ctx, c, at) {
		switch {
		case errors.Is(err, mail.ErrAccents), errors.Is(err, mail.ErrWrapped):
			sc.doubts = appendNewError(sc.doubts, err)
		case mail.CodeOf(err) == mail.Incomplete:
			sc.gaps = appendNewError(sc.gaps, err)
		case err != nil:
			return false, err
		case !visit(it):
			return false, nil
		}
	}
	return true, nil
}

func appendNewError(list []error, err error) []error {
	if slices.ContainsFunc(list, func(other error) bool { return other.Error() == err.Error() }) {
		return list
	}
	return append(list, err)
}

// ranOutOfTime makes the scan a late one if it has a place to go on from.
func (sc *scan) ranOutOfTime() {
	if !sc.began.IsZero() && (sc.parts != nil || !sc.reached.AtStart()) {
		sc.late, sc.err = true, nil
	}
	sc.err = mailbox.TooSlow(sc.err)
}

// runAll is run for a user that will probably take every match, and needs only envelopes.
func (sc *scan) runAll(ctx context.Context, se definition, visit func(mailbox.Item) bool) error {
	return sc.run(ctx, se, mail.DetailEnvelope, 0, visit)
}

// failed reports whether any of the mailbox could not be searched.
func (sc *scan) failed() bool { return sc.err != nil || len(sc.gaps) > 0 }

// uncertain reports whether the scan may have passed matches by.
func (sc *scan) uncertain() bool { return sc.failed() || len(sc.doubts) > 0 }

// scanEach runs work on each mailbox at once. If one mailbox of several fails, that is a warning.
func scanEach(
	ctx context.Context, boxes []*mailbox.Mailbox, notes *result.Notes, work func(context.Context, *scan) error,
) ([]*scan, error) {
	limited, stop := mailbox.WithMargin(ctx)
	defer stop()
	var scans []*scan
	for _, b := range boxes {
		scans = append(scans, &scan{mailbox: b})
	}
	ended := jobs.Each(scans, len(scans), func(sc *scan) (*scan, error) {
		sc.err = work(limited, sc)
		if mailbox.OutOfTime(ctx, limited) {
			sc.ranOutOfTime()
		}
		return sc, sc.err
	})
	for i, sc := range scans {
		sc.err = ended[i].Err
	}
	if !slices.ContainsFunc(scans, func(sc *scan) bool { return sc.err == nil }) {
		return nil, scans[0].err
	}
	for _, sc := range scans {
		if sc.err != nil {
			sc.items = nil
			notes.Warn("%s was not searched: %v", sc.mailbox.Name(), sc.err)
		}
		for _, gap := range slices.Concat(sc.gaps, sc.doubts) {
			notes.Warn("%s: %v", sc.mailbox.Name(), gap)
		}
	}
	return scans, nil
}
