package mailstore

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

const previewLength = 255

const contentTypeMeta = `<meta http-equiv="Content-Type" content="text/html; charset=utf-8">`

// BodyHTML is the HTML body, or the text body as Exchange converts it.
func (c *Content) BodyHTML() string {
	if c.HTML != "" || c.Text == "" {
		return c.HTML
	}
	text := strings.NewReplacer("\r\n", "<br>\r\n", "\n", "<br>\r\n").Replace(html.EscapeString(c.Text))
	return "<html><head>\r\n" + contentTypeMeta + `<meta name="Generator" content="Microsoft Exchange Server"><!-- converted from text -->` +
		`</head><body><font size="2"><span style="font-size:11pt;"><div class="PlainText">` + text + "</div></span></font></body></html>"
}

// BodyText is the HTML body as text, or else the text body. Like Exchange, it keeps hidden text.
func (c *Content) BodyText() string {
	if c.HTML == "" {
		return c.Text
	}
	var lines []string
	var line strings.Builder
	endLine := func(always bool) {
		if text := strings.Join(strings.Fields(line.String()), " "); text != "" || always {
			lines = append(lines, text)
		}
		line.Reset()
	}
	tokens := html.NewTokenizer(strings.NewReader(c.HTML))
	skip := false
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			endLine(false)
			return strings.Join(lines, "\r\n")
		case html.TextToken:
			if !skip {
				line.Write(tokens.Text())
			}
		default:
			switch name, _ := tokens.TagName(); string(name) {
			case "style", "script", "title":
				skip = kind == html.StartTagToken
			case "br":
				endLine(true)
			case "hr":
				endLine(false)
				lines = append(lines, strings.Repeat("_", 32))
			case "td", "th":
				line.WriteByte(' ')
			case "p", "div", "tr", "li", "h1", "h2", "h3", "h4", "blockquote", "pre":
				endLine(false)
			}
		}
	}
}

// Preview is the start of BodyText.
func (c *Content) Preview() string { return FirstRunes(strings.TrimSpace(c.BodyText()), previewLength) }

// FirstRunes cuts text after count characters.
func FirstRunes(text string, count int) string {
	for at := range text {
		if count == 0 {
			return text[:at]
		}
		count--
	}
	return text
}

var (
	bodyTags   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)^.*?<body[^>]*>|</body>.*$`) })
	quoteStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(<hr[^>]*>\s*)?<div[^>]*(divRplyFwdMsg|gmail_quote)|(?m:^(-----Original Message-----|On .* wrote:))`)
	})
)

func insideBody(document string) string { return bodyTags().ReplaceAllString(document, "") }

// Unique is the body without its quoted history. Like Exchange's, it drops all that follows the
// start of a quote, answers between quoted lines too.
func (c *Content) Unique() *Content {
	cut := func(body string) string {
		if at := quoteStart().FindStringIndex(body); at != nil {
			return body[:at[0]]
		}
		return body
	}
	return &Content{Text: cut(c.Text), HTML: cut(c.HTML)}
}
