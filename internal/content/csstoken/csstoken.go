// Package csstoken cuts CSS where a browser would (CSS Syntax Level 3, section 4), for the styles in mail that is
// read and in mail that is written. No fault ends the reading, and each piece keeps its text as it was written.
package csstoken

import (
	"iter"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// A Token is a piece of CSS.
type Token struct {
	Type css.TokenType
	Text string
	// Start is the offset of Text in the source.
	Start int
	// Depth counts the brackets round the token. A bracket is not inside itself.
	Depth int
}

// End is the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// IsOneOf reports whether the token is one of the characters. A space stands for any white space.
func (t Token) IsOneOf(characters string) bool {
	if t.Type == css.WhitespaceToken {
		return strings.Contains(characters, " ")
	}
	return len(t.Text) == 1 && strings.Contains(characters, t.Text)
}

// All yields every token of source.
func All(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		lexer := css.NewLexer(parse.NewInputString(source))
		var open brackets
		for start := 0; ; {
			kind, text := lexer.Next()
			if kind == css.ErrorToken {
				return
			}
			t := Token{Type: kind, Text: source[start:min(start+len(text), len(source))], Start: start, Depth: open.pass(kind)}
			if kind == css.UnicodeRangeToken {
				// The lexer takes the start of the selector u+div for a range of characters. Browsers do not.
				if !yield(Token{css.IdentToken, t.Text[:1], start, t.Depth}) || !yield(Token{css.DelimToken, "+", start + 1, t.Depth}) {
					return
				}
				t = Token{css.IdentToken, t.Text[2:], start + 2, t.Depth}
			}
			if !yield(t) {
				return
			}
			start = t.End()
		}
	}
}

// brackets holds what would close each open bracket, the innermost last.
type brackets []css.TokenType

// pass notes a token, and gives its depth. A closing bracket of the wrong kind closes nothing.
func (b *brackets) pass(kind css.TokenType) (depth int) {
	depth = len(*b)
	switch {
	case kind == css.FunctionToken, kind == css.LeftParenthesisToken:
		*b = append(*b, css.RightParenthesisToken)
	case kind == css.LeftBracketToken:
		*b = append(*b, css.RightBracketToken)
	case kind == css.LeftBraceToken:
		*b = append(*b, css.RightBraceToken)
	case depth > 0 && kind == (*b)[depth-1]:
		depth--
		*b = (*b)[:depth]
	}
	return depth
}

// Separators yields the tokens outside all brackets that are one of the characters.
func Separators(source, characters string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := range All(source) {
			if t.Depth == 0 && t.IsOneOf(characters) && !yield(t) {
				return
			}
		}
	}
}

// Split gives the pieces between [Separators], trimmed, and none that is empty. The separators are among " ,;/+>~".
func Split(source, separators string) []string {
	var pieces []string
	start := 0
	cut := func(end int) {
		if piece := strings.TrimSpace(source[start:end]); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	if isFlat(source) {
		for i := range len(source) {
			if strings.IndexByte(separators, source[i]) >= 0 {
				cut(i)
				start = i + 1
			}
		}
	} else {
		for separator := range Separators(source, separators) {
			cut(separator.Start)
			start = separator.End()
		}
	}
	cut(len(source))
	return pieces
}

// isFlat reports whether source is one line in which no token or bracket can hold a separator, as most styles in mail are.
// Starting the lexer would cost more than the rest of reading it.
func isFlat(source string) bool {
	for i := range len(source) {
		switch c := source[i]; {
		case c < ' ', c == '"', c == '\'', c == '(', c == '[', c == '{', c == '*', c == '\\', c == '+', c == '>', c == '~':
			return false
		}
	}
	return true
}

// ReplaceComments puts replacement in the place of each comment.
func ReplaceComments(source, replacement string) string {
	if !strings.Contains(source, "/*") {
		return source
	}
	var out strings.Builder
	for t := range All(source) {
		if t.Type == css.CommentToken {
			t.Text = replacement
		}
		out.WriteString(t.Text)
	}
	return out.String()
}
