package render

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// maxPrefix bounds the quote marks and indentation before a line.
const maxPrefix = 24

// usualText is the room, in bytes, that a text is given at first.
const usualText = 1 << 10

var blockTags = wordSet{words: `address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
	footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tbody td tfoot th thead tr ul`}

type textOptions struct {
	// markup asks for Markdown headings, links and struck text, and names for images.
	markup, links bool
	// struck asks for the marks of struck text alone.
	struck bool
	// merged asks for the marks of merged cells, which are for a reader and must not get into outgoing mail.
	merged bool
	// interpret asks for the tags that [NameStyles] reads. author is the name that may start a signature.
	interpret bool
	author    string
	// emphasis has the flows of the emphases that are to be marked.
	emphasis string
	// stopAfter ends the text after about so many bytes, unless it is zero.
	stopAfter int
	// frames, if set, is given those of an HTML body.
	frames *[]frame
	styles *StyleCache
}

// A writer lays a tree out as lines. It escapes nothing, because its reader is a model and not a parser.
type writer struct {
	textOptions
	out []byte
	// prefix starts each line. bullet replaces its end on the next one.
	prefix, bullet string
	// breaks and space are owed before the next word, and opening is written just before it.
	breaks  int
	space   bool
	opening string
	// gap replaces the space, where it lines up a column.
	gap string
	// lastPrefix is the prefix of the last line written.
	lastPrefix       string
	inLink, inStruck bool
	inTable          bool
	// tags start the style of the words that are being written, and lastTags that of the word before.
	tags, lastTags string
}

func writeText(root *html.Node, options textOptions) string {
	w := writer{textOptions: options}
	w.out = make([]byte, 0, min(cmp.Or(options.stopAfter, usualText), usualText))
	w.children(root)
	return string(w.out)
}

func (w *writer) full() bool { return w.stopAfter > 0 && len(w.out) > w.stopAfter }

func (w *writer) children(parent *html.Node) {
	if !w.inStruck && hasFlow(parent, flowStruck) {
		w.inStruck = true
		if w.markup || w.struck {
			w.enclose(parent, "~~", "~~")
		} else {
			w.children(parent)
		}
		w.inStruck = false
		return
	}
	if w.emphasis != "" && w.emphasised(parent) {
		return
	}
	for n := parent.FirstChild; n != nil && !w.full(); n = n.NextSibling {
		if n.Type == html.TextNode {
			w.text(n)
		} else {
			w.element(n)
		}
	}
}

func (w *writer) text(n *html.Node) {
	if w.interpret && !w.inStruck {
		style := readStyle(flowOf(n.Parent))
		style.Designed = w.inTable
		if w.inLink {
			style.Ink, style.Decorative = noHue, true
		}
		w.tags = style.opening()
	}
	if hasFlow(n.Parent, flowPre) {
		w.lines(shownText(n))
	} else {
		w.words(shownText(n), n.Parent)
	}
	w.tags = ""
}

// lines writes text with its spaces and line breaks.
func (w *writer) lines(text string) {
	for line := range strings.Lines(text) {
		if words := strings.TrimRight(line, "\r\n"); !isBlank(words) {
			w.word(words)
		} else if words != "" {
			w.space = true
		}
		if strings.HasSuffix(line, "\n") {
			w.breaks++
		}
	}
}

// words writes text with each run of white space as one space, unless it lines up columns inside parent.
func (w *writer) words(text string, parent *html.Node) {
	inColumns := hasFlow(parent, flowConverted) || hasFlow(parent, flowFixed)
	for text != "" && !w.full() {
		word, space, rest := cutWord(text)
		if !isBlank(word) {
			w.word(word)
		}
		w.space, text = w.space || space != "", rest
		if inColumns {
			w.gap = clip(w.gap+keptGap(parent, space), widestGap)
		}
	}
}

