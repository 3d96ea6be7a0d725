package auth

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/m365mail/m365mail/internal/mail"
)

var gmail = []string{"https://mail.google.com/"}

// fakeGoogle demands what Google documents for Desktop clients: PKCE, the secret, and offline access.
type fakeGoogle struct {
	email, granted, refusal string
	revoked                 bool
	asked                   url.Values
}

func (g *fakeGoogle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/auth" {
		g.asked = r.URL.Query()
		answer := url.Values{"state": {g.asked.Get("state")}, "code": {"the-code"}, "error": {g.refusal}}
		http.Redirect(w, r, g.asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
		return
	}
	answer := map[string]any{"access_token": rand.Text(), "token_type": "Bearer", "expires_in": 3600, "scope": g.granted}
	switch {
	case r.FormValue("client_secret") != "the-secret":
		answer = map[string]any{"error": "invalid_client"}
	case r.FormValue("refresh_token") == "the-refresh-token" && !g.revoked:
	case r.FormValue("code") == "the-code" && g.asked.Get("access_type") == "offline" &&
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == g.asked.Get("code_challenge"):
		answer["refresh_token"] = "the-refresh-token"
		claims := jwt.MapClaims{"sub": "42", "email": g.email, "email_verified": true}
		answer["id_token"], _ = jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte("key"))
	default:
		answer = map[string]any{"error": "invalid_grant"}
	}
	w.Header().Set("Content-Type", "application/json")
	if answer["error"] != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func googleAccount(t *testing.T, g *fakeGoogle, secret string) *OAuth {
	server := httptest.NewTLSServer(g)
	t.Cleanup(server.Close)
	return NewGoogle(NewStore(StoreOptions{Dir: t.TempDir(), Keyring: newKeyring()}), GoogleOptions{
		Account: sam, ClientID: "desktop", ClientSecretFile: privateFile(t, secret),
		AuthURL: server.URL + "/auth", TokenURL: server.URL + "/token", Transport: server.Client().Transport,
		OpenBrowser: func(page string) error {
			parsed, _ := url.Parse(page)
			// A request without the state, as from another page in the browser, must not end the sign-in.
			for _, visit := range []string{parsed.Query().Get("redirect_uri") + "?code=forged", page} {
				response, err := server.Client().Get(visit)
				if err != nil {
					return err
				}
				response.Body.Close()
			}
			return nil
		},
	})
}

func TestGoogleSignsInAndRefreshes(t *testing.T) {
	g := &fakeGoogle{email: "Sam@Contoso.example", granted: "openid " + gmail[0]}
	o := googleAccount(t, g, "\ufeff"+`{"installed":{"client_id":"desktop","client_secret":"the-secret"}}`)
	check(t, signIn(t, o, "", gmail))

	// Google does not repeat the refresh token, so the second refresh shows that it was kept.
	seen := map[string]bool{}
	for hours := range time.Duration(3) {
		o.now = func() time.Time { return time.Now().Add(hours * time.Hour) }
		token, err := o.Tokens(gmail).Token(t.Context(), mail.Challenge{})
		check(t, err)
		seen[token] = true
	}
	if len(seen) != 3 {
		t.Errorf("got %d tokens in three hours", len(seen))
	}
	g.revoked, o.now = true, func() time.Time { return time.Now().Add(9 * time.Hour) }
	_, err := o.Tokens(gmail).Token(t.Context(), mail.Challenge{})
	wantError(t, err, mail.SignInRequired, "revoked", "m365mail login work")
}

func TestGoogleRefusals(t *testing.T) {
	for want, c := range map[string]struct {
		google         fakeGoogle
		secret, method string
		code           mail.Code
	}{
		"eve@evil.test":  {fakeGoogle{email: "eve@evil.test", granted: gmail[0]}, "the-secret\n", "", mail.PermissionDenied},
		"tick the box":   {fakeGoogle{email: sam.Address, granted: "openid"}, "the-secret", "", mail.PermissionDenied},
		"access_denied":  {fakeGoogle{refusal: "access_denied"}, "the-secret", "", mail.PermissionDenied},
		"invalid_client": {fakeGoogle{}, "another", "", mail.PermissionDenied},
		"Desktop":        {fakeGoogle{}, `{"web":{}}`, "", mail.InvalidArgument},
		"the browser":    {fakeGoogle{}, "the-secret", "device", mail.Unsupported},
	} {
		o := googleAccount(t, &c.google, c.secret)
		wantError(t, signIn(t, o, c.method, gmail), c.code, want)
		if signedIn, _ := o.SignedIn(t.Context()); signedIn {
			t.Errorf("%s: something was stored", want)
		}
	}
}
