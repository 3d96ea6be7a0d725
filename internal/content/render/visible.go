package render

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// unseenTags never show their content in a mail program.
var unseenTags = wordSet{words: `head title script style template iframe frameset noframes noembed object embed applet
	audio canvas datalist map rp xml desc metadata defs symbol annotation annotation-xml`}

// A tree is a body that holds only what shows.
type tree struct {
	root *html.Node
	// styles has each element's declarations on a desktop screen, weakest first.
	styles map[*html.Node][]declaration
}

// The text writer finds in this attribute what styles do to the flow. A parsed name cannot hold a space.
const (
	flowAttribute  = "computed flow"
	flowPre        = "p"
	flowBlock      = "b"
	flowTight      = "t"
	flowStruck     = "s"
	flowRaised     = "r"
	flowBold       = "B"
	flowItalic     = "I"
	flowUnderlined = "U"
	// flowApart stands apart from its neighbours on a line, and flowRow sets its children so.
	flowApart = "a"
	flowRow   = "w"
	// flowFixed and flowConverted keep the spaces that line up columns.
	flowFixed     = "f"
	flowConverted = "c"
	// A digit in it is a [SymbolFont], and the tags of a [Style] come last.
	flowFonts = "012345"
)

// maxPixelSide is the longest side, in pixels, of an image that is there only to be fetched.
const maxPixelSide = 3

// usualNodes is the most nodes that room is made for before they are met.
const usualNodes = 1000

// A pruner marks the nodes that show on some screen, and then removes the rest.
type pruner struct {
	sheet  *sheet
	seen   map[*html.Node]bool
	styles map[*html.Node][]declaration
	notes  *notes
}

// visibleTree parses a body and removes whatever shows on none of the given screens.
func visibleTree(source string, on screens, n *notes) tree {
	return visibleTreeWith(nil, source, on, n)
}

func visibleTreeWith(cache *StyleCache, source string, on screens, n *notes) tree {
	root := parseHTML(source, n)
	p := pruner{
		sheet: cache.sheetOf(styleSources(root), len(source)),
		seen:  make(map[*html.Node]bool, min(strings.Count(source, "<"), usualNodes)), notes: n,
	}
	if on == desktop {
		p.styles = map[*html.Node][]declaration{}
	}
	p.mark(root, defaultLook, desktop)
	if p.sheet.responsive && on&phone != 0 {
		p.mark(root, defaultLook, phone)
	}
	if p.sheet.exhausted() {
		n.add(NoteStyles)
	}
	p.prune(root)
	return tree{root, p.styles}
}

func (p *pruner) mark(parent *html.Node, inherited look, screen screens) {
	for n := range parent.ChildNodes() {
		switch n.Type {
		case html.CommentNode:
			inherited.overImage = inherited.overImage || drawsBackground(n.Data)
		case html.TextNode:
			if isBlank(n.Data) || inherited.showsText() {
				p.seen[n] = true
			}
		case html.ElementNode:
			p.markElement(n, inherited, screen)
		}
	}
}

// drawsBackground knows the conditional comment from which Outlook for Windows draws a background or a button in VML.
func drawsBackground(comment string) bool {
	return strings.HasPrefix(comment, "[if") && (strings.Contains(comment, "<v:fill") || strings.Contains(comment, "fillcolor="))
}

func (p *pruner) markElement(n *html.Node, inherited look, screen screens) {
	if unseenTags.has(n.Data) {
		return
	}
	declarations := p.sheet.cascade(n, screen)
	b := computeBox(n, inherited, declarations)
	isPixel := n.Data == "img" && (b.invisible || min(b.width, b.height, b.maxWidth, b.maxHeight) <= maxPixelSide)
	if isPixel || b.isGone(n) || n.Data == "input" && !b.showsText() {
		return
	}
	if !p.seen[n] {
		p.seen[n] = true
		setFlow(n, &b)
	}
	if p.styles != nil {
		p.styles[n] = declarations
	}
	p.mark(n, b.look, screen)
}

func setFlow(n *html.Node, b *box) {
	if n.Data == "ol" && b.numbering != "" {
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "type" })
		n.Attr = append(n.Attr, html.Attribute{Key: "type", Val: b.numbering})
	}
	flow := b.spacing() + b.emphasisFlows()
	if b.raised {
		flow += flowRaised
	}
	if b.tight || strings.Contains(attribute(n, "class"), "Mso") {
		flow += flowTight
	}
	// The writer goes straight to the cells of a table and the items of a list.
	if b.struck || listingTags.has(n.Parent.Data) && hasFlow(n.Parent, flowStruck) {
		flow += flowStruck
	}
	if b.font != textFont {
		flow += flowFonts[b.font : b.font+1]
	}
	flow += b.style().opening()
	if flow != "" {
		n.Attr = slices.Insert(n.Attr, 0, html.Attribute{Key: flowAttribute, Val: flow})
	}
}

var listingTags = wordSet{words: "table thead tbody tfoot tr ul ol"}

func flowOf(n *html.Node) string {
	if first := item(n.Attr, 0); first.Key == flowAttribute {
		return first.Val
	}
	return ""
}

func hasFlow(n *html.Node, flow string) bool { return strings.Contains(flowOf(n), flow) }

// shownText gives a text node's characters as its font draws them.
func shownText(n *html.Node) string {
	font := textFont
	if flow := flowOf(n.Parent); strings.ContainsAny(flow, flowFonts) {
		font = SymbolFont(flow[strings.IndexAny(flow, flowFonts)] - '0')
	}
	return font.Decode(n.Data)
}

func (p *pruner) prune(parent *html.Node) {
	var next *html.Node
	for n := parent.FirstChild; n != nil; n = next {
		next = n.NextSibling
		if p.seen[n] {
			p.prune(n)
			continue
		}
		p.noteLoss(n)
		parent.RemoveChild(n)
	}
}

func (p *pruner) noteLoss(n *html.Node) {
	switch {
	case n.Type == html.TextNode && hasWords(n.Data), n.Type == html.CommentNode && isRemark(n.Data):
		p.notes.add(NoteHidden)
	case isElement(n, "img") && isWebURL(attribute(n, "src")):
		p.notes.add(NotePixels)
	case !isElement(n, "style") && !isElement(n, "title") && !isElement(n, "xml"):
		for child := range n.ChildNodes() {
			p.noteLoss(child)
		}
	}
}

// isRemark tells a comment with something to say from the markers that Office and Exchange write.
func isRemark(comment string) bool {
	comment = strings.TrimSpace(comment)
	for _, marker := range [...]string{"[if", "[endif", "<![endif", "?xml", "StartFragment", "EndFragment", "converted from"} {
		if strings.HasPrefix(comment, marker) {
			return false
		}
	}
	return hasWords(comment)
}
