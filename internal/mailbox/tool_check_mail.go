package mailbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	longestWait = 30 * time.Second
	// lookEvery is the pause between looks at a server that cannot wait for mail itself.
	lookEvery = 2 * time.Second
	// arrivalSlack is how much older than the newest mail an arrival can be dated, or than our own clock.
	arrivalSlack = time.Hour
	mostArrivals = 50
)

// CheckArgs are the arguments of check_mail.
type CheckArgs struct {
	Account     string `json:"account"`
	Folder      string `json:"folder"`
	Cursor      string `json:"cursor"`
	WaitSeconds int    `json:"wait_seconds"`
}

// CheckResult is the result of check_mail.
type CheckResult struct {
	Messages []Card `json:"messages"`
	Cursor   string `json:"cursor"`
	Notes
}

// watch is stored behind a cursor. A server's feed also tells of mail that changed or was moved in, repeats
// itself, and expires, so what is new is decided here: mail dated from Floor on that is not in Known.
type watch struct {
	Mailbox string        `json:"mailbox"`
	Folder  mail.FolderID `json:"folder"`
	State   string        `json:"state"`
	Floor   time.Time     `json:"floor"`
	// Known has the date of each message from Floor on, by what a move leaves alone.
	Known map[string]time.Time `json:"known"`
	// Pending are the ids of arrivals that have not been shown yet, oldest first.
	Pending []string `json:"pending,omitempty"`

	box    *box
	folder mail.Folder
	feed   mail.ChangeFeed
}

// CheckMail gives the mail that has arrived since a cursor, oldest first. A cursor that has given mail
// stays as it was, so that a call whose answer was lost can be repeated.
func (s *Service) CheckMail(ctx context.Context, args CheckArgs) (*CheckResult, error) {
	result := &CheckResult{Messages: []Card{}}
	until, err := waitUntil(ctx, args.WaitSeconds, &result.Notes)
	if err != nil {
		return nil, err
	}
	w, err := s.openWatch(ctx, args)
	if err != nil {
		return nil, err
	}
	s.noteWithheld(&result.Notes)
	starting := args.Cursor == ""
	if starting {
		if err := w.begin(ctx); err != nil {
			return nil, err
		}
	}
	if !starting || args.WaitSeconds > 0 {
		if err := w.await(ctx, until, result); err != nil {
			return nil, err
		}
	}
	if starting && len(result.Messages) == 0 {
		result.warn("watching from now, with this cursor; search_messages finds mail that came before")
	}
	if len(w.Pending) > 0 {
		result.warn("more mail has arrived than fits; call again with the cursor")
	}

	// Polling a quiet folder moves one cursor on, and so does not fill the database.
	if result.Cursor = tidyID(args.Cursor); starting || len(result.Messages) > 0 {
		result.Cursor = store.NewID(store.CursorID)
	}
	return result, keepCursor(s, "check_mail", result.Cursor, w)
}

// waitUntil leaves a quarter of the call's time for fetching what arrives at the last moment.
func waitUntil(ctx context.Context, seconds int, notes *Notes) (time.Time, error) {
	most := int(longestWait.Seconds())
	if seconds < 0 {
		return time.Time{}, mail.Errorf(mail.InvalidArgument, "wait_seconds is %d", seconds).WithHint("Give 0 to %d.", most)
	}
	if deadline, ok := ctx.Deadline(); ok {
		most = min(most, int(time.Until(deadline).Seconds()*3/4))
	}
	if seconds > most {
		notes.warn("wait_seconds is at most %d; call again to wait longer", most)
	}
	return time.Now().Add(time.Duration(min(seconds, most)) * time.Second), nil
}

func (s *Service) openWatch(ctx context.Context, args CheckArgs) (w *watch, err error) {
	w = &watch{}
	if args.Cursor != "" {
		if *w, err = getCursor[watch](s, "check_mail", args.Cursor); err != nil {
			return nil, err
		}
	}
	if w.box, err = s.box(cmp.Or(strings.TrimSpace(args.Account), w.Mailbox)); err != nil {
		return nil, err
	}
	if w.folder, err = w.findFolder(ctx, tidyPath(args.Folder)); err != nil {
		return nil, err
	}
	if args.Cursor != "" && (w.box.address != w.Mailbox || w.folder.ID != w.Folder) {
		return nil, mail.Errorf(mail.InvalidArgument, "the cursor watches another account or folder").WithHint("Give the cursor alone, or leave it out to start watching this one.")
	}
	backend, err := w.box.reader(ctx)
	if err != nil {
		return nil, err
	}
	var feeds bool
	if w.feed, feeds = backend.(mail.ChangeFeed); !feeds {
		return nil, mail.Errorf(mail.Unsupported, "the server of %s cannot tell what is new", w.box.name()).WithHint("Use search_messages with since.")
	}
	w.Mailbox, w.Folder = w.box.address, w.folder.ID
	return w, nil
}

