package mailbox

import (
	"context"
	"io"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// Reader is the part of a backend that changes nothing. It is a struct, so that no type assertion leads on to the rest.
// What it gives has not met the rules on withheld mail, which [Mailbox.Search] and [Session.Load] apply.
type Reader struct {
	mailbox *Mailbox
	backend mail.Backend
}

// Reader connects on first use.
func (b *Mailbox) Reader(ctx context.Context) (Reader, error) {
	backend, err := b.connect(ctx)
	return Reader{b, backend}, err
}

// Traits is [mail.Backend.Traits].
func (r Reader) Traits() mail.Traits { return r.backend.Traits() }

// RenamesRefs reports whether the backend is a [mail.RefRenamer].
func (r Reader) RenamesRefs() bool {
	_, renames := r.backend.(mail.RefRenamer)
	return renames
}

// MovesInTwoSteps reports whether the backend is a [mail.TwoStepMover].
func (r Reader) MovesInTwoSteps() bool {
	_, does := r.backend.(mail.TwoStepMover)
	return does
}

// Search is [mail.Backend.Search].
func (r Reader) Search(ctx context.Context, q mail.Query) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		for m, err := range searchJudgingFiles(ctx, r.backend, q) {
			if !yield(m, r.mailbox.Blame(err)) {
				return
			}
		}
	}
}

// Thread is [mail.Backend.Thread].
func (r Reader) Thread(ctx context.Context, m mail.Message, folders []mail.Folder, detail mail.Detail) ([]mail.Message, error) {
	messages, err := r.backend.Thread(ctx, m, folders, detail)
	return messages, r.mailbox.Blame(err)
}

// Fetch is [mail.Backend.Fetch].
func (r Reader) Fetch(ctx context.Context, refs []mail.Ref, detail mail.Detail) []mail.Result[mail.Message] {
	results := r.backend.Fetch(ctx, refs, detail)
	for i := range results {
		results[i].Err = r.mailbox.Blame(results[i].Err)
	}
	return results
}

// Open is [mail.Backend.Open].
func (r Reader) Open(ctx context.Context, ref mail.Ref, attachmentID string) (io.ReadCloser, error) {
	content, err := r.backend.Open(ctx, ref, attachmentID)
	return content, r.mailbox.Blame(err)
}

// optional gives a side of b's backend that only Exchange has.
func optional[T any](ctx context.Context, b *Mailbox, what string) (side T, _ error) {
	backend, err := b.connect(ctx)
	if err != nil {
		return side, err
	}
	side, ok := backend.(T)
	if !ok {
		return side, mail.Errorf(mail.Unsupported, "the server of %s has no %s", b.Name(), what).
			WithHint("That needs an account on Microsoft 365 or Exchange; list_accounts shows each account's backend.")
	}
	return side, nil
}

// FindPeople is [mail.Directory.Find].
func (b *Mailbox) FindPeople(ctx context.Context, name string) ([]mail.Person, error) {
	directory, err := optional[mail.Directory](ctx, b, "directory")
	if err != nil {
		return nil, err
	}
	people, err := directory.FindPeople(ctx, name)
	return people, b.Blame(err)
}

// Settings is [mail.Settings.Read].
func (b *Mailbox) Settings(ctx context.Context) (mail.MailboxSettings, error) {
	backend, err := optional[mail.Settings](ctx, b, "automatic replies, working hours or rules that can be reached")
	if err != nil {
		return mail.MailboxSettings{}, err
	}
	settings, err := backend.ReadSettings(ctx)
	return settings, b.Blame(err)
}

// ChangeReader tells what has arrived in a folder.
type ChangeReader struct {
	mailbox *Mailbox
	feed    mail.ChangeFeed
}

// ChangeFeed is [mail.Unsupported] on a server that has none.
func (b *Mailbox) ChangeFeed(ctx context.Context) (ChangeReader, error) {
	feed, err := optional[mail.ChangeFeed](ctx, b, "way to tell what is new")
	if mail.CodeOf(err) == mail.Unsupported {
		err = mail.AsError(err).WithHint("Use search_messages with since.")
	}
	return ChangeReader{b, feed}, err
}

// Changes is [mail.ChangeFeed.Changes].
func (r ChangeReader) Changes(
	ctx context.Context, folder mail.Folder, state string, since time.Time, wait time.Duration,
) ([]mail.Message, string, error) {
	messages, state, err := r.feed.Changes(ctx, folder, state, since, wait)
	return messages, state, r.mailbox.Blame(err)
}
