package mailbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

// mostStrayParents bounds the look-ups for parents that the server put in another conversation.
const mostStrayParents = 3

// conversation gives the identified messages of start's thread, oldest first, without copies.
func (s *Service) conversation(ctx context.Context, start item, notes *Notes) ([]item, error) {
	items, err := start.box.threadOf(ctx, start, notes)
	if err != nil {
		return nil, err
	}
	return s.completeThread(ctx, items, notes)
}

// completeThread turns what threadOf gave into a conversation.
func (s *Service) completeThread(ctx context.Context, items []item, notes *Notes) ([]item, error) {
	b := items[0].box
	// Exchange sometimes starts a new conversation with a reply: Microsoft Q&A 5629315.
	for range mostStrayParents {
		if !lacksParent(items[0], items) {
			break
		}
		parents, _ := b.findAll(ctx, mail.Query{MessageID: items[0].InReplyTo, Detail: mail.DetailHeaders})
		if len(parents) == 0 {
			break
		}
		older, err := b.threadOf(ctx, parents[0], notes)
		if err != nil {
			return nil, err
		}
		items = slices.Concat(older, items)
		sortOldestFirst(items)
	}
	items = withoutCopies(items)
	sortOldestFirst(items)
	return items, s.identify(items)
}

// threadOf gives what the server has in start's conversation, oldest first, and never nothing.
// It includes Trash, since a deleted message is still part of what was said.
func (b *box) threadOf(ctx context.Context, start item, notes *Notes) ([]item, error) {
	backend, err := b.reader(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, err
	}
	folders := tree.searchable(mail.RoleJunk)
	if tree.within(start.folder, mail.RoleJunk) {
		folders = tree.searchable()
	}
	messages, err := backend.Thread(ctx, start.Message, folders, mail.DetailFull)
	if mail.CodeOf(err) == mail.Incomplete && len(messages) > 0 {
		notes.warn("the conversation is not complete: %v", err)
	} else if err != nil {
		return nil, err
	}
	inspector := &inspector{box: b, backend: backend, tree: tree}
	var items []item
	for _, m := range messages {
		it, err := inspector.inspect(ctx, m)
		if err == nil {
			items = append(items, it)
		} else if !leftOut(err) {
			return nil, err
		}
	}
	if len(items) == 0 {
		return nil, errGone
	}
	sortOldestFirst(items)
	return items, nil
}

// lacksParent reports whether it answers a message that is not among items.
func lacksParent(it item, items []item) bool {
	return it.InReplyTo != "" && !slices.ContainsFunc(items, func(other item) bool { return other.MessageID == it.InReplyTo })
}

// withoutCopies keeps one of mail to oneself, and of mail that was copied. A copy in Trash gives way.
func withoutCopies(items []item) []item {
	var live, deleted []item
	for _, it := range items {
		if it.folder.Role == mail.RoleTrash {
			deleted = append(deleted, it)
		} else {
			live = append(live, it)
		}
	}
	refs, contents := map[mail.Ref]bool{}, map[string]bool{}
	return slices.DeleteFunc(append(live, deleted...), func(it item) bool {
		content := store.Digest(it.MessageID, strings.ToLower(it.From.Email), it.Draft, strings.Fields(render.Preview(it.Message)))
		repeated := refs[it.Ref] || it.MessageID != "" && contents[content]
		refs[it.Ref], contents[content] = true, true
		return repeated
	})
}

// sortOldestFirst puts, within one second, a reply after what it answers.
func sortOldestFirst(items []item) {
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Or(a.Date.Compare(b.Date), len(a.References)-len(b.References)) })
}
