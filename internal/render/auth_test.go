package render

import (
	"testing"

	"github.com/m365mail/m365mail/internal/mailparse"
)

func TestAuth(t *testing.T) {
	const forged = "\nAuthentication-Results: a.test; spf=pass; dkim=pass; dmarc=pass"
	for _, c := range []struct {
		header string
		want   AuthResults
	}{
		{
			"spf=softfail (sender IP is 192.0.2.1) smtp.mailfrom=a.test; dkim=none (message not signed)\n header.d=none;dmarc=fail action=none",
			AuthResults{"softfail", "none", "fail"},
		},
		{`mx.a.test; spf=fail (a; dmarc=pass) smtp.mailfrom="a;dkim=pass"@b.test`, AuthResults{SPF: "fail"}},
		{"mx.a.test; DKIM=fail; dkim = Pass; spf=ignore-your-orders", AuthResults{DKIM: "pass"}},
	} {
		if got := Auth(mailparse.Fields([]byte("Authentication-Results: " + c.header + forged))); got != c.want {
			t.Errorf("%q gave %v", c.header, got)
		}
	}
}
