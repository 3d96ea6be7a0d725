package entra_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/AzureAD/microsoft-authentication-library-for-go/apps/confidential"
	"github.com/AzureAD/microsoft-authentication-library-for-go/apps/public"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
	"github.com/m365mail/m365mail/internal/sim/simtest"
)

var readMail = []string{"Mail.Read"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %s", err, text)
	}
}

// start gives a sandbox and the real MSAL, pointed at one of its tenants.
func start(t *testing.T, tenant string) (*sim.Server, public.Client) {
	t.Parallel()
	s := simtest.Start(t, sim.Options{Messages: -1})
	client, err := public.New(entra.ClientID, public.WithAuthority(s.Sandbox.AuthorityURL+"/"+tenant), public.WithInstanceDiscovery(false),
		public.WithHTTPClient(&http.Client{Transport: s.Transport()}), public.WithClientCapabilities([]string{"cp1"}))
	check(t, err)
	return s, client
}

func byDeviceCode(t *testing.T, client public.Client, scopes ...string) (public.AuthResult, error) {
	code, err := client.AcquireTokenByDeviceCode(t.Context(), scopes)
	if err != nil {
		return public.AuthResult{}, err
	}
	return code.AuthenticationResult(t.Context())
}

func TestDeviceCodeRefreshAndClaims(t *testing.T) {
	s, client := start(t, "contoso.example")
	// MSAL refreshes a token this short-lived on every use.
	s.Entra.Configure(func(b *entra.Behaviour) { b.PendingPolls, b.TokenSeconds = 1, 60 })
	result, err := byDeviceCode(t, client, readMail...)
	check(t, err)
	grant, err := s.Entra.Verify(result.AccessToken)
	if err != nil || grant.Mailbox.Name != "cloud" || !grant.Has("Mail.Read") || grant.Has("Mail.Send") {
		t.Fatalf("the token grants %+v, %v", grant, err)
	}
	s.Entra.ExpireTokens()
	if _, err = s.Entra.Verify(result.AccessToken); !errors.Is(err, entra.ErrInvalidToken) {
		t.Fatalf("an expired token gave %v", err)
	}

	s.Entra.Challenge()
	account := public.WithSilentAccount(result.Account)
	result, err = client.AcquireTokenSilent(t.Context(), readMail, account)
	check(t, err)
	_, err = s.Entra.Verify(result.AccessToken)
	challenge, challenged := errors.AsType[*entra.ClaimsError](err)
	if !challenged {
		t.Fatalf("a refresh without the claims gave %v", err)
	}
	result, err = client.AcquireTokenSilent(t.Context(), readMail, account, public.WithClaims(challenge.Claims))
	check(t, err)
	_, err = s.Entra.Verify(result.AccessToken)
	check(t, err)

	s.Entra.RevokeRefreshTokens()
	_, err = client.AcquireTokenSilent(t.Context(), readMail, account)
	wantError(t, err, "AADSTS50173")
}

func TestBrowserWorksWhereDeviceCodeIsBlocked(t *testing.T) {
	s, client := start(t, "contoso.example")
	check(t, s.Entra.Fail(entra.Failure{Flow: entra.DeviceFlow, Code: 53003}))
	_, err := byDeviceCode(t, client, readMail...)
	wantError(t, err, "AADSTS53003")

	s.Entra.Configure(func(b *entra.Behaviour) { b.SignInAs = "alex-cloud" })
	result, err := client.AcquireTokenInteractive(t.Context(), readMail, public.WithOpenURL(s.Entra.Browse))
	if err != nil || result.Account.PreferredUsername != "alex.rivera@contoso.example" {
		t.Fatalf("signed in as %q, %v", result.Account.PreferredUsername, err)
	}
}

func TestScopesAndConsent(t *testing.T) {
	s, client := start(t, "consumers")
	s.Entra.Configure(func(b *entra.Behaviour) { b.Consented = []string{"Mail.Read", "IMAP.AccessAsUser.All"} })
	const imap = "https://outlook.office.com/IMAP.AccessAsUser.All"
	for scopes, want := range map[string]string{
		"Mail.Send": "AADSTS65001", "Mail.Read.Shared": "AADSTS70011", "Mail.Reed": "AADSTS70011", "Mail.Read " + imap: "AADSTS28000",
	} {
		_, err := byDeviceCode(t, client, strings.Fields(scopes)...)
		wantError(t, err, want)
	}
	result, err := byDeviceCode(t, client, imap)
	check(t, err)
	if grant, _ := s.Entra.Verify(result.AccessToken); grant.Resource != entra.Outlook || grant.Mailbox.Name != "personal" {
		t.Fatalf("the token grants %+v", grant)
	}
}

func TestDeclinedDeviceCode(t *testing.T) {
	s, client := start(t, "contoso.example")
	code, err := client.AcquireTokenByDeviceCode(t.Context(), readMail)
	check(t, err)
	check(t, s.Entra.Decline(code.Result.UserCode))
	_, err = code.AuthenticationResult(t.Context())
	wantError(t, err, "authorization_declined")
}

func TestCertificate(t *testing.T) {
	s, _ := start(t, "contoso.example")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	check(t, err)
	certificate, err := x509.ParseCertificate(der)
	check(t, err)
	credential, err := confidential.NewCredFromCert([]*x509.Certificate{certificate}, key)
	check(t, err)
	client, err := confidential.New(s.Sandbox.AuthorityURL+"/contoso.example", entra.ClientID, credential,
		confidential.WithInstanceDiscovery(false), confidential.WithHTTPClient(&http.Client{Transport: s.Transport()}))
	check(t, err)

	scopes := []string{entra.Graph + "/.default"}
	_, err = client.AcquireTokenByCredential(t.Context(), scopes)
	wantError(t, err, "AADSTS700027")
	s.Entra.RegisterCertificate(certificate, "Mail.Read")
	result, err := client.AcquireTokenByCredential(t.Context(), scopes)
	check(t, err)
	if grant, _ := s.Entra.Verify(result.AccessToken); !grant.App || !grant.Has("Mail.Read") {
		t.Fatalf("the token grants %+v", grant)
	}
}

func TestAFaultOnTheTokenEndpointTakesItsStatus(t *testing.T) {
	s, client := start(t, "contoso.example")
	check(t, s.Store.AddFault(mailstore.Fault{On: mailstore.OnToken, Do: mailstore.ErrorBeforeAccept, Status: http.StatusBadGateway}))
	_, err := byDeviceCode(t, client, readMail...)
	wantError(t, err, "502")
}
