package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A wordSet is a list of words between spaces. Its table is made on first use, and not at the program's start.
type wordSet struct {
	words string
	once  sync.Once
	table map[string]bool
}

func (s *wordSet) has(word string) bool {
	s.once.Do(func() {
		s.table = map[string]bool{}
		for word := range strings.FieldsSeq(s.words) {
			s.table[word] = true
		}
	})
	return s.table[word]
}

// clip cuts s to at most limit bytes, between characters.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// tidy drops spaces at the ends of lines, and empty lines that follow another.
func tidy(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	blank := true
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimRight(line, " \t\u00a0")
		if line != "" || !blank {
			out.WriteString(line)
			out.WriteByte('\n')
		}
		blank = line == ""
	}
	return strings.TrimRight(out.String(), "\n")
}

// item gives the zero value for an index outside the list.
func item[T any](list []T, index int) (value T) {
	if index < 0 || index >= len(list) {
		return value
	}
	return list[index]
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasWords(text string) bool { return strings.ContainsFunc(text, isLetterOrDigit) }

func isLetterOrDigit(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIILetter(r) || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// isBlank reports whether text shows nothing.
func isBlank(text string) bool {
	if text != "" && isGraphicASCII(text[0]) {
		return false
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return !isSpace(r) && !isInvisible(r) })
}

func isGraphicASCII(c byte) bool { return ' ' < c && c <= '~' }

// cutWord parts text at its first white space, and gives what follows that too.
func cutWord(text string) (word, space, rest string) {
	end := 0
	for end < len(text) && isGraphicASCII(text[end]) {
		end++
	}
	if end+1 < len(text) && text[end] == ' ' && isGraphicASCII(text[end+1]) {
		return text[:end], " ", text[end+1:]
	}
	more := strings.IndexFunc(text[end:], isSpace)
	if more < 0 {
		return text, "", ""
	}
	end += more
	rest = strings.TrimLeftFunc(text[end:], isSpace)
	return text[:end], text[end : len(text)-len(rest)], rest
}

// isSpace counts the empty Braille cell, which newsletters use as padding.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u2800' }

// containsAny ignores case, and takes words in lower case.
func containsAny(text string, words []string) bool {
	var s searched
	s.set(text)
	return s.containsAny(words)
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// startsWithAny ignores case and leading spaces, and takes prefixes in lower case.
func startsWithAny(text string, prefixes []string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
