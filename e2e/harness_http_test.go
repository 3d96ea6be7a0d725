package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
)

const httpToken = "a-token-for-tests"

// httpServer is a process of serve --http.
type httpServer struct {
	w      *world
	cmd    *exec.Cmd
	log    *syncBuffer
	client *http.Client
	url    string
	// exit waits for the process.
	exit func() error
}

// serveHTTP starts a server on loopback, which ends with the test. Its token is httpToken, unless w.env says otherwise.
func (w *world) serveHTTP(flags ...string) *httpServer {
	w.t.Helper()
	cmd := w.command(append([]string{"serve", "--http", "127.0.0.1:0"}, flags...)...)
	s := &httpServer{w: w, cmd: cmd, log: &syncBuffer{}, client: &http.Client{Transport: w.Transport()}, exit: sync.OnceValue(cmd.Wait)}
	cmd.Env, cmd.Stderr = append([]string{"M365MAIL_HTTP_TOKEN=" + httpToken}, cmd.Env...), s.log
	w.check(cmd.Start())
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = s.exit()
	})
	w.eventually("the server's first line", func() bool { return strings.Contains(s.log.String(), "\n") })
	s.url = regexp.MustCompile(`https?://\S+/mcp`).FindString(s.log.String())
	if s.url == "" {
		w.t.Fatal(s.log)
	}
	return s
}

// post gives the status and the body. header is pairs of a name and a value, which replace the usual ones.
func (s *httpServer) post(body io.Reader, header ...string) (status int, text string, _ error) {
	request, err := http.NewRequestWithContext(s.w.t.Context(), http.MethodPost, s.url, body)
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Authorization", "Bearer "+httpToken)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

// call is tools/call in protocol 2026-07-28, from a host that can ask. It gives the whole JSON-RPC response.
func (s *httpServer) call(params args) (answer, error) {
	params = maps.Clone(params)
	params["_meta"] = args{
		"io.modelcontextprotocol/protocolVersion":    "2026-07-28",
		"io.modelcontextprotocol/clientCapabilities": args{"elicitation": args{}},
	}
	request, _ := json.Marshal(args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
	_, text, err := s.post(bytes.NewReader(request),
		"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", params["name"].(string))
	got := answer{t: s.w.t, text: text}
	if err == nil {
		err = json.Unmarshal([]byte(text), &got.value)
	}
	return got, err
}
