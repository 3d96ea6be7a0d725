package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

const (
	// The search for frames ends after mostFrames, or after mostUnframed bytes of other text.
	mostFrames   = 8
	mostUnframed = 400
)

// A frame is text near the start of an HTML body that a fill, a border or a colour sets apart.
type frame struct {
	// letters are those of its text, by which it is found once that is laid out.
	letters []byte
	// marked is set if it has a gateway's mark, and grafted if it stands before what the writer's mail program made.
	marked, grafted bool
}

// findFrames takes a tree that holds only what shows, and its source.
func findFrames(root *html.Node, source string) (frames []frame) {
	var last *html.Node
	unframed := 0
	for n := range root.Descendants() {
		if n.Type != html.TextNode || isBlank(n.Data) {
			continue
		}
		holder := frameAround(n, last)
		if holder == nil {
			unframed += len(n.Data)
		} else if holder != last {
			frames = append(frames, frame{marked: hasGatewayMark(holder), grafted: precedesDocument(holder, n.Data, source)})
		}
		if last = holder; holder != nil {
			f := &frames[len(frames)-1]
			if f.letters = appendLetters(f.letters, clip(n.Data, 2*longestBanner)); len(f.letters) > longestBanner {
				return frames[:len(frames)-1]
			}
		}
		if unframed > mostUnframed || len(frames) > mostFrames {
			break
		}
	}
	return frames
}

// frameAround gives the nearest box around a text or, if the text is coloured, its paragraph.
// A link keeps to the frame of the text before it.
func frameAround(text, last *html.Node) *html.Node {
	var paragraph *html.Node
	inLink := false
	for n := text.Parent; n != nil; n = n.Parent {
		inLink = inLink || n.Data == "a"
		if inLink && n == last {
			return last
		}
		if !blockTags.has(n.Data) {
			continue
		}
		if n.Data != "body" && isBox(n) {
			return n
		}
		if paragraph == nil {
			paragraph = n
		}
	}
	// Outlook writes replies in blue.
	if style := readStyle(flowOf(text.Parent)); !inLink && (style.Ink != noHue && style.Ink != blue || style.Highlight != noHue) {
		return paragraph
	}
	return nil
}

func isBox(n *html.Node) bool {
	if fill := readStyle(flowOf(n)).Highlight; fill != noHue && fill != readStyle(flowOf(n.Parent)).Highlight {
		return true
	}
	if width := attribute(n, "border"); n.Data == "fieldset" || width != "" && width != "0" || strings.HasPrefix(attribute(n, "id"), "pfpt") {
		return true
	}
	style := attribute(n, "style")
	return strings.Contains(style, "border") && containsAny(style, []string{"solid", "dashed", "dotted", "double"})
}

func hasGatewayMark(holder *html.Node) bool {
	if strings.HasPrefix(attribute(holder, "id"), "pfptBanner") {
		return true
	}
	const mostNodes = 60
	seen := 0
	for n := range holder.Descendants() {
		if isElement(n, "a") && containsAny(Unwrap(attribute(n, "href")), gatewayMarks) {
			return true
		}
		if seen++; seen > mostNodes {
			break
		}
	}
	return false
}

// precedesDocument reports whether a frame stands before the body's own tags, or before the element in which Outlook
// or Gmail puts all that the writer types. Only a gateway can have put it there.
func precedesDocument(holder *html.Node, text, source string) bool {
	for holder.Parent != nil && holder.Parent.Data != "body" {
		if holder = holder.Parent; isWritersRoot(holder) {
			return false
		}
	}
	next := holder.NextSibling
	for i := 0; i < mostFrames && next != nil; i, next = i+1, next.NextSibling {
		if isWritersRoot(next) {
			return true
		}
	}
	start := clip(source, previewStart)
	before, _, found := strings.Cut(start, "<html")
	return found && strings.Contains(before, strings.TrimSpace(text))
}

func isWritersRoot(n *html.Node) bool {
	return isElement(n, "div") &&
		(attribute(n, "class") == "WordSection1" || slices.Contains([]string{"ltr", "rtl", "auto"}, attribute(n, "dir")))
}

func appendLetters(letters []byte, text string) []byte {
	letters = slices.Grow(letters, len(text))
	for _, r := range text {
		if isLetterOrDigit(r) {
			letters = utf8.AppendRune(letters, r)
		}
	}
	return letters
}

// endOfLetters gives where in text the letters end, with the signs that cling to them, or 0 if it does not start with them.
func endOfLetters(text string, letters []byte) int {
	for i, r := range text {
		isLetter := isLetterOrDigit(r)
		switch next := string(r); {
		case len(letters) == 0 && (isLetter || unicode.IsSpace(r)):
			return i
		case !isLetter:
		case len(letters) < len(next) || string(letters[:len(next)]) != next:
			return 0
		default:
			letters = letters[len(next):]
		}
	}
	if len(letters) > 0 {
		return 0
	}
	return len(text)
}
