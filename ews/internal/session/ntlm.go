package session

import (
	"context"
	"encoding/base64"
	"net/http"

	"github.com/m365mail/m365mail/ews/internal/ntlm"
	"github.com/m365mail/m365mail/internal/mail"
)

func (s *Session) postNTLM(ctx context.Context, b *body) (*http.Response, error) {
	conn, response, err := s.signedIn(ctx, b, s.loginNTLM)
	if conn == nil {
		return response, err
	}
	if response, err = s.roundTrip(ctx, conn, "", b); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusUnauthorized {
		return s.pool.lend(conn, response), nil
	}
	conn.Close()
	s.pool.closeIdle()
	return nil, &mail.Error{
		Code: mail.Unavailable, Message: s.Host() + " forgot a connection's sign-in", NotSent: true, Err: ErrLapsed,
		Hint: "Try again. If it goes on, a load balancer is not keeping connections together, or the server is overloaded.",
	}
}

// loginNTLM sends b with the last of the handshake's three messages.
func (s *Session) loginNTLM(ctx context.Context, conn *http.ClientConn, password string, b *body) (*http.Response, error) {
	response, err := s.roundTrip(ctx, conn, credentials("NTLM", ntlm.Negotiate()), nil)
	if err != nil {
		return nil, err
	}
	drain(response)
	if response.StatusCode != http.StatusUnauthorized {
		return nil, s.probeFailed(response)
	}
	encoded, _ := challenge(response, "NTLM")
	if encoded == "" {
		return nil, s.notOffered(response, "NTLM")
	}
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		message, err = ntlm.Authenticate(message, ntlm.Login{
			Username: s.options.Username, Password: password,
			Service: "HTTP/" + s.url.Hostname(), Certificate: response.TLS.PeerCertificates[0],
		})
	}
	if err != nil {
		return nil, mail.Errorf(mail.Unavailable, "cannot answer the NTLM challenge of %s: %w", s.Host(), err)
	}
	if response, err = s.roundTrip(ctx, conn, credentials("NTLM", message), b); err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized {
		return nil, s.passwordRejected(checkUsername +
			", and ask IT whether a proxy or load balancer shows another certificate than Exchange's, which Extended Protection refuses.")
	}
	return response, nil
}
