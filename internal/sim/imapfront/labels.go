package imapfront

import (
	"cmp"
	"slices"
	"sync"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// labelUIDs numbers the messages in views. One keeps its UID for as long as it stays in a view.
type labelUIDs struct {
	mu    sync.Mutex
	last  uint32
	views map[[2]string]map[uint64]uint32
}

func (l *labelUIDs) number(mailbox *mailstore.Mailbox, f folder) (messages []*mailstore.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.views == nil {
		l.views = map[[2]string]map[uint64]uint32{}
	}
	key, uids := [2]string{mailbox.Name, f.Path}, map[uint64]uint32{}
	for _, m := range mailbox.AllMessages() {
		if !f.shows(m) {
			continue
		}
		shown := *m
		shown.UID = l.views[key][m.Number]
		if shown.UID == 0 {
			l.last++
			shown.UID = l.last
		}
		uids[m.Number], messages = shown.UID, append(messages, &shown)
	}
	l.views[key] = uids
	slices.SortFunc(messages, func(a, b *mailstore.Message) int { return cmp.Compare(a.UID, b.UID) })
	return messages
}
