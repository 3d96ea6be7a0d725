package imap

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

var (
	// nativeToken is a quoted string, a parenthesis, a word, or a quote that is never closed.
	nativeToken   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[()]|[^\s()"]+|"`) })
	nativeLiteral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^~?\{\d+[+-]?\}`) })
)

var systemFlags = map[string]goimap.Flag{
	"ANSWERED": goimap.FlagAnswered, "DELETED": goimap.FlagDeleted, "DRAFT": goimap.FlagDraft,
	"FLAGGED": goimap.FlagFlagged, "SEEN": goimap.FlagSeen,
}

// nativeParser reads the search keys of RFC 9051 section 6.4.4. The text itself never reaches the server.
type nativeParser struct {
	tokens []string
	// err is the first fault. After it there are no more tokens.
	err error
}

func parseNative(query string) (goimap.SearchCriteria, error) {
	// The limit on length also bounds the nesting.
	if err := checkText("native_query", query); err != nil {
		return goimap.SearchCriteria{}, err
	}
	p := &nativeParser{tokens: nativeToken().FindAllString(query, -1)}
	var all goimap.SearchCriteria
	for len(p.tokens) > 0 {
		all.And(new(p.key()))
	}
	return all, p.err
}

func (p *nativeParser) fail(format string, args ...any) {
	p.tokens = nil
	if p.err == nil {
		p.err = mail.Errorf(mail.InvalidArgument, "native_query "+format, args...).
			WithHint(`On IMAP it takes SEARCH keys, such as: OR FROM "pat" SUBJECT "plan" SINCE 1-Feb-2026 LARGER 100000`)
	}
}

func (p *nativeParser) next() string {
	if len(p.tokens) == 0 {
		p.fail("ends too early")
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *nativeParser) text() string {
	switch token := p.next(); {
	case token == `"`:
		p.fail("has a quote that is not closed")
	case token == "(", token == ")":
		p.fail("has %s where a value should be", token)
	case nativeLiteral().MatchString(token):
		p.fail("cannot hold a literal")
	case strings.HasPrefix(token, `"`):
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(token[1 : len(token)-1])
	default:
		return token
	}
	return ""
}

func (p *nativeParser) date() time.Time {
	text := p.text()
	for _, layout := range []string{"2-Jan-2006", time.DateOnly} {
		if date, err := time.Parse(layout, text); err == nil {
			return date
		}
	}
	p.fail("has %q where a date should be", text)
	return time.Time{}
}

func (p *nativeParser) period(relation string) (since, before time.Time) {
	date := p.date()
	switch relation {
	case "SINCE":
		return date, time.Time{}
	case "BEFORE":
		return time.Time{}, date
	}
	return date, date.Add(day)
}

func (p *nativeParser) size() int64 {
	text := p.text()
	size, err := strconv.ParseUint(text, 10, 32)
	if err != nil || size == 0 {
		p.fail("has %q where a size in bytes should be", text)
	}
	return int64(size)
}

func (p *nativeParser) uids() (set goimap.UIDSet) {
	text := p.text()
	number := func(word string) goimap.UID {
		n, err := strconv.ParseUint(word, 10, 32)
		if word != "*" && (err != nil || n == 0) {
			p.fail("has %q where UIDs should be", text)
		}
		return goimap.UID(n)
	}
	for item := range strings.SplitSeq(text, ",") {
		first, last, isRange := strings.Cut(item, ":")
		if !isRange {
			last = first
		}
		set.AddRange(number(first), number(last))
	}
	return set
}

func (p *nativeParser) key() (key goimap.SearchCriteria) {
	token := p.next()
	switch name := strings.ToUpper(token); name {
	case "(":
		for p.err == nil && (len(p.tokens) == 0 || p.tokens[0] != ")") {
			key.And(new(p.key()))
		}
		p.next()
	case "ALL":
	case "NOT":
		key.Not = []goimap.SearchCriteria{p.key()}
	case "OR":
		key.Or = [][2]goimap.SearchCriteria{{p.key(), p.key()}}
	case "FROM", "TO", "CC", "BCC", "SUBJECT":
		key = headerKey(name, p.text())
	case "HEADER":
		key = headerKey(p.text(), p.text())
	case "BODY":
		key.Body = []string{p.text()}
	case "TEXT":
		key.Text = []string{p.text()}
	case "KEYWORD", "UNKEYWORD":
		key = flagKey(p.keyword(), name == "KEYWORD")
	case "SINCE", "BEFORE", "ON":
		key.Since, key.Before = p.period(name)
	case "SENTSINCE", "SENTBEFORE", "SENTON":
		key.SentSince, key.SentBefore = p.period(strings.TrimPrefix(name, "SENT"))
	case "LARGER":
		key.Larger = p.size()
	case "SMALLER":
		key.Smaller = p.size()
	case "UID":
		key.UID = []goimap.UIDSet{p.uids()}
	default:
		flagName, negated := strings.CutPrefix(name, "UN")
		if flag, ok := systemFlags[flagName]; ok {
			key = flagKey(flag, !negated)
		} else {
			p.fail("has %q, which is not a search key that can be used here", token)
		}
	}
	return key
}

func (p *nativeParser) keyword() goimap.Flag {
	text := p.text()
	if text == "" || !isPlain(text) || strings.ContainsAny(text, atomSpecials) {
		p.fail("has %q where a keyword should be", text)
	}
	return goimap.Flag(text)
}
