package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

const sam = "sam@contoso.example"

func patterns(texts ...string) []Pattern {
	list, err := parseEach(texts, ParsePattern)
	if err != nil {
		panic(err)
	}
	return list
}

// abs makes a path that is absolute on every system.
func abs(path string) string {
	root, _ := filepath.Abs("/")
	return root + filepath.FromSlash(path)
}

func only(l Layer) Policy {
	l.Name = "the test's layer"
	return New(Places{}, l)
}

func wantRefusal(t *testing.T, err error, parts ...string) {
	t.Helper()
	if mail.CodeOf(err) != mail.PolicyDenied {
		t.Errorf("got %v; want a refusal with %q", err, parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func TestDefaults(t *testing.T) {
	var p Policy
	if p.Mode() != ModeSend || len(p.Toolsets()) != 0 || p.SendsPerHour().Max != 60 || p.DeletesPerHour().Max != 500 ||
		p.DuplicateWindow() != 10*time.Minute || p.AgentHeader() || p.AuditReads() || p.AuditSinks() != nil || p.CheckPaused() != nil {
		t.Errorf("wrong defaults in %+v", p.layers())
	}
	wantRefusal(t, p.CheckURLHost("files.example"), "attach_url_hosts")
	wantRefusal(t, p.CheckAttach(abs("a.txt")), "attach_dirs")
	wantRefusal(t, p.CheckSave(abs("a")), "save_dirs")
}

func TestTheTightestLayerWinsAndIsNamed(t *testing.T) {
	p := New(Places{}, Layer{Name: "machine", Mode: ModeRead, SendsPerHour: new(200), Toolsets: []Toolset{Calendar, People}},
		Layer{Name: "user", Mode: ModeSend, DeletesPerHour: new(100), Toolsets: []Toolset{Calendar, Upload}})
	_, err := p.CheckSend(sam, "", []string{sam})
	wantRefusal(t, err, "rule mode", "machine")
	if p.Mode() != ModeRead || p.SendsPerHour().Max != 200 || !slices.Equal(p.Toolsets(), []Toolset{Calendar}) {
		t.Errorf("got %s, %d, %v", p.Mode(), p.SendsPerHour().Max, p.Toolsets())
	}
	limit := mail.AsError(p.DeletesPerHour().Exceeded(time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)))
	if limit.Code != mail.RateLimited || !strings.Contains(limit.Message, "100 deleted messages an hour (rule deletes_per_hour, in user)") ||
		!strings.Contains(limit.Hint, "2026-01-01T09:00:00Z") {
		t.Errorf("got %+v", limit)
	}
}