func (w *writer) word(word string) {
	tags := w.tags
	if tags != "" && tags == w.lastTags && w.breaks == 0 && w.opening == "" && bytes.HasSuffix(w.out, []byte(string(tagEnd))) {
		w.out, tags = w.out[:len(w.out)-len(string(tagEnd))], "" // The run goes on.
	}
	if len(w.out) == 0 || w.breaks > 0 {
		w.startLine()
	} else if w.space && w.gap == "" {
		w.out = append(w.out, ' ')
	}
	w.out, w.gap = append(w.out, w.gap...), ""
	w.out = append(append(append(w.out, w.opening...), tags...), word...)
	if w.tags != "" {
		w.out = utf8.AppendRune(w.out, tagEnd)
	}
	w.breaks, w.space, w.opening, w.lastTags = 0, false, "", w.tags
}

func (w *writer) startLine() {
	if len(w.out) > 0 {
		w.out = append(w.out, '\n')
		if w.breaks > 1 {
			// An empty line belongs to the outer of the two blocks that it parts, whose prefix sorts first.
			w.out = append(w.out, strings.TrimRight(min(w.prefix, w.lastPrefix), " ")+"\n"...)
		}
	}
	w.out = append(w.out, w.prefix[:max(0, len(w.prefix)-len(w.bullet))]...)
	w.out = append(w.out, w.bullet...)
	w.bullet, w.lastPrefix = "", w.prefix
}

func (w *writer) lineBreak(count int) {
	if count > 0 {
		w.breaks, w.gap = max(w.breaks, count), ""
	}
}

func (w *writer) element(n *html.Node) {
	apart := standsApart(n)
	w.space = w.space || apart
	w.elementByName(n)
	w.space = w.space || apart
}

func (w *writer) elementByName(n *html.Node) {
	switch n.Data {
	case "br":
		w.breaks, w.gap = w.breaks+1, ""
	case "hr":
		w.lineBreak(2)
		w.word("---")
		w.lineBreak(1)
	case "img":
		if label := imageLabel(n); label != "" && (w.markup || !hasWords(label)) {
			w.word(label)
		}
	case "a":
		w.link(n)
	case "input":
		w.input(n)
	case "select":
		w.choice(n)
	case "ins":
		w.insertion(n)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.lineBreak(2)
		w.wrap(n, strings.Repeat("#", int(n.Data[1]-'0'))+" ", "")
		w.lineBreak(1)
	case "blockquote":
		w.indented(n, "> ", "")
	case "div":
		if strings.HasSuffix(attribute(n, "class"), "yahoo_quoted") {
			w.indented(n, "> ", "")
		} else {
			w.flow(n)
		}
	case "ul", "ol":
		w.list(n)
	case "li":
		w.indented(n, "  ", "- ")
	case "table":
		w.table(n)
	default:
		w.flow(n)
	}
}

func (w *writer) flow(n *html.Node) {
	if hasFlow(n, flowRaised) && !blockTags.has(n.Data) {
		w.enclose(n, raisedMark(firstText(n)), "")
		return
	}
	breaks := 0
	if n.Data == "p" && !hasFlow(n, flowTight) {
		breaks = 2
	} else if blockTags.has(n.Data) || hasFlow(n, flowBlock) {
		breaks = 1
	}
	w.lineBreak(breaks)
	start := len(w.out)
	w.children(n)
	// Outlook writes an empty line as a paragraph that holds a no-break space.
	if n.Data == "p" && len(w.out) == start {
		breaks = 2
	}
	w.lineBreak(breaks)
}

// wrap is enclose for the marks that only Markdown has.
func (w *writer) wrap(n *html.Node, opening, closing string) {
	if !w.markup {
		opening, closing = "", ""
	}
	w.enclose(n, opening, closing)
}

// enclose puts marks around an element's text, if it has any.
func (w *writer) enclose(n *html.Node, opening, closing string) (wrote bool) {
	start, before := len(w.out), w.opening
	w.opening += opening
	w.children(n)
	if len(w.out) == start {
		w.opening = before
		return false
	}
	w.out = append(w.out, closing...)
	return true
}

