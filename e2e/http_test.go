package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize",
	"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func (s *httpServer) wantStatus(want int, header ...string) {
	s.w.t.Helper()
	if status, text, err := s.post(strings.NewReader(initializeRequest), header...); status != want {
		s.w.t.Errorf("%q: want %d, got %d %.200s %v", header, want, status, text, err)
	}
}

func TestHTTPChecksTokenHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := newWorld(t, "imap", emptyMailbox).serveHTTP("--allow-host", "mail-agent.example")
	s.wantStatus(http.StatusOK)
	for _, authorization := range []string{"", "Bearer", "Bearer wrong", httpToken, "Basic " + httpToken, "Bearer " + httpToken + "x"} {
		s.wantStatus(http.StatusUnauthorized, "Authorization", authorization)
	}
	for _, host := range []string{"localhost:8080", "[::1]:8080", "MAIL-AGENT.example"} {
		s.wantStatus(http.StatusOK, "Host", host, "Origin", "http://"+host)
	}
	for _, host := range []string{"evil.test", "localhost.evil.test", "127.0.0.1.evil.test:80"} {
		s.wantStatus(http.StatusForbidden, "Host", host, "Origin", "http://"+host)
	}
	for _, origin := range []string{"https://evil.test", "null", "http://127.0.0.1:1"} {
		s.wantStatus(http.StatusForbidden, "Origin", origin)
	}
	if strings.Contains(s.log.String(), httpToken) {
		t.Errorf("the log has the token: %s", s.log)
	}
}

func TestHTTPMakesAPrivateTokenAndKeepsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "imap", emptyMailbox)
	w.env = []string{"M365MAIL_HTTP_TOKEN="}
	first, second, path := w.serveHTTP(), w.serveHTTP(), filepath.Join(w.stateDir(), "http-token")
	content, err := os.ReadFile(path)
	w.check(err)
	token := strings.TrimSpace(string(content))
	if log := first.log.String(); len(token) < 32 || strings.Contains(log, token) || !strings.Contains(log, path) {
		t.Errorf("the token is %q, and the log says %s", token, log)
	}
	first.wantStatus(http.StatusUnauthorized, "Authorization", "Bearer ")
	first.wantStatus(http.StatusOK, "Authorization", "Bearer "+token)
	second.wantStatus(http.StatusOK, "Authorization", "Bearer "+token)

	w.check(os.Chmod(path, 0o644))
	if _, stderr, code := w.run("serve", "--http", "127.0.0.1:0"); code != 1 || !strings.Contains(stderr, "chmod") {
		t.Errorf("with a token that others can read: exit %d, %s", code, stderr)
	}
}

func TestHTTPBoundsSize(t *testing.T) {
	t.Parallel()
	s := newWorld(t, "imap", emptyMailbox).serveHTTP()
	huge := initializeRequest + strings.Repeat(" ", 4<<20)
	// The second has no Content-Length.
	for _, body := range []io.Reader{strings.NewReader(huge), io.MultiReader(strings.NewReader(huge))} {
		s.client.Transport.(*http.Transport).ExpectContinueTimeout = time.Hour
		if status, text, err := s.post(body, "Expect", "100-continue"); status != http.StatusRequestEntityTooLarge {
			t.Errorf("got %d %.200s %v", status, text, err)
		}
	}
	s.wantStatus(http.StatusOK)
}

func TestHTTPServesTLS(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "imap", emptyMailbox)
	pair := w.ServerTLS().Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	w.check(err)
	s := w.serveHTTP(
		"--tls-cert", w.file("server.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})),
		"--tls-key", w.file("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.wantStatus(http.StatusOK)
	s.wantStatus(http.StatusUnauthorized, "Authorization", "")
	s.url = strings.Replace(s.url, "https:", "http:", 1)
	if status, _, _ := s.post(strings.NewReader(initializeRequest)); status == http.StatusOK {
		t.Error("plain HTTP was served too")
	}
}
