package mailbox

import (
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// lineage is kept for a draft of ours, so that sending it later marks the message that it follows from.
type lineage struct {
	Parent   string        `json:"parent"`
	Relation mail.Relation `json:"relation"`
}

func lineageHandle(draft string) string { return "lineage:" + draft }

// lineageOf gives what a letter follows from: its parent, or that of the draft which it edits.
func (s *Service) lineageOf(l *letter) (origin lineage, err error) {
	if l.draft == "" {
		return lineage{l.parent, l.request.Relation}, nil
	}
	err = s.store.View(func(tx *store.Tx) error {
		_, err := tx.Handle(lineageHandle(l.draft), &origin, s.now())
		return err
	})
	return origin, err
}

// identifyDraft gives a draft its short id, and keeps its lineage if it has any. It asks nothing of policy,
// since the draft may be one that is withheld from reading.
func (s *Service) identifyDraft(draft item, origin lineage) (item, error) {
	drafts := []item{draft}
	err := s.identify(drafts, func(tx *store.Tx) error {
		if origin.Parent == "" {
			return nil
		}
		return tx.PutHandle(lineageHandle(drafts[0].id), origin, s.now().Add(store.Retention))
	})
	return drafts[0], err
}
