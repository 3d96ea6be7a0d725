package graph

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
)

func (b *backend) Thread(ctx context.Context, m mail.Message, folders []mail.Folder, detail mail.Detail) ([]mail.Message, error) {
	thread, err := b.conversations(ctx, []string{m.ThreadID}, detail)
	if err != nil {
		return nil, err
	}
	earlier, err := b.earlierConversations(ctx, m, thread)
	if err != nil {
		return nil, err
	}
	more, err := b.conversations(ctx, earlier, detail)
	if err != nil {
		return nil, err
	}
	wanted := folderSet(folders)
	thread = slices.DeleteFunc(append(thread, more...), func(other mail.Message) bool { return !wanted[other.Folder] })

	// m may have come from the index, under an id of another form.
	if slices.ContainsFunc(thread, func(other mail.Message) bool {
		return other.Ref == m.Ref || other.MessageID == m.MessageID && other.Folder == m.Folder
	}) {
		return thread, nil
	}
	if m, err = b.fetchOne(ctx, m.Ref, detail); err != nil {
		return nil, err
	}
	return append(thread, m), nil
}

func (b *backend) conversations(ctx context.Context, ids []string, detail mail.Detail) ([]mail.Message, error) {
	if len(ids) == 0 || ids[0] == "" {
		return nil, nil
	}
	options := selection(detail)
	options.filter, options.top = anyEquals("conversationId", ids), maxPage(detail)
	return b.listMessages(ctx, get(ctx, b.user.Messages(), options))
}

// earlierConversations finds the conversations of m's ancestors that are not in thread. Exchange starts
// a new conversation when a reply changes the subject, and sometimes without that (Microsoft Q&A 5629315).
func (b *backend) earlierConversations(ctx context.Context, m mail.Message, thread []mail.Message) ([]string, error) {
	missing := slices.DeleteFunc(slices.Compact(append(slices.Clone(m.References), m.InReplyTo)), func(id string) bool {
		return id == "" || slices.ContainsFunc(thread, func(other mail.Message) bool { return other.MessageID == id })
	})
	if len(missing) == 0 {
		return nil, nil
	}
	ancestors, err := b.listMessages(ctx, get(ctx, b.user.Messages(), odata{
		fields: "id,conversationId",
		filter: anyEquals("internetMessageId", missing[max(0, len(missing)-maxFilterIDs):]),
		top:    maxPage(mail.DetailEnvelope),
	}))
	var ids []string
	for _, ancestor := range ancestors {
		if ancestor.ThreadID != m.ThreadID && !slices.Contains(ids, ancestor.ThreadID) {
			ids = append(ids, ancestor.ThreadID)
		}
	}
	return ids, err
}
