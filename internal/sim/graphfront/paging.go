package graphfront

import (
	"fmt"
	"maps"
	"net/url"
	"strconv"
)

const (
	defaultPage = 10
	maxPage     = 1000
)

// list answers for a small collection that takes $select, paging and a filter on its fields.
func (c *call) list(kind string, items []object) (reply, error) {
	s, err := parseShape(kind, c.query)
	if err != nil {
		return reply{}, err
	}
	p, err := c.page("$skip")
	if err != nil {
		return reply{}, err
	}
	if items, err = filterAndSort(c, objectFields(kind), items); err != nil {
		return reply{}, err
	}
	return collection(c, p, items, s.trim)
}

// page is a window on a collection. Its next link carries the offset in the option called token.
type page struct {
	skip, top int
	token     string
}

func (c *call) page(token string) (p page, err error) {
	size, _ := strconv.Atoi(c.prefer("odata.maxpagesize"))
	if size <= 0 {
		size = defaultPage
	}
	if p.top, err = c.number("$top", min(size, maxPage)); err != nil {
		return p, err
	}
	p.token = token
	p.skip, err = c.number(token, 0)
	return p, err
}

func (c *call) number(name string, otherwise int) (int, error) {
	if !c.query.Has(name) {
		return otherwise, nil
	}
	n, err := strconv.Atoi(c.query.Get(name))
	if err != nil || n < 0 || name == "$top" && (n < 1 || n > maxPage) {
		return 0, badRequest(fmt.Sprintf("Invalid value '%s' for %s query option found.", c.query.Get(name), name))
	}
	return n, nil
}

// collection renders one page of items.
func collection[T any](c *call, p page, items []T, render func(T) object) (reply, error) {
	values := []object{}
	rest := items[min(p.skip, len(items)):]
	for _, item := range rest[:min(p.top, len(rest))] {
		values = append(values, render(item))
	}
	body := object{"value": values}
	if c.query.Get("$count") == "true" {
		body["@odata.count"] = len(items)
	}
	if len(rest) > p.top {
		next := maps.Clone(c.query)
		next.Del("$skip")
		next.Set(p.token, strconv.Itoa(p.skip+p.top))
		body["@odata.nextLink"] = c.link(next)
	}
	return ok(body)
}

func (c *call) link(query url.Values) string {
	return c.origin + c.url.EscapedPath() + "?" + query.Encode()
}
