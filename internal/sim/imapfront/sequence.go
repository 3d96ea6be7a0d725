package imapfront

import (
	"cmp"
	"slices"

	"github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// numbered is a message as it is now, under the numbers that the client knows.
type numbered struct {
	*mailstore.Message
	sequence uint32
	uid      imap.UID
}

// at is false if another client has taken the message out of the folder.
func (s *session) at(i int) (numbered, bool) {
	shown := s.shown[i]
	now := s.mailbox.Message(shown.Number)
	return numbered{now, uint32(i + 1), imap.UID(shown.UID)}, now != nil && (s.open.shows != nil || now.Placement == shown.Placement)
}

// pick gives the messages in a set, in order.
func (s *session) pick(set imap.NumSet) (picked []numbered) {
	var indexes []int
	for _, span := range s.spans(set) {
		for i := span[0]; i < span[1]; i++ {
			indexes = append(indexes, i)
		}
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		if m, ok := s.at(i); ok {
			picked = append(picked, m)
		}
	}
	return picked
}

// spans gives a set as ranges of indexes into shown. A star is the last message, even where that turns a range round.
func (s *session) spans(set imap.NumSet) (spans [][2]int) {
	if len(s.shown) == 0 {
		return nil
	}
	ends := func(a, b, star uint32) (uint32, uint32) {
		a, b = cmp.Or(a, star), cmp.Or(b, star)
		return min(a, b), max(a, b)
	}
	switch set := set.(type) {
	case imap.SeqSet:
		for _, r := range set {
			first, last := ends(r.Start, r.Stop, uint32(len(s.shown)))
			spans = append(spans, [2]int{int(first) - 1, min(int(last), len(s.shown))})
		}
	case imap.UIDSet:
		for _, r := range set {
			first, last := ends(uint32(r.Start), uint32(r.Stop), s.shown[len(s.shown)-1].UID)
			from, _ := indexOf(s.shown, first)
			to, found := indexOf(s.shown, last)
			if found {
				to++
			}
			spans = append(spans, [2]int{from, to})
		}
	}
	return spans
}

func indexOf(messages []*mailstore.Message, uid uint32) (int, bool) {
	return slices.BinarySearchFunc(messages, uid, func(m *mailstore.Message, uid uint32) int { return cmp.Compare(m.UID, uid) })
}
