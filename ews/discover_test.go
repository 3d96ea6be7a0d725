package ews_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/m365mail/m365mail/ews"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
)

const (
	endpoint = "https://mail.eu.plant.example/EWS/Exchange.asmx"
	ownHost  = "autodiscover.eu.plant.example"
	v2       = "https://" + ownHost + "/autodiscover/autodiscover.json/v1.0/sam@eu.plant.example"
	poxPath  = "/autodiscover/autodiscover.xml"
	pox      = "https://" + ownHost + poxPath
	hoster   = "https://hoster.example" + poxPath
)

// internet is a set of pages by URL. Every name leads to the same two loopback servers.
type internet struct {
	pages map[string]step

	mu                     sync.Mutex
	dialled, authenticated []string
}

func (n *internet) note(list *[]string, host string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(*list, host) {
		*list = append(*list, host)
	}
}

func (n *internet) serve(w http.ResponseWriter, r *http.Request) {
	scheme := "https://"
	if r.TLS == nil {
		scheme = "http://"
	}
	request, _ := io.ReadAll(r.Body)
	next, exists := n.pages[scheme+r.Host+r.URL.Path]
	if !exists {
		http.NotFound(w, r)
	} else if !challenged(w, r) {
		if r.Header.Get("Authorization") != "" {
			n.note(&n.authenticated, r.Host)
		}
		next(w, string(request))
	}
}

func (n *internet) transport(t *testing.T) *http.Transport {
	secure, plain := startTLS(t, n.serve), httptest.NewServer(http.HandlerFunc(n.serve))
	t.Cleanup(plain.Close)
	return &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: optionsFor(secure).Transport.TLSClientConfig.RootCAs, ServerName: "example.com"},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			host, port, _ := net.SplitHostPort(address)
			n.note(&n.dialled, host)
			server := secure
			if port == "80" {
				server = plain
			}
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}
}

func account(content string) step {
	return page(200, "text/xml", `<Autodiscover xmlns="http://schemas.microsoft.com/exchange/autodiscover/responseschema/2006">`+
		`<Response><Account>`+content+`</Account></Response></Autodiscover>`)
}

func settings(url string) step {
	return account(`<Action>settings</Action><Protocol><Type>EXCH</Type><EwsUrl>https://inside.local/EWS/Exchange.asmx</EwsUrl></Protocol>` +
		`<Protocol><Type>EXPR</Type><EwsUrl>` + url + `</EwsUrl></Protocol>`)
}

func jsonURL(url string) step {
	return page(200, "application/json", fmt.Sprintf(`{"Protocol":"EWS","Url":%q}`, url))
}

func redirect(url string) step { return page(302, "", "", "Location", url) }

