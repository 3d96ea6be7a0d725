package imap

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// copyHeader marks a copy that we put in Sent, with a hash of the draft that it was made from. It is
	// what lets any process tell our copy from the provider's. It is never transmitted.
	copyHeader = "X-Sent-Copy"
	// mergedMark ends the value of copyHeader in a copy that was made from the provider's.
	mergedMark = " merged"
	// sentScan is how many of the latest messages in Sent are compared.
	sentScan = 50
	// providerLag is how long a copy of ours must have stood alone to show that the provider files none.
	providerLag = time.Minute
)

// sentCopy is a message in Sent.
type sentCopy struct {
	mail.Message
	// origin is from copyHeader, and empty unless the copy is ours. merged is set if it replaces the provider's.
	origin string
	merged bool
}

func origin(draft mail.Ref) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(draft))) }

// FileSent never waits for the provider. It files a copy unless one is there, and rechecks later.
func (b *backend) FileSent(ctx context.Context, draft mail.Message) error {
	if b.saveSent != saveNever {
		if err := b.fileCopy(ctx, draft); err != nil {
			return err
		}
	}
	if err := b.remove(ctx, draft.Ref); err != nil && mail.CodeOf(err) != mail.NotFound {
		return err
	}
	b.submitted.Delete(draft.Ref)
	return nil
}

// ExpectsServerCopy goes by save_sent or, where that is auto, by who filed the last mail that we sent.
func (b *backend) ExpectsServerCopy(ctx context.Context) bool {
	if b.saveSent != saveAuto {
		return b.saveSent == saveNever
	}
	sent, err := b.roleFolder(ctx, mail.RoleSent, "Sent")
	if err != nil {
		return true
	}
	copies, _ := b.sentCopies(ctx, sent) // With none to go by, it may.
	for _, last := range slices.Backward(copies) {
		if last.Marker.Key == "" || time.Since(last.Date) < providerLag {
			continue
		}
		hasTwin := slices.ContainsFunc(copies, func(c sentCopy) bool { return c.providersOf(last.Message) })
		return last.origin == "" || last.merged || hasTwin
	}
	return true
}

func (b *backend) fileCopy(ctx context.Context, draft mail.Message) error {
	sent, err := b.roleFolder(ctx, mail.RoleSent, "Sent")
	if err != nil {
		return err
	}
	if err := b.sent.lock(ctx); err != nil {
		return err
	}
	defer b.sent.unlock()
	copies, err := b.sentCopies(ctx, sent)
	if err != nil {
		return err
	}
	stored, err := b.fetchOne(ctx, draft.Ref, mail.DetailEnvelope)
	if err == nil && b.isFiled(stored, copies) {
		return b.tidy(ctx, copies, stored)
	}
	if err == nil {
		err = b.fileDraft(ctx, draft.Ref, sent)
	}
	// The draft goes last, so if it has gone, another call should have done the filing.
	draftGone := mail.CodeOf(err) == mail.NotFound
	if err != nil && !draftGone {
		return err
	}
	if copies, err = b.sentCopies(ctx, sent); err != nil {
		return err
	}
	if draftGone && !b.isFiled(draft, copies) {
		return mail.Errorf(mail.NotFound, "the draft was removed before a copy could be put in Sent")
	}
	return b.tidy(ctx, copies, draft)
}

func (b *backend) fileDraft(ctx context.Context, draft mail.Ref, sent mail.FolderID) error {
	date := time.Now()
	if submitted, ok := b.submitted.Load(draft); ok {
		date = submitted.(time.Time)
	}
	defer b.startRechecks()
	return b.refile(ctx, draft, sent, origin(draft), date, func(h rawHeader) (rawHeader, error) { return h.asSent(date), nil })
}

// isFiled reports whether Sent has a copy of draft that lacks nothing.
func (b *backend) isFiled(draft mail.Message, copies []sentCopy) bool {
	return slices.ContainsFunc(copies, func(c sentCopy) bool {
		return c.origin == origin(draft.Ref) || b.saveSent == saveAuto && c.providersOf(draft) && len(c.Bcc) >= len(draft.Bcc)
	})
}