// insertion writes a tracked change, whose colour only tells its author.
func (w *writer) insertion(n *html.Node) {
	interpret := w.interpret
	w.interpret = false
	w.wrap(n, "[inserted: ", "]")
	w.interpret = interpret
}

// Superscript gives raised text so that 10² does not become 102.
func Superscript(text string) string { return raisedMark(text) + text }

func raisedMark(text string) string {
	if strings.IndexAny(text, "0123456789-−") == 0 {
		return "^"
	}
	return ""
}

// firstText gives the text that an element starts with, also inside the spans that Word puts around it.
func firstText(n *html.Node) string {
	for n != nil && n.Type != html.TextNode {
		n = n.FirstChild
	}
	if n == nil {
		return ""
	}
	return n.Data
}

func (w *writer) link(n *html.Node) {
	target := ""
	if w.links && !w.inLink {
		target = shortTarget(href(n))
	}
	if target == "" {
		w.flow(n)
		return
	}
	if hasFlow(n, flowBlock) {
		w.lineBreak(1)
		defer w.lineBreak(1)
	}
	label := writeText(n, textOptions{stopAfter: 2*len(target) + len("https://")}) // Enough to tell whether it repeats the target.
	w.inLink = true
	switch {
	case repeatsTarget(label, target):
		w.children(n)
	case !w.markup:
		w.enclose(n, "", " <"+target+">")
	default:
		if wrote := w.enclose(n, "[", "]("+target+")"); !wrote && hasImage(n) {
			w.word("[image](" + target + ")")
		}
	}
	w.inLink = false
}

func hasImage(n *html.Node) bool {
	for d := range n.Descendants() {
		if isElement(d, "img") {
			return true
		}
	}
	return false
}

func (w *writer) indented(n *html.Node, indent, bullet string) {
	w.lineBreak(1)
	outer := w.prefix
	if len(outer) < maxPrefix {
		w.prefix += indent
	}
	if bullet != "" {
		w.bullet = bullet
	}
	w.children(n)
	w.prefix, w.bullet = outer, ""
	w.lineBreak(1)
}

func (w *writer) list(n *html.Node) {
	number, step := numbering(n)
	w.lineBreak(1)
	for child := n.FirstChild; child != nil && !w.full(); child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			w.text(child)
		case n.Data == "ol" && child.Data == "li":
			if value, err := strconv.Atoi(attribute(child, "value")); err == nil {
				number = value
			}
			bullet := listLabel(attribute(n, "type"), number) + ". "
			w.indented(child, strings.Repeat(" ", len(bullet)), bullet)
			number += step
		default:
			w.element(child)
		}
	}
	w.lineBreak(1)
}

// numbering gives a list's first number and the step to the next. A reversed list counts down, by default to 1.
func numbering(list *html.Node) (first, step int) {
	first, step = 1, 1
	for _, a := range list.Attr {
		if a.Key == "reversed" {
			first, step = 0, -1
		}
	}
	for child := list.FirstChild; child != nil && step < 0; child = child.NextSibling {
		if child.Type == html.ElementNode && child.Data == "li" {
			first++
		}
	}
	if start, err := strconv.Atoi(attribute(list, "start")); err == nil {
		first = start
	}
	return first, step
}

// listLabel keeps the letters of a lettered list, since people answer with "I agree with b".
func listLabel(kind string, number int) string {
	if (kind == "a" || kind == "A") && number >= 1 && number <= 26 {
		return string(rune(kind[0]) + rune(number-1))
	}
	if (kind == "i" || kind == "I") && number >= 1 && number < 40 {
		numeral := strings.Repeat("x", number/10) + [...]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[number%10]
		if kind == "I" {
			return strings.ToUpper(numeral)
		}
		return numeral
	}
	return strconv.Itoa(number)
}
