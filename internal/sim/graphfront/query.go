package graphfront

import (
	"net/url"
	"slices"
	"strings"
)

func (c *call) readQuery() error {
	query, err := url.ParseQuery(strings.ReplaceAll(c.url.RawQuery, ";", "%3B"))
	if err != nil {
		return badRequest("The query is not properly encoded.")
	}
	known := []string{"$select", "$expand", "$filter", "$orderby", "$search", "$top", "$skip", "$count", "$skiptoken", "$deltatoken"}
	c.query = url.Values{}
	for name, values := range query {
		name = strings.ToLower(name)
		if strings.HasPrefix(name, "$") && (!slices.Contains(known, name) || len(values) > 1) {
			return badRequest("The query option '" + name + "' is unknown or was given twice.")
		}
		c.query[name] = values
	}
	return nil
}

func (c *call) refuseOptions(code string, names ...string) error {
	for _, name := range names {
		if c.query.Has(name) {
			return invalid(code, "The query parameter '"+name+"' is not supported in this request.")
		}
	}
	return nil
}

// splitOutside splits at the separators that are outside parentheses and quotes.
func splitOutside(text string, separator rune) (parts []string) {
	depth, quoted, start := 0, false, 0
	for i, r := range text {
		switch {
		case r == '\'':
			quoted = !quoted
		case quoted:
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == separator && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	if text != "" {
		parts = append(parts, strings.TrimSpace(text[start:]))
	}
	return parts
}