func TestDiscover(t *testing.T) {
	t.Parallel()
	type pages = map[string]step
	for name, c := range map[string]struct {
		pages          pages
		srv, confirm   string
		want           string
		code           mail.Code
		words          string
		gotCredentials []string
	}{
		"v2": {pages: pages{v2: jsonURL(endpoint)}, want: endpoint},
		"v2 redirected": {
			pages: pages{v2: redirect("https://hoster.example/v2"), "https://hoster.example/v2": jsonURL(endpoint)}, want: endpoint,
		},
		"POX": {pages: pages{pox: settings(endpoint)}, want: endpoint, gotCredentials: []string{ownHost}},
		"POX on the bare domain": {
			pages: pages{"https://eu.plant.example" + poxPath: settings(endpoint)}, want: endpoint, gotCredentials: []string{"eu.plant.example"},
		},
		"another address": {
			pages: pages{pox: func(w http.ResponseWriter, request string) {
				if strings.Contains(request, ">doe@") {
					settings(endpoint)(w, request)
				} else {
					account("<Action>redirectAddr</Action><RedirectAddr>doe@eu.plant.example</RedirectAddr>")(w, request)
				}
			}},
			want: endpoint, gotCredentials: []string{ownHost},
		},
		"an address in another domain": {
			pages: pages{pox: account("<RedirectAddr>sam@hoster.example</RedirectAddr>"), hoster: settings(endpoint)},
			code:  mail.PermissionDenied, words: "hoster.example", gotCredentials: []string{ownHost},
		},
		"redirect outside, confirmed": {
			pages:   pages{pox: account("<RedirectUrl>" + hoster + "</RedirectUrl>"), hoster: settings(endpoint)},
			confirm: "hoster.example", want: endpoint, gotCredentials: []string{ownHost, "hoster.example"},
		},
		"plain redirect, confirmed": {
			pages:   pages{"http://" + ownHost + poxPath: redirect(hoster), hoster: settings(endpoint)},
			confirm: "hoster.example", want: endpoint, gotCredentials: []string{"hoster.example"},
		},
		"plain redirect, declined": {
			pages: pages{"http://" + ownHost + poxPath: redirect(hoster), hoster: settings(endpoint)},
			code:  mail.PermissionDenied, words: "hoster.example",
		},
		"SRV, confirmed": {
			pages: pages{hoster: settings(endpoint)}, srv: "hoster.example.",
			confirm: "hoster.example", want: endpoint, gotCredentials: []string{"hoster.example"},
		},
		"SRV, declined": {pages: pages{hoster: settings(endpoint)}, srv: "hoster.example.", code: mail.PermissionDenied},
		"endpoint in a parent": {
			pages: pages{v2: jsonURL("https://mail.plant.example/ews")}, code: mail.PermissionDenied, words: "mail.plant.example",
		},
		"look-alike endpoint":  {pages: pages{v2: jsonURL("https://noteu.plant.example/ews")}, code: mail.PermissionDenied},
		"endpoint without TLS": {pages: pages{v2: jsonURL("http://mail.eu.plant.example/ews")}, code: mail.NotFound, words: "HTTPS"},
		"redirect without TLS": {pages: pages{v2: redirect("http://" + ownHost + "/x")}, code: mail.NotFound, words: "not HTTPS"},
		"loop":                 {pages: pages{v2: redirect(v2 + "?Protocol=EWS")}, code: mail.NotFound, words: "loop"},
		"a web site":           {pages: pages{v2: page(200, "text/html", "<html>")}, code: mail.NotFound, words: "other than Autodiscover"},
		"nothing":              {code: mail.NotFound, words: "ews_url"},
		"password rejected": {
			pages: pages{pox: page(401, "", ""), "https://eu.plant.example" + poxPath: settings(endpoint)},
			code:  mail.SignInRequired, gotCredentials: []string{ownHost},
		},
	} {
		t.Run(name, func(t *testing.T) {
			n := &internet{pages: c.pages}
			got, err := ews.Discover(t.Context(), ews.DiscoverOptions{
				Address: "sam@eu.plant.example", Passwords: &guard{password: "secret"}, Transport: n.transport(t),
				Confirm: func(host string) bool { return host == c.confirm },
				LookupSRV: func(_ context.Context, service, _, name string) (string, []*net.SRV, error) {
					if c.srv == "" || service != "autodiscover" || name != "eu.plant.example." {
						return "", nil, &net.DNSError{IsNotFound: true}
					}
					return "", []*net.SRV{{Target: c.srv, Port: 443}}, nil
				},
			})
			if c.code != "" {
				wantError(t, err, c.code, c.words)
			} else if got != c.want || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
			if !slices.Equal(n.authenticated, c.gotCredentials) {
				t.Errorf("credentials went to %v, want %v", n.authenticated, c.gotCredentials)
			}
			for _, host := range n.dialled {
				if !strings.HasSuffix("."+host, ".eu.plant.example") && !strings.HasSuffix(host, "hoster.example") {
					t.Errorf("%s was contacted, although nothing named it", host)
				}
			}
		})
	}
}

func TestDiscoverSignsInToTheSimulator(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	const want = "https://mail.plant.example/EWS/Exchange.asmx"
	options := x.options(x.sam)
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: options.Transport.TLSClientConfig.RootCAs, ServerName: "example.com"},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, x.server.Listener.Addr().String())
		},
	}
	for logins, noV2 := range []bool{false, true} {
		x.front.Configure(func(o *ewsfront.Options) { o.Autodiscover = ewsfront.Autodiscover{EWSURL: want, NoV2: noV2} })
		got, err := ews.Discover(t.Context(), ews.DiscoverOptions{
			Address: x.sam.Address, Username: x.sam.Username, Passwords: options.Passwords, Transport: transport,
			LookupSRV: func(context.Context, string, string, string) (string, []*net.SRV, error) { return "", nil, nil },
		})
		if _, proofs := options.Passwords.(*guard).counts(); got != want || err != nil || proofs != logins {
			t.Errorf("got %q, %v after %d logins", got, err, proofs)
		}
	}
}

func TestDiscoverRefusesAnAddressThatCouldNameAnotherHost(t *testing.T) {
	t.Parallel()
	n := &internet{}
	transport := n.transport(t)
	for _, address := range []string{
		"", "sam", "sam@example", "sam@example.", "sam@.example", "sam@a.example/b", "sam@a.example:1", "a@b.example@c.example",
	} {
		_, err := ews.Discover(t.Context(), ews.DiscoverOptions{Address: address, Transport: transport})
		if mail.CodeOf(err) != mail.InvalidArgument || len(n.dialled) > 0 {
			t.Errorf("%q gave %v after contacting %v", address, err, n.dialled)
		}
	}
}
