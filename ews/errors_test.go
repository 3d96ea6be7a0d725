package ews_test

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestBadRepliesNameTheirCause(t *testing.T) {
	t.Parallel()
	whole := reply(found("a", "<t:Subject>Hello</t:Subject>"))
	for name, c := range map[string]struct {
		step  step
		code  mail.Code
		words string
	}{
		"HTML error page":  {page(500, "text/html", "<html><body>Runtime Error<br></body></html>"), mail.Unavailable, "HTML page"},
		"HTML login form":  {page(200, "text/html", "<!DOCTYPE html><html><form></form></html>"), mail.Unavailable, "ews_url"},
		"login redirect":   {page(302, "", "", "Location", "https://sso.example/owa?token=x"), mail.Unavailable, `"https://sso.example/owa"`},
		"wrong URL":        {page(404, "text/html", "Not found"), mail.Unavailable, "no EWS endpoint"},
		"EWS switched off": {page(403, "", ""), mail.PermissionDenied, "enabled"},
		"front end fault":  {page(503, "", "", "X-CasErrorCode", "DatabaseGuidNotFound"), mail.Unavailable, "DatabaseGuidNotFound"},
		"cut off":          {cutOff(whole, len(whole)/2), mail.Unavailable, "cut off"},
		"ends early":       {page(200, "text/xml", whole[:len(whole)-20]), mail.Unavailable, "cut off"},
		"malformed":        {page(200, "text/xml", soap("<a></b>")), mail.Unavailable, "malformed"},
		"too few answers":  {answer(), mail.Unavailable, "0 answers"},
		"old Exchange":     {fault("ErrorInvalidServerVersion", 0), mail.Unsupported, "2016"},
		"malformed id":     {fault("ErrorInvalidIdMalformed", 0), mail.NotFound, "ErrorInvalidIdMalformed"},
		"nested for ever":  {answer(found("a", strings.Repeat("<x>", 100_000))), mail.Unavailable, "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := play(t, c.step)
			_, err := fetchOne(t.Context(), b, "a")
			wantError(t, err, c.code, c.words)
		})
	}
}
