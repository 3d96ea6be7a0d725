package graphfront_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
	"github.com/m365mail/m365mail/internal/sim/simtest"
)

const (
	immutable = `Prefer: IdType="ImmutableId"`
	toPat     = `"toRecipients":[{"emailAddress":{"address":"pat@fabrikam.example"}}]`
)

type client struct {
	*sim.Server
	t     *testing.T
	http  *http.Client
	token string
}

func start(t *testing.T, options sim.Options) client {
	t.Parallel()
	s := simtest.Start(t, options)
	return client{s, t, &http.Client{Transport: s.Transport()}, s.Sandbox.Accounts["cloud"].AccessToken}
}

type answer struct {
	t *testing.T
	// status is zero if the connection was lost.
	status int
	header http.Header
	raw    []byte
	tree   any
}

// do sends a request, written as "METHOD path" with the query unescaped. A full URL is used as it is.
func (c client) do(request, body string, headers ...string) answer {
	c.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	if target[0] == '/' {
		path, query, _ := strings.Cut(target, "?")
		query = strings.NewReplacer("%26", "&", "%3D", "=").Replace(url.QueryEscape(query))
		target = c.Sandbox.Accounts["cloud"].URL + "/v1.0" + path + "?" + query
	}
	r, err := http.NewRequestWithContext(c.t.Context(), method, target, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	r.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		r.Header.Set(name, value)
	}
	response, err := c.http.Do(r)
	if err != nil {
		return answer{t: c.t}
	}
	defer response.Body.Close()
	a := answer{t: c.t, status: response.StatusCode, header: response.Header}
	a.raw, _ = io.ReadAll(response.Body)
	_ = json.Unmarshal(a.raw, &a.tree)
	return a
}

// want checks the status, and the error code if one is given.
func (a answer) want(status int, code ...string) answer {
	a.t.Helper()
	if a.status != status || len(code) > 0 && a.text("error code") != code[0] {
		a.t.Fatalf("got %d %.400s, want %d %s", a.status, a.raw, status, code)
	}
	return a
}

// is checks that the reply, or its value list, fits a type of the schema.
func (a answer) is(kind string) answer {
	a.t.Helper()
	value := a.tree
	if strings.HasPrefix(kind, "[]") {
		value = a.at("value")
	}
	if _, err := graphfront.Conform(kind, value); err != nil || a.status >= 300 {
		a.t.Fatalf("%d %.400s is no %s: %v", a.status, a.raw, kind, err)
	}
	return a
}

// at follows keys and indexes that are separated by spaces.
func (a answer) at(path string) any {
	value := a.tree
	for step := range strings.FieldsSeq(path) {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
			continue
		}
		o, _ := value.(map[string]any)
		value = o[step]
	}
	return value
}

func (a answer) text(path string) string {
	if a.at(path) == nil {
		return ""
	}
	return fmt.Sprint(a.at(path))
}

func (a answer) count() int {
	list, _ := a.at("value").([]any)
	return len(list)
}

func (c client) draft(owner string) string {
	c.t.Helper()
	return c.do("POST "+owner+"/messages", `{"subject":"Hello",`+toPat+`}`, immutable).want(201).is("message").text("id")
}

func (c client) newest(filter string) string {
	c.t.Helper()
	return c.do("GET /me/mailFolders/inbox/messages?$orderby=receivedDateTime desc&$filter=receivedDateTime ge 2000-01-01 and "+filter,
		"", immutable).want(200).text("value 0 id")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}

// left gives the newest mail that left, which must be the one at index i.
func (c client) left(i int) mailstore.Content {
	c.t.Helper()
	out := c.Store.Outbound()
	if len(out) != i+1 {
		c.t.Fatalf("%d messages left, want %d", len(out), i+1)
	}
	return mailstore.Parse(out[i].Raw)
}
