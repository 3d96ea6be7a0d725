package mailbox

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// marking is a change to one message, forwards or in an undo: a move or copy if marks has a folder, else an update.
type marking struct {
	item  item
	marks store.Marks
	copy  bool

	// err is the outcome, and copyID the id of a copy that was made.
	err    error
	copyID string
}

// holds reports whether a message has these marks.
func holds(it item, marks store.Marks) bool {
	return (marks.Folder == "" || marks.Folder == it.folder.ID) &&
		valueOr(marks.Read, !it.Unread) == !it.Unread && valueOr(marks.Flagged, it.Flagged) == it.Flagged &&
		(marks.Categories == nil || sameCategories(*marks.Categories, it.Categories))
}

// marksOf gives the marks that a message has now, of those that like sets.
func marksOf(it item, like store.Marks) *store.Marks {
	var marks store.Marks
	if like.Folder != "" {
		marks.Folder = it.folder.ID
	}
	if like.Read != nil {
		marks.Read = new(!it.Unread)
	}
	if like.Flagged != nil {
		marks.Flagged = new(it.Flagged)
	}
	if like.Categories != nil {
		marks.Categories = new(append([]string{}, it.Categories...))
	}
	return &marks
}

func hasCategory(list []string, category string) bool {
	return slices.ContainsFunc(list, func(other string) bool { return sameName(other, category) })
}

func sameCategories(a, b []string) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(category string) bool { return !hasCategory(b, category) })
}

// passing reports whether an error says nothing about the message itself, so that a later call may succeed.
func passing(err error) bool {
	switch mail.CodeOf(err) {
	case mail.Throttled, mail.Unavailable, mail.RateLimited, mail.SignInRequired, mail.Incomplete:
		return true
	}
	return false
}

// apply makes the changes, with one backend call for each mailbox and destination, and sets each one's outcome.
func (s *Service) apply(ctx context.Context, p permit, changes []*marking) {
	type destination struct {
		box    *box
		folder mail.FolderID
		copy   bool
	}
	var order []destination
	batches := map[destination][]*marking{}
	for _, change := range changes {
		to := destination{change.item.box, change.marks.Folder, change.copy}
		if batches[to] == nil {
			order = append(order, to)
		}
		batches[to] = append(batches[to], change)
	}
	for _, to := range order {
		batch := batches[to]
		backend, err := p.backend(ctx, to.box)
		switch {
		case err != nil:
		case to.folder == "":
			update(ctx, backend, batch)
		default:
			err = s.relocate(ctx, p, backend, batch)
		}
		for _, change := range batch {
			if err != nil && change.err == nil {
				change.err = err
			}
		}
	}
}

func update(ctx context.Context, backend mail.Backend, batch []*marking) {
	changes := make([]mail.Change, len(batch))
	for i, change := range batch {
		changes[i] = mail.Change{Ref: change.item.Ref, Read: change.marks.Read, ReceiptAsked: change.item.ReceiptAsked,
			Flagged: change.marks.Flagged, Categories: change.marks.Categories}
	}
	for i, err := range backend.Update(ctx, changes) {
		batch[i].err = err
	}
}

// relocate moves or copies a batch to its one folder. What enters Trash counts as deleted, and stops at the limit.
func (s *Service) relocate(ctx context.Context, p permit, backend mail.Backend, batch []*marking) error {
	b, to, copying := batch[0].item.box, batch[0].marks.Folder, batch[0].copy
	tree, err := b.folders(ctx, known)
	if err != nil {
		return err
	}
	deleting := !copying && tree.within(tree.byID[to], mail.RoleTrash)
	if deleting {
		allowed, overLimit, err := s.spendDeletes(p.action, len(batch), true)
		if err != nil {
			return err
		}
		for _, change := range batch[allowed:] {
			change.err = overLimit
		}
		if batch = batch[:allowed]; allowed == 0 {
			return nil
		}
	}

	refs := make([]mail.Ref, len(batch))
	for i, change := range batch {
		refs[i] = change.item.Ref
	}
	relocate := backend.Move
	if copying {
		relocate = backend.Copy
	}
	results := relocate(ctx, refs, to)
	return s.store.Update(func(tx *store.Tx) (err error) {
		failed := 0
		for i, result := range results {
			change := batch[i]
			switch change.err = result.Err; {
			case result.Err != nil:
				failed++ // If it moved all the same, the call that carries on finds it there, uncounted.
			case copying:
				copied := change.item
				copied.Ref, copied.folder = result.Value, tree.byID[to]
				if change.copyID, err = tx.Identify(copied.stored()); err == nil {
					err = tx.NoteTwins(change.item.id, change.copyID)
				}
			default:
				err = tx.Moved(b.address, change.item.Ref, result.Value)
			}
			if err != nil {
				return err
			}
		}
		if deleting {
			return tx.Refund(store.DeleteCounter, p.action, failed)
		}
		return nil
	})
}

// spendDeletes counts up to n deletes against the hour's limit, and gives how many are allowed, with the
// error for the rest. Unless partly is set, it is all or none.
func (s *Service) spendDeletes(action string, n int, partly bool) (allowed int, overLimit, err error) {
	limit := s.policy.DeletesPerHour()
	err = s.store.Durably(func(tx *store.Tx) error {
		left, more, err := tx.Allowance(store.DeleteCounter, limit.Max, s.now())
		if allowed = min(n, left); allowed < n {
			if overLimit = limit.Exceeded(more.In(s.config.Zone)); !partly {
				allowed = 0
			}
		}
		if err != nil || allowed == 0 {
			return err
		}
		return tx.Spend(store.DeleteCounter, action, allowed, s.now())
	})
	return allowed, overLimit, err
}
