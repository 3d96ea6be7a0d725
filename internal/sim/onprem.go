package sim

import (
	"fmt"
	"net/http"
	"time"

	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (s *Server) startOnPremises() error {
	config := s.ServerTLS()
	config.NextProtos = []string{"h2", "http/1.1"} // IIS offers HTTP/2, and then refuses NTLM on it.
	s.Exchange = ewsfront.New(s.Store, ewsfront.Options{
		Certificate: config.Certificates[0].Certificate[0], Basic: true, Bearer: s.exchangeBearer,
	})
	slowly := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(s.options.Latency)
		s.Exchange.ServeHTTP(w, r)
	})
	origin, err := s.serve(&http.Server{Handler: slowly, TLSConfig: config, ConnContext: ewsfront.ConnContext})
	if err != nil {
		return err
	}

	settings := "backend = \"ews\"\n"
	if s.options.Hybrid {
		settings = fmt.Sprintf("backend = \"auto\"\nclient_id = %q\nauthority_url = %q\ngraph_url = %q\n",
			entra.ClientID, s.Sandbox.AuthorityURL, s.Sandbox.Accounts["cloud"].URL)
	}
	account := Account{URL: origin + ewsfront.Path}
	return s.addAccount("onprem", account, settings+fmt.Sprintf("ews_url = %q\nusername = %s\nshared_mailboxes = [%q]\n",
		account.URL, toml(s.Store.Mailbox("onprem").Username), s.Store.Mailbox("help").Address))
}

// exchangeBearer accepts Entra's tokens as Hybrid Modern Auth does: for EWS, and not for a cloud service.
func (s *Server) exchangeBearer(token string) *mailstore.Mailbox {
	grant, err := s.Entra.Verify(token)
	if err != nil || grant.Resource == entra.Graph || grant.Resource == entra.Outlook || !grant.Has("EWS.AccessAsUser.All") {
		return nil
	}
	return grant.Mailbox
}
