package result

import (
	"context"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
)

// PreviewCards gives the cards for a list. The items are identified, and have [mail.DetailPreview].
// They are read together, since a banner shows by being on the mail of several senders.
func PreviewCards(ctx context.Context, s *mailbox.Session, items []mailbox.Item) []Card {
	cards, openings := make([]Card, len(items)), make([]render.Opening, len(items))
	var styles render.StyleCache
	for i, it := range items {
		if cards[i] = CardOf(s, it); it.Draft {
			cards[i].draft = &it
		} else {
			openings[i] = openingOf(it, cards[i], &styles)
		}
	}
	var cut []int
	for i, it := range items {
		wantsMore := false
		if it.Draft {
			cards[i].Preview = render.Preview(it.Message)
		} else {
			cards[i].Preview, wantsMore = openings[i].Preview(&it.Mailbox.Banners)
		}
		if wantsMore && it.BodyCut {
			cut = append(cut, i)
		}
	}
	previewWhole(ctx, s, cards, cut)
	return cards
}

func openingOf(it mailbox.Item, card Card, styles *render.StyleCache) render.Opening {
	opening := render.ReadOpening(render.Incoming{Message: it.Message, External: card.External, Styles: styles})
	it.Mailbox.Banners.Learn(opening)
	return opening
}

// previewWhole fetches again the mail whose banner, or markup, filled all that was fetched. If that fails, a card keeps its preview.
func previewWhole(ctx context.Context, s *mailbox.Session, cards []Card, cut []int) {
	if len(cut) == 0 {
		return
	}
	ctx, stop := mailbox.WithMargin(ctx)
	defer stop()
	ids := make([]string, len(cut))
	for n, i := range cut {
		ids[n] = cards[i].ID
	}
	for n, loaded := range s.Load(ctx, ids, "", mail.DetailFull) {
		if card := &cards[cut[n]]; loaded.Err == nil {
			card.Preview, _ = openingOf(loaded.Value, *card, nil).Preview(&card.mailbox.Banners)
		}
	}
}
