package mailbox

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/m365mail/m365mail/internal/mail"
)

// mostRemembered bounds the messages of a page that are kept in memory.
const mostRemembered = 50

// lastPage remembers the headers of the messages that the latest search showed. A thread is usually read
// from one of them, and then needs no fetch to learn which conversation to ask for.
type lastPage struct {
	byID atomic.Pointer[map[string]item]
}

func (p *lastPage) remember(items []item) {
	byID := map[string]item{}
	for _, it := range items[:min(len(items), mostRemembered)] {
		if !it.Draft { // A draft's headers can change.
			it.Body, it.Attachments = mail.Body{}, nil
			byID[it.id] = it
		}
	}
	p.byID.Store(&byID)
}

func (p *lastPage) recall(id string) (it item, ok bool) {
	if byID := p.byID.Load(); byID != nil {
		it, ok = (*byID)[tidyID(id)]
	}
	return it, ok
}

// threadStart is a message whose thread is asked for, or why it cannot be had.
type threadStart struct {
	item
	err error
	// remembered is set if the item is from the last page, and so may have moved, gone or been withheld since.
	remembered bool
}

// threadStarts fetches all of the messages together, unless all are remembered.
func (s *Service) threadStarts(ctx context.Context, ids []string, account string) []threadStart {
	starts := make([]threadStart, len(ids))
	for i, id := range ids {
		starts[i].item, starts[i].remembered = s.lastPage.recall(id)
	}
	if slices.ContainsFunc(starts, func(start threadStart) bool { return !start.remembered }) {
		for i, loaded := range s.load(ctx, ids, account, mail.DetailHeaders) {
			starts[i] = threadStart{item: loaded.Value, err: loaded.Err}
		}
	}
	return starts
}

// conversationFrom trusts a remembered start only if the thread shows it, visible and where it was.
func (s *Service) conversationFrom(ctx context.Context, start threadStart, notes *Notes) ([]item, error) {
	if start.remembered {
		var remarks Notes
		items, err := start.box.threadOf(ctx, start.item, &remarks)
		if err != nil && !leftOut(err) {
			return nil, err
		}
		if slices.ContainsFunc(items, start.isUnmoved) {
			notes.warnAll(remarks.Warnings)
			return s.completeThread(ctx, items, notes)
		}
		start.item, start.err = s.loadOne(ctx, start.id, mail.DetailHeaders)
	}
	if start.err != nil {
		return nil, start.err
	}
	return s.conversation(ctx, start.item, notes)
}

func (start threadStart) isUnmoved(now item) bool {
	return now.Ref == start.Ref && now.Folder == start.Folder && now.MessageID == start.MessageID
}
