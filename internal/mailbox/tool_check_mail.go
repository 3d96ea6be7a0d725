package mailbox

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const longestWait = 30 * time.Second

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
	result.Cursor = tidyID(args.Cursor)
	if starting || len(result.Messages) > 0 {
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
		return nil, mail.Errorf(mail.InvalidArgument, "the cursor watches another account or folder").
			WithHint("Give the cursor alone, or leave it out to start watching this one.")
	}
	backend, err := w.box.reader(ctx)
	if err != nil {
		return nil, err
	}
	feed, ok := backend.(mail.ChangeFeed)
	if !ok {
		return nil, mail.Errorf(mail.Unsupported, "the server of %s cannot tell what is new", w.box.name()).
			WithHint("Use search_messages with since.")
	}
	w.Mailbox, w.Folder, w.feed = w.box.address, w.folder.ID, feed
	return w, nil
}