// providersOf reports whether c is the provider's own copy of m, which is a draft or our copy of one.
func (c sentCopy) providersOf(m mail.Message) bool {
	// The same key, and even the same Message-ID, can be sent twice on purpose. The margin is for clocks that differ.
	if c.origin != "" || c.Draft || c.Date.Before(m.Date.Add(-10*time.Minute)) || c.Subject != m.Subject {
		return false
	}
	// A provider that rewrites the Message-ID may drop unknown fields as well.
	date := m.Header.Get("Date")
	return m.MessageID != "" && c.MessageID == m.MessageID ||
		m.Marker.Key != "" && c.Marker == m.Marker ||
		c.Marker.Key == "" && date != "" && c.Header.Get("Date") == date && slices.Equal(mail.Emails(c.To), mail.Emails(m.To))
}

// sentCopies gives the latest messages in Sent, in the order that they were put there.
func (b *backend) sentCopies(ctx context.Context, sent mail.FolderID) (copies []sentCopy, err error) {
	err = b.pool.do(ctx, func(c *conn) error {
		if err := c.open(sent, readOnly); err != nil {
			return err
		}
		found, err := c.fetchLast(sentScan, headerItems("Message-ID", "Subject", "Date", "To", "Bcc", mail.MarkerHeader, copyHeader))
		copies = nil
		for _, uid := range found.visible().uids() {
			m := c.view().message(found[uid], mail.DetailHeaders)
			origin, merged := strings.CutSuffix(m.Header.Get(copyHeader), mergedMark)
			copies = append(copies, sentCopy{m, origin, merged})
		}
		return err
	})
	return copies, err
}

// refile puts a message in Sent as ours, with its header changed.
func (b *backend) refile(ctx context.Context, ref mail.Ref, sent mail.FolderID, origin string, date time.Time, change func(rawHeader) (rawHeader, error)) error {
	source, err := b.source(ctx, ref)
	if err != nil {
		return err
	}
	header, body, err := splitMessage(source)
	if err != nil {
		return err
	}
	if header, err = change(header); err != nil {
		return err
	}
	message, err := spoolOf(header.with(copyHeader, origin).before(body))
	if err != nil {
		return err
	}
	defer message.close()
	_, err = b.put(ctx, sent, message, []goimap.Flag{goimap.FlagSeen}, date)
	return err
}

// tidy leaves one copy of each message that we filed, and marks the provider's copy of draft as read.
func (b *backend) tidy(ctx context.Context, copies []sentCopy, draft mail.Message) error {
	paired := map[mail.Ref]bool{}
	for i, ours := range copies {
		var err error
		twin := slices.IndexFunc(copies, func(c sentCopy) bool {
			return !paired[c.Ref] && c.providersOf(ours.Message) && (!ours.merged || c.MessageID == ours.MessageID)
		})
		switch {
		case ours.origin == "":
			if ours.providersOf(draft) {
				err = b.markRead(ctx, ours)
			}
		case slices.ContainsFunc(copies[i+1:], func(c sentCopy) bool { return c.origin == ours.origin }):
			// Two processes filed it at once. Both keep the later copy.
			err = b.remove(ctx, ours.Ref)
		case twin >= 0 && b.saveSent == saveAuto:
			paired[copies[twin].Ref] = true
			err = b.merge(ctx, ours, copies[twin])
		}
		if err != nil && mail.CodeOf(err) != mail.NotFound {
			return err
		}
	}
	return nil
}

// merge keeps the provider's copy, whose Message-ID is the one that replies will name. If that lacks
// the Bcc field, which the provider was never sent, it is stored again with the field added.
func (b *backend) merge(ctx context.Context, ours, theirs sentCopy) error {
	if len(theirs.Bcc) >= len(ours.Bcc) {
		if err := b.markRead(ctx, theirs); err != nil {
			return err
		}
		return b.remove(ctx, ours.Ref)
	}
	err := b.refile(ctx, theirs.Ref, theirs.Folder, ours.origin+mergedMark, theirs.Date, func(h rawHeader) (rawHeader, error) {
		source, err := b.source(ctx, ours.Ref)
		if err != nil {
			return nil, err
		}
		ourHeader, _, err := splitMessage(source)
		return append(h.without("Bcc"), ourHeader.only("Bcc")...), err
	})
	if err == nil {
		err = b.remove(ctx, theirs.Ref)
	}
	if err != nil {
		return err
	}
	return b.remove(ctx, ours.Ref)
}

func (b *backend) markRead(ctx context.Context, c sentCopy) error {
	if !c.Unread {
		return nil
	}
	return b.Update(ctx, []mail.Change{{Ref: c.Ref, Read: new(true)}})[0]
}