func (w *watch) findFolder(ctx context.Context, name string) (mail.Folder, error) {
	if name != "" || w.Folder == "" {
		_, folder, err := w.box.folder(ctx, cmp.Or(name, string(mail.RoleInbox)), known)
		if err == nil && folder.NoSelect {
			err = mail.Errorf(mail.InvalidArgument, "%q holds only other folders", field(folder.Path)).WithHint("list_folders shows them.")
		}
		return folder, err
	}
	for _, maxAge := range []time.Duration{known, fresh} {
		tree, err := w.box.folders(ctx, maxAge)
		if err != nil {
			return mail.Folder{}, err
		}
		if tree.withheld[w.Folder] {
			return mail.Folder{}, errWithheldFolder
		}
		if folder, listed := tree.byID[w.Folder]; listed {
			return folder, nil
		}
	}
	return mail.Folder{}, mail.Errorf(mail.NotFound, "the folder that the cursor watches is gone, or was renamed").WithHint("Call it again without a cursor.")
}

// begin takes note of the recent mail in every folder, so that none of it is new if it is moved here.
func (w *watch) begin(ctx context.Context) error {
	w.Floor, w.Known = w.box.service.now().Add(-arrivalSlack).Truncate(time.Second), map[string]time.Time{}
	_, everywhere, err := w.box.findAll(ctx, mail.Query{Since: w.Floor})
	if err != nil {
		return err
	}
	for _, it := range everywhere {
		w.learn(it.Message)
	}
	_, err = w.look(ctx, 0)
	return err
}

// learn reports whether m is new.
func (w *watch) learn(m mail.Message) bool {
	key := cmp.Or(likeness(m), m.MessageID, string(m.Ref))
	if _, seen := w.Known[key]; seen || m.Date.Before(w.Floor) {
		return false
	}
	w.Known[key] = m.Date
	return true
}

// look asks the server once, and gives what is new, oldest first.
func (w *watch) look(ctx context.Context, wait time.Duration) ([]item, error) {
	changed, state, err := w.feed.Changes(ctx, w.folder, w.State, w.Floor, wait)
	if mail.CodeOf(err) == mail.Conflict {
		changed, state, err = w.feed.Changes(ctx, w.folder, "", w.Floor, 0)
	}
	if err != nil {
		return nil, err
	}
	w.State = state
	var arrivals []item
	for _, m := range changed {
		if w.learn(m) {
			arrivals = append(arrivals, item{Message: m, box: w.box, folder: w.folder})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b item) int { return a.Date.Compare(b.Date) })
	if len(arrivals) > 0 {
		newest := earlier(arrivals[len(arrivals)-1].Date, w.box.service.now())
		w.Floor = later(w.Floor, newest.Add(-arrivalSlack).Truncate(time.Second))
		maps.DeleteFunc(w.Known, func(_ string, date time.Time) bool { return date.Before(w.Floor) })
	}
	return arrivals, nil
}

// await looks until there is mail to show, or the time is up.
func (w *watch) await(ctx context.Context, until time.Time, result *CheckResult) error {
	s := w.box.service
	for {
		if len(w.Pending) == 0 {
			arrivals, err := w.look(ctx, max(0, time.Until(until)))
			if err == nil {
				err = s.identify(arrivals)
			}
			if err != nil {
				return err
			}
			for _, it := range arrivals {
				w.Pending = append(w.Pending, it.id)
			}
		}
		// Arrivals meet the rules on withheld mail here, where they are loaded.
		done, err := s.previews(ctx, w.Pending[:min(mostArrivals, len(w.Pending))], &result.Notes, func(_ int, card Card) {
			if card.Folder == field(w.folder.Path) {
				card.Folder = ""
			}
			result.Messages = append(result.Messages, card)
		})
		if w.Pending = w.Pending[done:]; err != nil || len(result.Messages) > 0 || !time.Now().Before(until) {
			return err
		}
		select {
		case <-time.After(min(lookEvery, time.Until(until))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
