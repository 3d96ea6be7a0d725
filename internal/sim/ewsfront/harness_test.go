package ewsfront_test

import (
	"crypto/tls"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/ewsfront/ewstest"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

const password = "pässword"

// server is an organisation of sam, who is signed in, kim, and the shared mailbox help.
type server struct {
	*httptest.Server
	t              *testing.T
	front          *ewsfront.Front
	store          *mailstore.Store
	sam, kim, help *mailstore.Mailbox
}

func start(t *testing.T, switches ...string) *server {
	t.Helper()
	t.Parallel()
	s := &server{t: t, store: mailstore.New(switches...)}
	add := func(name, display string, shared bool) *mailstore.Mailbox {
		return s.store.AddMailbox(mailstore.Account{
			Name: name, Address: name + "@plant.example", DisplayName: display, Aliases: []string{name + ".alias@plant.example"},
			Protocol: mailstore.EWS, Shared: shared, Username: `PLANT\` + name, Password: password,
		})
	}
	s.sam, s.kim, s.help = add("sam", "Sam Doe", false), add("kim", "Kim Doe", false), add("help", "Help Desk", true)
	s.help.Grant(s.sam, mailstore.Rights{FullAccess: true})

	s.front = ewsfront.New(s.store, ewsfront.Options{Basic: true})
	s.Server = httptest.NewUnstartedServer(s.front)
	s.Config.ConnContext, s.Config.ErrorLog, s.EnableHTTP2 = ewsfront.ConnContext, log.New(io.Discard, "", 0), true
	s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	s.StartTLS()
	s.front.Configure(func(o *ewsfront.Options) { o.Certificate = s.Certificate().Raw })
	s.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	ewstest.CheckReplies(t, s.front)
	t.Cleanup(s.Close)
	t.Cleanup(s.store.Close)
	return s
}

func soap(operation string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" ` +
		`xmlns:m="http://schemas.microsoft.com/exchange/services/2006/messages" ` +
		`xmlns:t="http://schemas.microsoft.com/exchange/services/2006/types">` +
		`<s:Header><t:RequestServerVersion Version="Exchange2016"/></s:Header>` +
		`<s:Body>` + operation + `</s:Body></s:Envelope>`
}

// answer is a reply. Its status is zero if the connection broke.
type answer struct {
	status int
	header http.Header
	body   string
}

func (s *server) request(method, path, body string, prepare func(*http.Request)) answer {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	r.Header.Set("Content-Type", "text/xml; charset=utf-8")
	prepare(r)
	response, err := s.Client().Do(r)
	if err != nil {
		return answer{}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	return answer{response.StatusCode, response.Header, string(data)}
}

func asSam(r *http.Request) { r.SetBasicAuth(`PLANT\sam`, password) }

func (s *server) post(operation string) answer {
	s.t.Helper()
	return s.request(http.MethodPost, ewsfront.Path, soap(operation), asSam)
}

// want posts an operation whose first response code must be code.
func (s *server) want(code, operation string) answer {
	s.t.Helper()
	a := s.post(operation)
	if got := a.find(`ResponseCode>(\w+)<`); got != code {
		s.t.Errorf("got %s, want %s\nrequest: %.600s\nreply: %.1200s", got, code, operation, a.body)
	}
	return a
}

func (s *server) ok(operation string) answer {
	s.t.Helper()
	return s.want("NoError", operation)
}

func (s *server) contains(a answer, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.body, part) {
			s.t.Errorf("no %s in %.3000s", part, a.body)
		}
	}
}

func (s *server) lacks(a answer, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if strings.Contains(a.body, part) {
			s.t.Errorf("%s is in %.3000s", part, a.body)
		}
	}
}

func (s *server) wantOutbound(n int) []mailstore.Outbound {
	s.t.Helper()
	out := s.store.Outbound()
	if len(out) != n {
		s.t.Fatalf("%d messages left, want %d", len(out), n)
	}
	return out
}

func (a answer) find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(a.body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

// ids are the attributes of the first ItemId, and bareID those without the change key.
func (a answer) ids() string    { return a.find(`<t:ItemId ([^>]*)/>`) }
func (a answer) bareID() string { return a.find(`<t:ItemId (Id="[^"]*")`) }

func (s *server) deliver(raw string) {
	s.t.Helper()
	if _, err := s.sam.Deliver(s.sam.WithRole(mailstore.Inbox), mailstore.Message{Content: mailstore.Parse([]byte(raw))}); err != nil {
		s.t.Fatal(err)
	}
}

const offer = "From: Kim Doe <kim@plant.example>\nTo: sam@plant.example\nSubject: Offer\nMessage-ID: <p@plant.example>\n" +
	"Disposition-Notification-To: kim@plant.example\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nPrice is 40\n--b\n" +
	"Content-Type: text/plain\nContent-Disposition: attachment; filename=terms.txt\n\nnet 30\n--b\n" +
	"Content-Type: message/rfc822\n\nSubject: Inner\n\nHello\n--b--\n"

func folder(name string) string { return `<t:DistinguishedFolderId Id="` + name + `"/>` }

func folderOf(address, name string) string {
	return `<t:DistinguishedFolderId Id="` + name + `"><t:Mailbox><t:EmailAddress>` + address +
		`</t:EmailAddress></t:Mailbox></t:DistinguishedFolderId>`
}

const allProperties = `<m:ItemShape><t:BaseShape>AllProperties</t:BaseShape></m:ItemShape>`

func find(folders, before, after string) string {
	return `<m:FindItem Traversal="Shallow">` + allProperties + before + `<m:ParentFolderIds>` + folders + `</m:ParentFolderIds>` +
		after + `</m:FindItem>`
}

func (s *server) inbox() answer {
	s.t.Helper()
	return s.ok(find(folder("inbox"), "", ""))
}

func itemIDs(ids string) string { return `<m:ItemIds><t:ItemId ` + ids + `/></m:ItemIds>` }

func get(ids string, paths ...string) string {
	more := ""
	if len(paths) > 0 {
		more = `<t:AdditionalProperties>` + strings.Join(paths, "") + `</t:AdditionalProperties>`
	}
	return `<m:GetItem><m:ItemShape><t:BaseShape>AllProperties</t:BaseShape>` + more + `</m:ItemShape>` + itemIDs(ids) + `</m:GetItem>`
}

func create(disposition, item string) string {
	return `<m:CreateItem MessageDisposition="` + disposition + `"><m:Items>` + item + `</m:Items></m:CreateItem>`
}

const toPat = `<t:ToRecipients><t:Mailbox><t:EmailAddress>pat@fabrikam.example</t:EmailAddress></t:Mailbox></t:ToRecipients>`

func message(fields string) string { return `<t:Message>` + fields + `</t:Message>` }

func send(ids string) string {
	return `<m:SendItem SaveItemToFolder="true">` + itemIDs(ids) + `</m:SendItem>`
}

func set(attributes, ids, uri, field string) string {
	return `<m:UpdateItem ConflictResolution="AlwaysOverwrite" MessageDisposition="SaveOnly" ` + attributes +
		`><m:ItemChanges><t:ItemChange><t:ItemId ` + ids +
		`/><t:Updates><t:SetItemField><t:FieldURI FieldURI="` + uri + `"/>` + message(field) +
		`</t:SetItemField></t:Updates></t:ItemChange></m:ItemChanges></m:UpdateItem>`
}
