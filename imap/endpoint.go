package imap

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// endpoint is an IMAP or SMTP server.
type endpoint struct {
	// protocol is "IMAP" or "SMTP".
	protocol   string
	host, port string
	// startTLS is set where the connection begins in the clear.
	startTLS bool
	tls      *tls.Config
}

var defaultPorts = map[string]string{"imap": "143", "imaps": "993", "smtp": "587", "smtps": "465"}

func parseEndpoint(scheme, address string, config *tls.Config) (endpoint, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (u.Scheme != scheme && u.Scheme != scheme+"s") || u.Hostname() == "" || u.User != nil {
		return endpoint{}, mail.Errorf(mail.InvalidArgument, "%s_url is not the address of a server", scheme).
			WithHint("Write %[1]ss://host:port for TLS or %[1]s://host:port for STARTTLS, with no name or password in it.", scheme)
	}
	e := endpoint{
		protocol: strings.ToUpper(scheme),
		host:     strings.ToLower(u.Hostname()),
		port:     cmp.Or(u.Port(), defaultPorts[u.Scheme]),
		startTLS: u.Scheme == scheme,
		tls:      cmp.Or(config, &tls.Config{}).Clone(),
	}
	e.tls.ServerName, e.tls.NextProtos = e.host, nil
	return e, nil
}

func (e endpoint) String() string { return "the " + e.protocol + " server " + e.host }

// setting is the config key that names the server.
func (e endpoint) setting() string { return strings.ToLower(e.protocol) + "_url" }

// secure does the TLS handshake, unless that has to wait for STARTTLS.
func (e endpoint) secure(ctx context.Context, s *socket) (net.Conn, error) {
	if e.startTLS {
		return s, nil
	}
	secured := tls.Client(s, e.tls)
	return secured, secured.HandshakeContext(ctx)
}

func (e endpoint) noTLS() error {
	return mail.Errorf(mail.Unavailable, "%s does not offer STARTTLS on port %s, so nothing was sent to it", e, e.port).
		WithHint("Set %s to a port with TLS.", e.setting())
}
