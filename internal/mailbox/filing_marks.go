package mailbox

import (
	"cmp"
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// marking is a change to one message, forwards or in an undo: a move or copy if marks has a folder, else an update.
type marking struct {
	step  *store.Step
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
		(marks.Read == nil || *marks.Read != it.Unread) &&
		(marks.Flagged == nil || *marks.Flagged == it.Flagged) &&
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
		err := s.applyBatch(ctx, p, batches[to])
		for _, change := range batches[to] {
			change.err = cmp.Or(change.err, err)
		}
	}
}

// applyBatch gives an error that holds for every change that has none of its own.
func (s *Service) applyBatch(ctx context.Context, p permit, batch []*marking) error {
	first := batch[0]
	backend, err := p.backend(ctx, first.item.box)
	if err != nil {
		return err
	}
	if first.marks.Folder == "" {
		updateBatch(ctx, backend, batch)
		return nil
	}
	tree, err := first.item.box.folders(ctx, known)
	switch {
	case err != nil:
		return err
	case first.copy:
		return s.copyBatch(ctx, backend, batch, tree)
	case tree.within(tree.byID[first.marks.Folder], mail.RoleTrash):
		return s.deleteBatch(ctx, p, backend, batch)
	}
	return s.moveBatch(ctx, backend, batch)
}

func updateBatch(ctx context.Context, backend mail.Backend, batch []*marking) {
	changes := make([]mail.Change, len(batch))
	for i, change := range batch {
		changes[i] = mail.Change{
			Ref: change.item.Ref, ReceiptAsked: change.item.ReceiptAsked,
			Read: change.marks.Read, Flagged: change.marks.Flagged, Categories: change.marks.Categories,
		}
	}
	for i, err := range backend.Update(ctx, changes) {
		batch[i].err = err
	}
}

// moveBatch has the messages' ids follow them.
func (s *Service) moveBatch(ctx context.Context, backend mail.Backend, batch []*marking) error {
	var records []func(*store.Tx) error
	for i, moved := range backend.Move(ctx, refsOf(batch), batch[0].marks.Folder) {
		it := batch[i].item
		batch[i].err = moved.Err
		if moved.Err == nil {
			records = append(records, func(tx *store.Tx) error { return tx.Moved(it.box.address, it.Ref, moved.Value) })
		}
	}
	return s.store.Update(records...)
}

// copyBatch gives each copy an id.
func (s *Service) copyBatch(ctx context.Context, backend mail.Backend, batch []*marking, tree *folderTree) error {
	to := batch[0].marks.Folder
	var records []func(*store.Tx) error
	for i, made := range backend.Copy(ctx, refsOf(batch), to) {
		change := batch[i]
		change.err = made.Err
		if made.Err != nil {
			continue
		}
		copied := change.item
		copied.Ref, copied.folder = made.Value, tree.byID[to]
		records = append(records, func(tx *store.Tx) (err error) {
			if change.copyID, err = tx.Identify(copied.stored()); err != nil {
				return err
			}
			return tx.NoteTwins(change.item.id, change.copyID)
		})
	}
	return s.store.Update(records...)
}

// deleteBatch moves as many messages to Trash as the limit on deletes allows.
func (s *Service) deleteBatch(ctx context.Context, p permit, backend mail.Backend, batch []*marking) error {
	allowed, err := s.spendDeletes(p.action, 1, len(batch))
	for _, change := range batch[allowed:] {
		change.err = err
	}
	if allowed == 0 {
		return nil
	}
	if err := s.moveBatch(ctx, backend, batch[:allowed]); err != nil {
		return err
	}
	// If one that failed has moved all the same, the call that carries on finds it there, uncounted.
	failed := 0
	for _, change := range batch[:allowed] {
		if change.err != nil {
			failed++
		}
	}
	return s.refundDeletes(p.action, failed)
}

func refsOf(batch []*marking) []mail.Ref {
	refs := make([]mail.Ref, len(batch))
	for i, change := range batch {
		refs[i] = change.item.Ref
	}
	return refs
}
