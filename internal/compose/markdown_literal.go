package compose

import (
	"bytes"
	"regexp"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// literalParser keeps as text what people write in mail and Markdown would eat: the stars
// of 20*30*40 cm, and the backslashes of \\server\share\_old.
type literalParser struct{}

// windowsPath starts at a path's first backslash, and has the server of a network path as its group.
// A path whose backslashes are all doubled was escaped on purpose, and does not match.
var windowsPath = sync.OnceValue(func() *regexp.Regexp {
	const notInName = `\\/:*?"<>|\]\n` + "`"
	return regexp.MustCompile(`^(\\\\[\w.$-]+)?(?:\\[^` + notInName + `]+)*\\[^\s` + notInName + `]+`)
})

func (literalParser) Trigger() []byte { return []byte{'*', '\\'} }

func (literalParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before, length := block.PrecendingCharacter(), 0
	if line[0] == '*' {
		length = operatorLength(before, line)
	} else if path := windowsPath().FindSubmatch(line); path != nil && (before == ':' || path[1] != nil) {
		length = len(path[0])
	}
	if length == 0 {
		return nil
	}
	block.Advance(length)
	return ast.NewRawTextSegment(segment.WithStop(segment.Start + length))
}

// operatorLength measures the stars that line starts with, if they are a multiplication or a power.
// Only ASCII counts, because Chinese and Japanese have no spaces around emphasis.
func operatorLength(before rune, line []byte) int {
	rest := bytes.TrimLeft(line, "*")
	if len(rest) == 0 {
		return 0
	}
	stars, after := len(line)-len(rest), rune(rest[0])
	isOperand := func(r rune) bool {
		return r <= unicode.MaxASCII && (unicode.IsDigit(r) || stars == 1 && unicode.IsLetter(r))
	}
	if isOperand(before) && isOperand(after) {
		return stars
	}
	return 0
}
