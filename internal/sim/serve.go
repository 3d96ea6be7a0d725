package sim

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

func (s *Server) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		s.onClose(func() { _ = listener.Close() })
	}
	return listener, err
}

// serve runs a server on loopback, with TLS if it has a TLSConfig, and gives its origin.
// It speaks HTTP/1.1, where a fault that drops a connection hits one request and no others.
func (s *Server) serve(server *http.Server) (string, error) {
	listener, err := s.listen()
	if err != nil {
		return "", err
	}
	origin := "http://" + listener.Addr().String()
	if server.TLSConfig != nil {
		listener, origin = tls.NewListener(listener, server.TLSConfig), "https://"+listener.Addr().String()
	}
	server.ReadHeaderTimeout = time.Minute
	server.ErrorLog = slog.NewLogLogger(panicsOnly{slog.Default().Handler()}, slog.LevelError)
	s.onClose(func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return origin, nil
}

func (s *Server) serveHTTPS(handler http.Handler) (string, error) {
	return s.serve(&http.Server{Handler: handler, TLSConfig: s.ServerTLS()})
}

// panicsOnly keeps a server quiet about clients that hang up or distrust it, which tests do on purpose.
type panicsOnly struct{ slog.Handler }

func (p panicsOnly) Handle(ctx context.Context, r slog.Record) error {
	if !strings.Contains(r.Message, "panic") {
		return nil
	}
	return p.Handler.Handle(ctx, r)
}
