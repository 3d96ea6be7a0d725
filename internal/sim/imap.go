package sim

import (
	"fmt"

	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (s *Server) startIMAP() error {
	imapListener, err := s.listen()
	if err != nil {
		return err
	}
	smtpListener, err := s.listen()
	if err != nil {
		return err
	}
	options := imapfront.Options{Store: s.Store, TLS: s.ServerTLS(), Latency: s.options.Latency, Bearer: s.bearer}
	s.onClose(imapfront.Serve(options, imapListener, smtpListener).Close)
	account := Account{URL: "imaps://" + imapListener.Addr().String(), SMTPURL: "smtp://" + smtpListener.Addr().String()}
	return s.addAccount("imap", account, fmt.Sprintf("backend = \"imap\"\nimap_url = %q\nsmtp_url = %q\n", account.URL, account.SMTPURL))
}

// bearer accepts Entra's tokens for Outlook, each protocol under its own scope.
func (s *Server) bearer(token, protocol string) *mailstore.Mailbox {
	grant, err := s.Entra.Verify(token)
	scope := map[string]string{"IMAP": "IMAP.AccessAsUser.All", "SMTP": "SMTP.Send"}[protocol]
	if err != nil || grant.Resource != entra.Outlook || !grant.Has(scope) {
		return nil
	}
	return grant.Mailbox
}
