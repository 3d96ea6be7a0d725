package mailbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/wait"
)

const (
	// lookEvery is the pause between looks at a server that cannot wait for mail itself.
	lookEvery = 2 * time.Second
	// arrivalSlack is how much older than the newest mail an arrival can be dated, or than our own clock.
	arrivalSlack = time.Hour
	mostArrivals = 50
)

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

// findFolder gives the folder that name means, else the one that the cursor watches, else the inbox.
func (w *watch) findFolder(ctx context.Context, name string) (mail.Folder, error) {
	if name != "" || w.Folder == "" {
		_, folder, err := w.box.folder(ctx, cmp.Or(name, string(mail.RoleInbox)), known)
		if err == nil && folder.NoSelect {
			err = holdsNoMail(folder)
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
	return mail.Folder{}, mail.Errorf(mail.NotFound, "the folder that the cursor watches is gone, or was renamed").
		WithHint("Call it again without a cursor.")
}

// begin takes note of the recent mail in every folder, so that none of it is new if it is moved here.
func (w *watch) begin(ctx context.Context) error {
	w.Floor, w.Known = w.box.service.now().Add(-arrivalSlack).Truncate(time.Second), map[string]time.Time{}
	everywhere, err := w.box.findAll(ctx, mail.Query{Since: w.Floor})
	if err != nil {
		return err
	}
	for _, it := range everywhere {
		w.learn(it.Message)
	}
	_, err = w.look(ctx, 0)
	return err
}

// await looks until there is mail to show, or the time is up.
func (w *watch) await(ctx context.Context, until time.Time, result *CheckResult) error {
	for {
		if len(w.Pending) == 0 {
			if err := w.collect(ctx, max(0, time.Until(until))); err != nil {
				return err
			}
		}
		if err := w.show(ctx, result); err != nil {
			return err
		}
		if len(result.Messages) > 0 || !time.Now().Before(until) {
			return nil
		}
		if err := wait.Sleep(ctx, min(lookEvery, time.Until(until))); err != nil {
			return err
		}
	}
}

// collect adds what is new to Pending.
func (w *watch) collect(ctx context.Context, patience time.Duration) error {
	arrivals, err := w.look(ctx, patience)
	if err != nil {
		return err
	}
	if err := w.box.service.identify(arrivals); err != nil {
		return err
	}
	for _, it := range arrivals {
		w.Pending = append(w.Pending, it.id)
	}
	return nil
}

// show moves what fits from Pending to result. Arrivals meet the rules on withheld mail here, where they are loaded.
func (w *watch) show(ctx context.Context, result *CheckResult) error {
	next := w.Pending[:min(mostArrivals, len(w.Pending))]
	done, err := w.box.service.previews(ctx, next, &result.Notes, func(_ int, card Card) {
		if card.Folder == field(w.folder.Path) {
			card.Folder = ""
		}
		result.Messages = append(result.Messages, card)
	})
	w.Pending = w.Pending[done:]
	return err
}

// look asks the server once, and gives what is new, oldest first.
func (w *watch) look(ctx context.Context, patience time.Duration) ([]item, error) {
	changed, state, err := w.feed.Changes(ctx, w.folder, w.State, w.Floor, patience)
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

// learn reports whether m is new.
func (w *watch) learn(m mail.Message) bool {
	key := cmp.Or(likeness(m), m.MessageID, string(m.Ref))
	if _, seen := w.Known[key]; seen || m.Date.Before(w.Floor) {
		return false
	}
	w.Known[key] = m.Date
	return true
}
