package e2e

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

var withUploads = sim.Options{Messages: empty, Toolsets: []string{"upload"}}

// drop posts a file to an upload page, as its script does, and gives the status.
func (w *world) drop(url, name string, content []byte, header ...string) int {
	w.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", name)
	w.check(err)
	_, _ = part.Write(content)
	w.check(form.Close())
	page := httpServer{w: w, client: http.DefaultClient, url: url}
	status, _, err := page.post(&body, append(header, "Content-Type", form.FormDataContentType(), "Authorization", "")...)
	w.check(err)
	return status
}

func (w *world) wantStatus(what string, got, want int) {
	w.t.Helper()
	if got != want {
		w.t.Fatalf("%s: status %d, want %d", what, got, want)
	}
}

func TestAttachAFileThatIWillDropIn(t *testing.T) {
	onEachBackend(t, withUploads, func(t *testing.T, w *world) {
		a := w.serve()
		page := a.call("request_upload", nil).has("url", "http://127.0.0.1:")
		url, drawings := page.str("url"), randomBytes(4<<20)
		request := args{
			"to": outsider, "subject": "Drawings", "body": "Here they are", "attachments": page.str("id"), "idempotency_key": "drawings",
		}
		a.refuse("not_found", "send_message", request).has("error.message", "nothing has been uploaded", "sent nothing")
		w.wantTidy(0)

		w.wantStatus("another host name", w.drop(url, "a.txt", nil, "Host", "other.example"), http.StatusForbidden)
		w.wantStatus("the first file", w.drop(url, "Zeichnung Ü.zip", drawings), http.StatusOK)
		w.wantStatus("the second file", w.drop(url, "notes.txt", []byte("two holes")), http.StatusOK)
		sent := a.call("send_message", request).want("status", "sent")
		files := w.wantTidy(1)[0].Attachments
		if len(files) != 2 || files[0].FileName != "Zeichnung Ü.zip" || !bytes.Equal(files[0].Content, drawings) ||
			string(files[1].Content) != "two holes" {
			t.Fatalf("%d files arrived, or not whole", len(files))
		}

		w.wantStatus("a used link", w.drop(url, "late.txt", nil), http.StatusNotFound)
		a.refuse("not_found", "save_draft", args{"attachments": page.str("id")}).has("error.message", "was used")
		a.call("send_message", request).want("replayed", true, "action", sent.str("action"))
		w.serve().call("send_message", request).want("replayed", true)
		w.wantTidy(1)
	})
}

func TestAnUploadOutlivesARefusedSend(t *testing.T) {
	options := withUploads
	options.Policy = `deny_recipients = ["rival.example"]`
	onEachBackend(t, options, func(_ *testing.T, w *world) {
		a := w.serve()
		page := a.call("request_upload", nil)
		w.wantStatus("the upload", w.drop(page.str("url"), "offer.txt", []byte("40")), http.StatusOK)
		a.refuse("policy_denied", "send_message", args{"to": "pat@rival.example", "attachments": page.str("id")})
		a.call("save_draft", args{"to": outsider, "attachments": page.str("id")}).want("attachments.0.name", "offer.txt")
		w.wantFiled(0, 1)
		w.wantStatus("a used link", w.drop(page.str("url"), "late.txt", nil), http.StatusNotFound)
	}, "cloud")
}

func TestUploadsLeaveNothingOnDisk(t *testing.T) {
	onEachBackend(t, withUploads, func(t *testing.T, w *world) {
		a := w.serve()
		w.wantStatus("the upload", w.drop(a.call("request_upload", nil).str("url"), "offer.txt", []byte("40")), http.StatusOK)
		w.check(a.Close())
		for _, dir := range []string{w.home, w.stateDir()} {
			if left, _ := filepath.Glob(filepath.Join(dir, "*upload*")); len(left) > 0 {
				t.Errorf("%q stayed", left)
			}
		}
		stdout, _, _ := w.run("call", "request_upload")
		wantParts(t, stdout, "unsupported", "would end with this command")
	}, "imap")
}

func TestUploadPagesUnderHTTP(t *testing.T) {
	onEachBackend(t, withUploads, func(_ *testing.T, w *world) {
		server := w.serveHTTP()
		call := func(tool string, arguments args) answer {
			response, err := server.call(args{"name": tool, "arguments": arguments})
			w.check(err)
			response.value = response.get("result.structuredContent")
			return response
		}
		origin := strings.TrimSuffix(server.url, "/mcp")
		page := call("request_upload", nil).has("url", origin+"/upload/")
		url := page.str("url")
		w.wantStatus("another host name", w.drop(url, "a.txt", nil, "Host", "other.example"), http.StatusForbidden)
		w.wantStatus("another origin", w.drop(url, "a.txt", nil, "Origin", "https://other.example"), http.StatusForbidden)
		w.wantStatus("a file larger than an MCP request, with no bearer token", w.drop(url, "a.zip", randomBytes(5<<20), "Origin", origin),
			http.StatusOK)
		call("save_draft", args{"attachments": page.str("id")}).want("attachments.0.name", "a.zip", "attachments.1", nil)

		server = w.serveHTTP("--public-url", "https://files.example/")
		origin = strings.TrimSuffix(server.url, "/mcp")
		path := strings.TrimPrefix(call("request_upload", nil).has("url", "https://files.example/upload/").str("url"), "https://files.example")
		w.wantStatus("through the gateway", w.drop(origin+path, "a.txt", nil, "Host", "files.example", "Origin", "https://files.example"),
			http.StatusOK)
		_, stderr, _ := w.run("serve", "--http", "127.0.0.1:0", "--public-url", "files.example")
		wantParts(w.t, stderr, "--public-url takes")
	}, "imap")
}
