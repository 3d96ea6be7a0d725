package shorten

import (
	"strings"
	"unicode/utf8"
)

// Cut gives as much of text as takes up room characters in JSON, and how many characters that is, or 0 if it is all.
func Cut(text string, room int) (page string, length int) {
	return cut(text, room, func(rune) int { return 1 })
}

// CutBytes is [Cut] for a room in bytes.
func CutBytes(text string, room int) (page string, length int) { return cut(text, room, utf8.RuneLen) }

// cut takes the width of a character that JSON does not escape.
func cut(text string, room int, width func(rune) int) (page string, length int) {
	for i, r := range text {
		switch {
		case r == '"', r == '\\', r == '\n', r == '\r', r == '\t', r == '\b', r == '\f':
			room -= 2
		case r < ' ' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			room -= len(`\u0000`)
		default:
			room -= width(r)
		}
		if room < 0 && length > 0 {
			return text[:i], length
		}
		length++
	}
	return text, 0
}

// Text shortens text to about limit characters, and shows that it did.
func Text(text string, limit int) string {
	if page, length := Cut(text, limit); length > 0 {
		return page + "…"
	}
	return text
}
