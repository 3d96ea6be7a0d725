package sim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/simtest"
)

func TestControlRoutes(t *testing.T) {
	t.Parallel()
	s := simtest.Start(t, sim.Options{Messages: -1})
	client := http.Client{Transport: s.Transport()}
	const draft = "To: pat@fabrikam.example\r\nSubject: Mine\r\nMessage-ID: <d@contoso.example>\r\n\r\nHello"
	for _, step := range []struct {
		request, body string
		status        int
		want          string
	}{
		{"GET /mailbox?account=cloud", "", 200, "[]"},
		{"GET /outbound", "", 200, "[]"},
		{"GET /requests", "", 200, "[]"},
		{
			"POST /deliver?account=imap&folder=A/B&received=2026-03-02T09:30:00+01:00",
			"Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nMessage-ID: <a@b.example>\n\nHi", 200, "{}",
		},
		{
			"GET /mailbox?account=imap", "", 200,
			`[{"folder":"A/B","role":"","subject":"Grüße","message_id":"<a@b.example>","read":false,"flagged":false,"answered":false`,
		},
		{"POST /deliver?received=soon", draft, 400, "RFC 3339"},
		{"POST /deliver?account=nobody", draft, 400, "no account"},
		{"POST /deliver?folder=A//B", draft, 400, "empty name"},
		{"POST /outlook", `{"read":true}`, 400, "name a message"},
		{"POST /outlook", `{"message_id":"<none@b.example>"}`, 400, "no message"},
		{"POST /outlook", `{"account":"imap","message_id":"<a@b.example>","move_to":"A/"}`, 400, "empty name"},
		{"POST /deliver?folder=drafts", draft, 200, "{}"},
		{"POST /outlook", `{"message_id":"<d@contoso.example>","cc":["kim@fabrikam.example"],"send":true}`, 200, "{}"},
		{"GET /outbound", "", 200, `[{"account":"cloud","recipients":["pat@fabrikam.example","kim@fabrikam.example"],"raw":"`},
		{"GET /mailbox", "", 200, `[{"folder":"Sent Items","role":"sent","subject":"Mine"`},
		{"POST /fault", `{"account":"cloud","on":"send","do":"drop_after_accept","times":1}`, 200, "{}"},
		{"GET /fault", "", 200, "drop_after_accept"},
		{"POST /fault", `{"on":"send","do":"explode"}`, 400, "must be one of"},
		{"POST /fault", `{"on":"send","do":"hang","time":2}`, 400, "unknown field"},
		{"POST /rights", `{"mailbox":"support@contoso.example","full_access":true}`, 200, "{}"},
		{"POST /rights", `{"full_access":true}`, 400, "its own mailbox"},
		{"POST /entra/behaviour", `{"sign_in_as":"personal"}`, 200, "{}"},
		{"POST /entra/behaviour", `{"sign_in_as":"nobody"}`, 400, "sign_in_as"},
		{"POST /entra/behaviour", `{"token_seconds":-5}`, 400, "negative"},
		{"POST /switch?name=nope", "", 400, "sent-copy-late"},
		{"POST /advance?by=-1h", "", 400, "duration"},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, s.Sandbox.ControlURL+path, strings.NewReader(step.body))
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != step.status || !strings.Contains(string(body), step.want) {
			t.Errorf("%s: got %d %s, want %d %s", step.request, response.StatusCode, body, step.status, step.want)
		}
	}
}
