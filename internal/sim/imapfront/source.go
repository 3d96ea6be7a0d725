package imapfront

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
)

// source is a message split so that a malformed header line, which go-message refuses, costs only that line.
type source struct {
	raw, body []byte
	fields    []string
}

func newSource(raw []byte) source {
	s := source{raw: raw, body: raw}
	for line := range bytes.Lines(raw) {
		s.body = s.body[len(line):]
		text := strings.TrimRight(string(line), "\r\n")
		name, _, isField := strings.Cut(text, ":")
		switch {
		case text == "":
			return s
		case (text[0] == ' ' || text[0] == '\t') && len(s.fields) > 0:
			s.fields[len(s.fields)-1] += text + "\r\n"
		case isField && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }):
			s.fields = append(s.fields, text+"\r\n")
		}
	}
	return s
}

func (s source) parsable() io.Reader {
	return io.MultiReader(strings.NewReader(strings.Join(s.fields, "")+"\r\n"), bytes.NewReader(s.body), bytes.NewReader(s.missingEnd()))
}

var boundaryParameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bboundary=(?:"([^"]+)"|([^\s;]+))`) })

// missingEnd closes a multipart message that was cut off. Dovecot gives what there is of its last part; go-message would give nothing.
func (s source) missingEnd() (end []byte) {
	closer := func(match [][]byte) []byte { return slices.Concat([]byte("--"), match[1], match[2], []byte("--")) }
	outer := boundaryParameter().FindSubmatch(s.raw[:len(s.raw)-len(s.body)])
	if outer == nil || bytes.Contains(s.body, closer(outer)) {
		return nil
	}
	for _, match := range slices.Backward(boundaryParameter().FindAllSubmatch(s.raw, 20)) {
		if !bytes.Contains(s.body, closer(match)) {
			end = slices.Concat(end, []byte("\r\n"), closer(match))
		}
	}
	return end
}

func (s source) section(section imap.FetchItemBodySection) []byte {
	section.Partial = nil
	switch {
	case len(section.Part) > 0:
		return imapserver.ExtractBodySection(s.parsable(), &section)
	case section.Specifier == imap.PartSpecifierNone:
		return s.raw
	case section.Specifier == imap.PartSpecifierText:
		return s.body
	}
	fields := slices.DeleteFunc(slices.Clone(s.fields), func(field string) bool {
		name, _, _ := strings.Cut(field, ":")
		is := func(other string) bool { return strings.EqualFold(name, other) }
		return len(section.HeaderFields) > 0 && !slices.ContainsFunc(section.HeaderFields, is) || slices.ContainsFunc(section.HeaderFieldsNot, is)
	})
	return []byte(strings.Join(fields, "") + "\r\n")
}
