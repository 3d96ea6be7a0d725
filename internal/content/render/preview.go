package render

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// previewLength is in characters.
	previewLength = 100
	// A preview needs previewText bytes of text to tell new words from history. It looks for them
	// in previewStart bytes of a body, and then in previewSource.
	previewText   = 1 << 10
	previewStart  = 6 << 10
	previewSource = 256 << 10
)

// Preview gives the first words of a message's new text, on one line. The body may be cut off anywhere.
// It is for the person's own mail: [ReadOpening] also passes over banners.
func Preview(m mail.Message) string {
	options := textOptions{struck: true, merged: true, stopAfter: previewText}
	preview, enough := firstWords(aboveQuote(m.Body.HTML, options))
	if !enough {
		preview, _ = firstWords(newText(opening(m.Body, options), m))
	}
	return cmp.Or(preview, protection(m))
}

// firstWords reports whether text has more than a preview holds.
func firstWords(text string) (_ string, enough bool) {
	line, enough := fillLine(text)
	preview := strings.TrimPrefix(string(line), " ")
	if enough {
		preview = firstCharacters(preview, previewLength-1) + "…"
	}
	return Line(preview), enough
}

// fillLine gives a text's words, each after a space, until they are more than a preview holds.
func fillLine(text string) (line []byte, full bool) {
	line, length := make([]byte, 0, 2*previewLength), -1
	for word := range wordsAndSigns(text) {
		line = append(append(line, ' '), word...)
		if length += utf8.RuneCountInString(word) + 1; length > previewLength {
			return line, true
		}
	}
	return line, false
}

func firstCharacters(text string, count int) string {
	for i := range text {
		if count--; count < 0 {
			return text[:i]
		}
	}
	return text
}

// wordsAndSigns gives a text's words, without its rules, bullets and other layout.
func wordsAndSigns(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest, inTable, gaps := text, false, false
		for line := range strings.Lines(text) {
			isRow := strings.HasPrefix(line, "|")
			if isRow && !inTable {
				gaps = startsWithGaps(rest)
			}
			rest, inTable = rest[len(line):], isRow
			words := lineWords(line)
			if isRow && gaps {
				words = slices.Values(rowWords(line, rest != ""))
			}
			for word := range words {
				if !yield(word) {
					return
				}
			}
		}
	}
}

func lineWords(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous, rest := "", line
		for word := range strings.FieldsSeq(line) {
			rest = strings.TrimLeftFunc(rest, unicode.IsSpace)[len(word):]
			if isLayout(previous, word, rest) {
				continue
			}
			if previous = word; !yield(word) {
				return
			}
		}
	}
}

// startsWithGaps reports whether the table at the start of text has an empty or a covered cell.
func startsWithGaps(text string) bool {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "|") {
			break
		}
		if strings.Contains(line, "| |") || strings.Contains(line, MergedLeft) || strings.Contains(line, MergedUp) {
			return true
		}
	}
	return false
}

// rowWords keeps the bars between a row's cells and marks its end, since only they tell which heading a value is under.
func rowWords(row string, more bool) []string {
	if strings.Trim(row, "|-: \n") == "" {
		return nil
	}
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(row[1:]), "|"))
	if more {
		words = append(words, "¶")
	}
	return words
}

// isLayout is told the word before on the same line, and the rest of the line. The signs in "- 450" and "3 * 4" are not layout.
func isLayout(previous, word, rest string) bool {
	if isASCIILetter(rune(word[0])) || strings.Trim(word, "-_=*>|#~") != "" {
		return false
	}
	const longestSign = len("-->")
	rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case previous == "" && (word == ">" || word == ">=" || word == "~"):
		first, _, after := cutWord(rest) // It may be a currency.
		second, _, _ := cutWord(after)
		return !hasFigure(first) && !hasFigure(second)
	case previous == "":
		return word != "-" || !unicode.IsDigit(next)
	case word == "|": // Without it, two cells would read as one number.
		return !hasFigure(previous) || !unicode.IsDigit(next)
	case rest == "": // The line may have been wrapped here.
		return word != "-" && word != "=" && word != ">"
	}
	return len(word) > longestSign
}

// quoteTags are in the tags with which Outlook on the web, Outlook for Windows and Gmail begin a quote.
var quoteTags = []string{"divRplyFwdMsg", "border-top:solid #E1E1E1", "gmail_quote"}

// aboveQuote gives the text before a reply's quote, where that is plain to see, or else "". Most of a reply is its quote,
// and a preview that is full before it need not have it parsed.
func aboveQuote(source string, options textOptions) string {
	styled := endOfStyles(source)
	start := source[styled:min(len(source), styled+previewStart)]
	end := len(start)
	for _, mark := range quoteTags {
		if at := strings.Index(start[:end], mark); at >= 0 {
			end = at
		}
	}
	tag := strings.LastIndexByte(start[:end], '<')
	if end == len(start) || tag < 0 || strings.Contains(start[tag:end], ">") {
		return ""
	}
	text := bodyText(mail.Body{HTML: source}, min(maxBody, styled+tag), options, new(notes))
	if _, found := findIntro(strings.Split(text, "\n"), 0); found {
		return ""
	}
	return text
}

// opening gives the start of a body's text. A style sheet may come after the text that it hides, so it reads past the last.
func opening(body mail.Body, options textOptions) string {
	styled := endOfStyles(body.HTML)
	text := bodyText(body, min(maxBody, styled+previewStart), options, new(notes))
	if len(text) < options.stopAfter && max(len(body.HTML), len(body.Text)) > styled+previewStart {
		text = bodyText(body, min(maxBody, styled+previewSource), options, new(notes))
	}
	return text
}

// endOfStyles gives the offset of the last style sheet's end tag, or 0 if there is none.
func endOfStyles(source string) (end int) {
	// Searching forwards for one byte is many times faster than any search backwards.
	for at := 0; ; {
		slash := strings.IndexByte(source[at:], '/')
		if slash < 0 {
			return end
		}
		if at += slash + 1; at >= len("</") && source[at-2] == '<' && hasPrefixFold(source[at:], "style") {
			end = at - len("</")
		}
	}
}
