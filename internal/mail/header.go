package mail

import "strings"

// Header is a message's header fields, in their order from the top, unfolded.
type Header []Field

// Field is one header line.
type Field struct{ Name, Value string }

// Get gives the first value of a field, or "".
func (h Header) Get(name string) string {
	for _, f := range h {
		if strings.EqualFold(f.Name, name) {
			return f.Value
		}
	}
	return ""
}

// Values gives every value of a field.
func (h Header) Values(name string) []string {
	var values []string
	for _, f := range h {
		if strings.EqualFold(f.Name, name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// MessageIDs picks the <ids> out of a header value such as References.
func MessageIDs(value string) []string {
	var ids []string
	for {
		end := strings.IndexByte(value, '>')
		if end < 0 {
			return ids
		}
		if start := strings.LastIndexByte(value[:end], '<'); start >= 0 && end > start+1 {
			ids = append(ids, strings.Join(strings.Fields(value[start:end+1]), ""))
		}
		value = value[end+1:]
	}
}
