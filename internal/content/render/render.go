// Package render turns mail that strangers wrote into text for a model: what a person would see, in few
// tokens, with nothing that a host would load. It fetches nothing.
//
// HTML is parsed within limits (dom.go), loses what styles hide (visible.go), and is written as text
// (writer.go) or as clean HTML (sanitize.go). Colours that mean something are named (decoration.go),
// and quoted history is then found in the text (history.go).
// Start at [Read].
//
// Converters and sanitizers from libraries do not do for this: they drop the styles that hide text, and so reveal it.
package render

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// The notes that say how the text differs from what was sent.
const (
	NoteHidden    = "hidden text removed"
	NoteInvisible = "invisible characters removed"
	NotePixels    = "tracking pixels removed"
	NoteCut       = "too large or too deeply nested: some text is left out"
	NoteTracked   = "has tracked changes: ~~deleted~~ and [inserted: …] text are both shown"
	NoteStyles    = "styles too complex to check: hidden text may remain"
)

// maxBody is how many bytes of a body are read.
const maxBody = 16 << 20

// Text is a message's body, cleaned.
type Text struct {
	// New leaves out quoted history, which Full keeps.
	New, Full string
	// Notes are short fixed phrases that hold for both.
	Notes []string
}

type notes []string

func (n *notes) add(note string) {
	if note != "" && !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// Read gives a message's text. Where there is HTML, that is what a person sees, and the plain part is ignored.
func Read(m mail.Message) Text { return read(m, false) }

// Interpret is [Read] for a reader who has to understand the message, and not to compare or approve it.
// It also names the colours that set text apart, and takes gateways' wrappers off the links that stand in the text.
func Interpret(m mail.Message) Text { return read(m, true) }

func read(m mail.Message, interpret bool) Text {
	var n notes
	n.add(protection(m))
	full := fullText(m, interpret, &n)
	return Text{New: newText(full, m), Full: full, Notes: n}
}

func fullText(m mail.Message, interpret bool, n *notes) string {
	return bodyText(m.Body, maxBody, textOptions{markup: true, links: true, merged: interpret, interpret: interpret, author: m.From.Name}, n)
}

// Plain gives all the visible text of an HTML body, for the text/plain part of outgoing mail.
func Plain(html string) string {
	visible := visibleTree(clip(html, maxBody), anyScreen, new(notes))
	text, _ := stripInvisible(writeText(visible.root, textOptions{links: true, struck: true}))
	return text
}

// bodyText gives the visible text in the first limit bytes of a body, defused.
func bodyText(body mail.Body, limit int, options textOptions, n *notes) string {
	isHTML := strings.TrimSpace(body.HTML) != ""
	text := body.Text
	if isHTML {
		text = body.HTML
	}
	if len(text) > limit {
		text = clip(text, limit)
		n.add(NoteCut)
	}
	if isHTML {
		root := visibleTreeWith(options.styles, text, anyScreen, n).root
		if options.frames != nil {
			*options.frames = findFrames(root, text)
		}
		text = writeText(root, options)
		if options.interpret {
			if options.emphasis = spokenEmphases(text); options.emphasis != "" {
				text = writeText(root, options)
			}
		}
	}
	text = textFont.Decode(text)
	if options.interpret {
		text = dropKeyedWrappers(unwrapLinks(nameStyles(text, options.author)))
	}
	text, suspect := stripInvisible(text)
	if suspect {
		n.add(NoteInvisible)
	}
	return defuseMarkup(tidy(text))
}
