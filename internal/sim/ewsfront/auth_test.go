package ewsfront_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func authorization(value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set("Authorization", value) }
}

func anonymous(*http.Request) {}

func TestSchemesAreOptions(t *testing.T) {
	s := start(t)
	try := func(prepare func(*http.Request), want int) answer {
		t.Helper()
		a := s.request(http.MethodPost, ewsfront.Path, soap(find(folder("inbox"), "", "")), prepare)
		if a.status != want {
			t.Errorf("status %d, want %d", a.status, want)
		}
		return a
	}
	try(func(r *http.Request) { r.SetBasicAuth("sam@plant.example", "wrong") }, http.StatusUnauthorized)
	try(authorization("Bearer good"), http.StatusUnauthorized)
	// This client speaks HTTP/2, on which NTLM is not allowed.
	try(authorization("NTLM TlRMTVNTUAABAAAAB4IIAAAAAAAAAAAAAAAAAAAAAAA="), 0)

	s.front.Configure(func(o *ewsfront.Options) { o.Basic = false })
	if offers := try(asSam, http.StatusUnauthorized).header.Values("WWW-Authenticate"); !slices.Equal(offers, []string{"Negotiate", "NTLM"}) {
		t.Errorf("offers %q", offers)
	}
	s.front.Configure(func(o *ewsfront.Options) {
		o.Bearer = func(token string) *mailstore.Mailbox { return map[string]*mailstore.Mailbox{"good": s.sam}[token] }
	})
	try(authorization("Bearer good"), http.StatusOK)
	try(authorization("Bearer bad"), http.StatusUnauthorized)
	if n := s.front.BadPasswords(); n != 1 {
		t.Errorf("%d bad passwords, want 1", n)
	}
}
