package graphfront

import (
	"maps"
	"net/url"
	"strings"
)

// shape is what $select and $expand ask of one type.
type shape struct {
	// selected is nil without $select.
	selected map[string]bool
	// expanded holds each navigation property's own options.
	expanded map[string]url.Values
}

func parseShape(kind string, query url.Values) (shape, error) {
	s := shape{expanded: map[string]url.Values{}}
	if query.Has("$select") && query.Get("$select") != "*" {
		s.selected = map[string]bool{"id": true}
		for path := range strings.SplitSeq(query.Get("$select"), ",") {
			p, err := lookUpPath(kind, path)
			if err != nil {
				return s, err
			}
			s.selected[p.name] = true
		}
	}
	for _, item := range splitOutside(query.Get("$expand"), ',') {
		path, nested, hasOptions := strings.Cut(item, "(")
		p, err := lookUpPath(kind, path)
		if err != nil {
			return s, err
		}
		nested, closed := strings.CutSuffix(nested, ")")
		if !p.navigation || hasOptions != closed || s.expanded[p.name] != nil {
			return s, badRequest("The property '" + p.name + "' cannot be expanded like this.")
		}
		s.expanded[p.name] = url.Values{}
		for _, option := range splitOutside(nested, ';') {
			name, value, _ := strings.Cut(option, "=")
			s.expanded[p.name].Set(strings.ToLower(name), value)
		}
	}
	return s, nil
}

// lookUpPath finds a property, which needs a cast in front if it belongs to a derived type.
func lookUpPath(kind, path string) (_ property, err error) {
	path = strings.TrimSpace(path)
	if cast, name, found := strings.Cut(path, "/"); found {
		if kind, err = derive(kind, cast); err != nil {
			return property{}, err
		}
		path = name
	}
	return lookUp(kind, path)
}

func (s shape) wants(name string) bool { return s.selected == nil || s.selected[name] }

// trim drops what was not selected.
func (s shape) trim(o object) object {
	maps.DeleteFunc(o, func(name string, _ any) bool {
		return !s.wants(name) && s.expanded[name] == nil && !strings.HasPrefix(name, "@")
	})
	return o
}

func (c *call) entity(kind string, o object) (reply, error) {
	s, err := parseShape(kind, c.query)
	if err != nil {
		return reply{}, err
	}
	return ok(s.trim(o))
}
