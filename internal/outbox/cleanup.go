package outbox

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	// forgottenAfter is how long a whole draft waits for the repeated call that would send it.
	forgottenAfter = 2 * prepareLimit
	// lateDraft is how long a draft may still appear, when the request to make it was never answered.
	lateDraft = 2 * time.Minute
)

// abandon gives up on a send that has no owner and has not been submitted, unless its draft turns out to have left.
func (o *Outbox) abandon(ctx context.Context, s *store.Send) error {
	if waiting(*s) {
		if _, err := o.reconcile(ctx, s); err != nil || !waiting(*s) {
			return err
		}
	}
	if err := o.settle(ctx, s, store.Failed); err != nil {
		return err
	}
	o.discardOwnDraft(ctx, s)
	return nil
}

// sweep clears away the drafts that dead or failed sends left in a mailbox. What it cannot clear, the next one will.
func (o *Outbox) sweep(ctx context.Context, mailbox string) {
	sends, _ := store.Get(o.Store, (*store.Tx).SendsOwningDrafts, mailbox)
	for _, listed := range sends {
		if waiting(listed) && o.Now().Sub(listed.Time) < forgottenAfter {
			continue
		}
		lock, s, _ := o.tryLockSend(listed.ID)
		if lock == nil {
			continue
		}
		switch s.Status {
		case store.Failed:
			o.discardOwnDraft(ctx, &s)
		case listed.Status:
			_ = o.settleOrAbandon(ctx, &s)
		}
		release(lock, s)
	}
}

// discardOwnDraft discards a send's own draft, unless the person has changed it. If that fails, s stays marked for a sweep.
func (o *Outbox) discardOwnDraft(ctx context.Context, s *store.Send) {
	if !s.OwnsDraft && s.Original == "" {
		return
	}
	ctx, stop := followUp(ctx)
	defer stop()
	server, err := o.Open(ctx, s.Host)
	if err != nil {
		return
	}
	if !s.OwnsDraft {
		o.undoHalfEdit(ctx, server, s)
		return
	}
	draft, err := o.findOwnDraft(ctx, server, *s)
	if err == nil && draft.Ref == "" && o.Now().Sub(s.Time) < lateDraft {
		return
	}
	if err == nil && draft.Draft && untouched(*s, draft) {
		err = server.Discard(ctx, draft.Ref)
	}
	if err != nil && mail.CodeOf(err) != mail.NotFound {
		return
	}
	s.OwnsDraft, s.Draft = false, ""
	_ = o.save(s) // A sweep would only find nothing to do.
}

// undoHalfEdit takes back half an edit of the person's draft. Over IMAP an edit stores a new message and then removes the old.
func (o *Outbox) undoHalfEdit(ctx context.Context, server Server, s *store.Send) {
	if s.DraftDigest != "" {
		return
	}
	twin, _ := findOne(ctx, server, mail.Query{MarkerKey: s.MarkerKey, Since: s.Time.Add(-clockSkew)}, func(m mail.Message) bool {
		return m.Draft && m.Marker == s.Marker() && m.Ref != s.Original
	}, mail.RoleDrafts)
	if twin.Ref == "" {
		return
	}
	if original := server.Fetch(ctx, []mail.Ref{s.Original}, mail.DetailEnvelope)[0]; original.Err != nil {
		return
	}
	if err := server.Discard(ctx, twin.Ref); err != nil {
		return
	}
	s.Draft = ""
	// If this fails, the draft's id is found again by its Message-ID.
	_ = o.save(s, func(tx *store.Tx) error { return tx.Moved(s.Host, twin.Ref, s.Original) })
}

// findOwnDraft is narrower than locate, because a key's marker and a chosen Message-ID are also on the
// drafts of later sends with that key.
func (o *Outbox) findOwnDraft(ctx context.Context, server Server, s store.Send) (mail.Message, error) {
	if s.Draft == "" {
		orphan, err := o.findOrphan(ctx, server, s)
		if orphan.Ref == "" {
			return orphan, err
		}
		s.Draft = orphan.Ref
	}
	return o.fetchDraft(ctx, s)
}

// findOrphan looks for the draft of a send that never got the server's answer to making it.
func (o *Outbox) findOrphan(ctx context.Context, server Server, s store.Send) (mail.Message, error) {
	unclaimed := func(m mail.Message) bool {
		claimed, err := store.Get(o.Store, func(tx *store.Tx, ref mail.Ref) (bool, error) { return tx.DraftClaimed(ref, s) }, m.Ref)
		return m.Draft && err == nil && !claimed
	}
	since := s.Time.Add(-clockSkew)
	orphan, err := findOne(ctx, server, mail.Query{MarkerKey: s.MarkerKey, Since: since}, unclaimed, mail.RoleDrafts)
	if orphan.Ref != "" || err != nil || s.Parent == "" {
		return orphan, err
	}
	// A draft that the server derived from its parent may have only the placeholder.
	return findOne(ctx, server, mail.Query{Since: since, Detail: mail.DetailPreview}, func(m mail.Message) bool {
		return strings.Contains(m.Body.Text+m.Body.HTML, s.Marker().Placeholder()) && unclaimed(m)
	}, mail.RoleDrafts)
}

func untouched(s store.Send, draft mail.Message) bool {
	if s.DraftDigest != "" {
		return digestOf(draft) == s.DraftDigest
	}
	// A draft that was never finished has our text or, on Exchange, the server's quote under nothing or the placeholder.
	ours := []string{s.TextDigest, textDigestOf(mail.Body{}), textDigestOf(mail.Body{Text: s.Marker().Placeholder()})}
	return slices.Contains(ours, textDigestOf(draft.Body))
}

// settleOrAbandon settles another call's send as far as it can be, and gives up on it if it certainly did not leave.
func (o *Outbox) settleOrAbandon(ctx context.Context, s *store.Send) error {
	if s.Status == store.Preparing || waiting(*s) {
		return o.abandon(ctx, s)
	}
	if neverLeft(*s) {
		return nil
	}
	_, err := o.reconcile(ctx, s)
	o.finish(ctx, s)
	return err
}
