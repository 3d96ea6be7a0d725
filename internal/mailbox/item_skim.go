package mailbox

import (
	"context"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// skim passes the newest matches to visit. If there are more than most, or time runs short, reached is how far back it came.
func (b *box) skim(ctx context.Context, q mail.Query, most int, notes *Notes, visit func(item)) (whole bool, reached time.Time, _ error) {
	// Twice over, because the caller has requests still to make.
	limited, stop := working(ctx)
	defer stop()
	limited, stop = working(limited)
	defer stop()
	q.Expect, whole = most+1, true
	var at position
	for it, err := range b.matches(limited, q, &at) {
		switch {
		case err != nil && limited.Err() != nil && ctx.Err() == nil && !at.Date.IsZero(), err == nil && most == 0:
			return false, at.Date, nil
		case mail.CodeOf(err) == mail.Incomplete:
			notes.warn("%v", err)
			whole = false
		case err != nil:
			return false, reached, err
		default:
			visit(it)
			most--
		}
	}
	return whole, reached, nil
}

// previews passes add the card of each id that is still there and not withheld, while they fit in a result.
// It gives how many ids it has dealt with.
func (s *Service) previews(ctx context.Context, ids []string, notes *Notes, add func(i int, card Card)) (int, error) {
	// besideCard is room for the fields that a tool puts next to a card's own.
	const besideCard = 50
	room := resultRoom
	for i, loaded := range s.load(ctx, ids, "", mail.DetailPreview) {
		if leftOut(loaded.Err) {
			continue
		}
		if loaded.Err != nil {
			return 0, loaded.Err
		}
		card := s.previewCard(loaded.Value)
		if room -= sizeOf(card) + besideCard; room < 0 && i > 0 {
			return i, nil
		}
		add(i, card)
		notes.distrust()
	}
	return len(ids), nil
}
