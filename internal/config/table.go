package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/policy"
)

// table is one table of a Document, or one key of the registry. The zero value is empty.
type table struct {
	doc     *Document
	sources Sources
	path    []string
	values  map[string]any
}

func (s Sources) root(d *Document) table {
	if d == nil {
		return table{}
	}
	return table{doc: d, sources: s, values: d.values}
}

func (t table) pathTo(name string) []string { return append(slices.Clone(t.path), name) }

// fail makes an error that names a key and its line.
func (t table) fail(name string, err error) *mail.Error {
	return invalid("%s: %s: %w", t.doc.place(t.pathTo(name)), strings.Join(t.pathTo(name), "."), err)
}

// names lists the keys in the order of the file.
func (t table) names() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		return cmp.Or(t.doc.line(t.pathTo(a))-t.doc.line(t.pathTo(b)), strings.Compare(a, b))
	})
}

func (t table) table(name string) (table, error) {
	value, present := t.values[name]
	values, ok := value.(map[string]any)
	if present && !ok {
		return table{}, t.fail(name, fmt.Errorf("must be a table, as in [%s]", strings.Join(t.pathTo(name), ".")))
	}
	return table{doc: t.doc, sources: t.sources, path: t.pathTo(name), values: values}, nil
}

// decode sets the fields that t has, and refuses any other key but those in handled.
func (t table) decode(fields []field, handled ...string) error {
	valid := slices.Clone(handled)
	for _, f := range fields {
		valid = append(valid, f.name)
	}
	for _, name := range t.names() {
		if !slices.Contains(valid, name) {
			return t.unknown(name, valid)
		}
	}
	return t.set(fields...)
}

// set is decode without the check for other keys.
func (t table) set(fields ...field) error {
	for _, f := range fields {
		raw, present := t.values[f.name]
		if !present {
			continue
		}
		value, err := t.convert(raw, f.kind)
		if err == nil {
			err = f.set(value)
		}
		if err != nil {
			return t.fail(f.name, err)
		}
	}
	return nil
}

// convert takes "5" for 5, 1 for true and one text for a list, because the registry has few types.
func (t table) convert(raw any, kind policy.Kind) (v policy.Value, err error) {
	switch kind {
	case policy.Text:
		text, ok := raw.(string)
		if !ok {
			return v, errors.New("must be text, in quotes")
		}
		v.Text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	case policy.Number:
		if v.Number, err = strconv.Atoi(fmt.Sprint(raw)); err != nil {
			return v, errors.New("must be a whole number")
		}
	case policy.Switch:
		if v.On, err = strconv.ParseBool(fmt.Sprint(raw)); err != nil {
			return v, errors.New("must be true or false")
		}
	case policy.List, policy.Folders:
		v.List, err = t.list(raw, kind)
	}
	return v, err
}

func (t table) list(raw any, kind policy.Kind) ([]string, error) {
	items, ok := raw.([]any)
	if !ok {
		// deny_folders = "HR, Legal" would name one folder that does not exist, and so withhold nothing.
		if text, _ := raw.(string); strings.ContainsAny(text, ",;\n") {
			return nil, errors.New(`must be a list, as in ["a", "b"], or a REG_MULTI_SZ value`)
		}
		items = []any{raw}
	}
	list := make([]string, len(items))
	for i, item := range items {
		if list[i], ok = item.(string); !ok {
			return nil, errors.New(`must be a list of texts, as in ["a", "b"]`)
		}
		if _, err := oneLine(list[i]); err != nil {
			return nil, err
		}
		if kind == policy.Folders && list[i] != "" {
			path, err := t.absolute(strings.TrimSpace(list[i]))
			if err != nil {
				return nil, err
			}
			list[i] = realPath(path)
		}
	}
	return list, nil
}

func (t table) absolute(path string) (string, error) {
	if _, err := oneLine(path); err != nil {
		return "", err
	}
	return t.sources.absoluteFrom(t.doc.dir, path)
}
