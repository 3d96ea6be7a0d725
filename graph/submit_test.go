package graph

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestNoServerErrorRepeatsASend(t *testing.T) {
	t.Parallel()
	n := start(t, graphfront.ResendDelivers)
	for i, status := range []int{500, 502, 503, 504} {
		draft := n.draft(offer())
		n.fault(mailstore.Fault{On: mailstore.OnSend, Do: mailstore.ErrorAfterAccept, Status: status})
		var err error
		made := n.requests(func() { err = n.Submit(t.Context(), draft) })
		equal(t, http.StatusText(status), []any{len(made), len(n.sim.Store.Outbound()), mail.CodeOf(err)}, []any{1, i + 1, mail.Unavailable})
		equal(t, "NotSent", mail.AsError(err).NotSent, false)
	}
}

// Go's HTTP/2 client replays a request whose stream the server says that it did not process.
func TestHTTP2DoesNotReplayASend(t *testing.T) {
	t.Parallel()
	var sends atomic.Int32
	server := refusingHTTP2Server(t, func() { sends.Add(1) })
	err := canned(t, server.URL, server.Client().Transport).Submit(t.Context(), mail.Message{Ref: "id"})
	if err == nil || mail.AsError(err).NotSent || sends.Load() != 1 {
		t.Errorf("the server saw %d sends, and Submit gave %v", sends.Load(), err)
	}
}

// refusingHTTP2Server resets every stream with REFUSED_STREAM.
func refusingHTTP2Server(t *testing.T, onRequest func()) *httptest.Server {
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	refuse := func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			frame, err = framer.ReadFrame()
			if headers, ok := frame.(*http2.HeadersFrame); ok {
				onRequest()
				err = framer.WriteRSTStream(headers.StreamID, http2.ErrCodeRefusedStream)
			}
		}
	}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": refuse}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func TestSendThatNeverConnectedIsCertain(t *testing.T) {
	t.Parallel()
	unreachable := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("no route") }}
	err := canned(t, "https://graph.test", unreachable).Submit(t.Context(), mail.Message{Ref: "id"})
	equal(t, "code and NotSent", []any{mail.CodeOf(err), mail.AsError(err).NotSent}, []any{mail.Unavailable, true})

	// A transport that reports no progress proves nothing.
	opaque := transportFunc(func(*http.Request) (*http.Response, error) { return nil, errors.New("lost") })
	equal(t, "NotSent", mail.AsError(canned(t, "https://graph.test", opaque).Submit(t.Context(), mail.Message{Ref: "id"})).NotSent, false)
}

func TestSendAsDeniedIsCertainAndNamed(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.sim.Store.Mailbox(sharedAddress).Grant(n.box, mailstore.Rights{FullAccess: true})
	n.use(sharedAddress)
	failure := mail.AsError(n.Submit(t.Context(), n.draft(offer())))
	equal(t, "error", []any{failure.Code, failure.NotSent, strings.Contains(failure.Hint, "Send As")},
		[]any{mail.PermissionDenied, true, true})
	equal(t, "messages that left", len(n.sim.Store.Outbound()), 0)
}
