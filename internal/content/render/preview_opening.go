package render

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/m365mail/m365mail/internal/mail"
)

// Incoming is a message that a gateway may have put a banner on.
type Incoming struct {
	mail.Message
	// External is set if its sender is outside the organisation.
	External bool
	// Styles, if set, is shared with the other messages of a list.
	Styles *StyleCache
}

// A reach is how far into a body an [Opening] is read. Each costs more than the one before.
type reach int

const (
	toQuote reach = iota
	toPreviewText
	pastLongestBanner
)

// An Opening is the start of a message, read so that its preview can pass over banners.
type Opening struct {
	mail     Incoming
	reach    reach
	text     string
	suspects []suspect
}

// ReadOpening reads no more of a body than a preview is likely to need. The body may be cut off anywhere.
func ReadOpening(m Incoming) Opening { return readOpening(m, toQuote) }

func readOpening(m Incoming, to reach) Opening {
	o := Opening{mail: m, reach: to}
	var frames []frame
	options := textOptions{struck: true, merged: true, stopAfter: previewText, frames: &frames, styles: m.Styles}
	switch to {
	case toQuote:
		o.text = aboveQuote(m.Body.HTML, options)
	case pastLongestBanner:
		options.stopAfter += longestBanner
		fallthrough
	default:
		o.text = opening(m.Body, options)
	}
	o.suspects = findSuspects(o.text, frames, m)
	endsInFrame := len(frames) > 0 && len(frames[0].letters) > previewText/2 && endOfLetters(o.text, frames[0].letters) == 0
	if _, enough := fillLine(o.after(len(o.suspects))); o.isPartial() && (!enough || endsInFrame || o.isUnclosed()) {
		return readOpening(m, to+1)
	}
	return o
}

// isPartial reports whether reading further could give more text.
func (o Opening) isPartial() bool {
	return o.reach == toQuote || o.reach == toPreviewText && len(o.text) >= previewText
}

// isUnclosed reports whether the text may have stopped between the brackets, or the rules, around a banner.
func (o Opening) isUnclosed() bool {
	first, _ := utf8.DecodeRuneInString(o.text)
	return strings.ContainsRune("[【({<*!=#-+_~", first) && slices.ContainsFunc(o.suspects, func(s suspect) bool { return !s.framed })
}

// after gives the text below so many suspects.
func (o Opening) after(count int) string {
	if count == 0 {
		return o.text
	}
	return strings.TrimLeft(o.text[o.suspects[count-1].end:], " \n")
}

// Preview is like the package's [Preview], but starts below any banners, unless they are all that the message has.
// It reports whether more of a body that was cut off could add to it.
func (o Opening) Preview(known *Banners) (preview string, wantsMore bool) {
	said := o.after(countBanners(o.suspects, func(s suspect) bool {
		count := known.count(s.text, o.mail)
		return count >= 3 || count == 2 && s.verdict == ifFromTwo
	}))
	own := said
	if o.reach != toQuote {
		own = newText(said, o.mail.Message)
	}
	preview, enough := firstWords(own)
	if !hasWords(preview) && said != o.text {
		preview, _ = firstWords(o.text)
	}
	unproven := len(o.suspects) > 0 && !hasWords(o.after(len(o.suspects)))
	return cmp.Or(preview, protection(o.mail.Message)), !enough && own == said || unproven || o.isUnclosed()
}
