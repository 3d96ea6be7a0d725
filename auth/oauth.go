package auth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// expiryMargin keeps a token from running out in the middle of a long request.
	expiryMargin   = 5 * time.Minute
	requestTimeout = 30 * time.Second
)

// OAuth is one person's sign-in with one identity provider.
type OAuth struct {
	account  Account
	provider provider
	file     *sealed[session]
	now      func() time.Time

	mu sync.Mutex
	// attempt is the sign-in that is under way, and failed one whose failure has yet to be reported.
	attempt, failed *attempt
}

// provider is what differs between Microsoft and Google. It stores nothing.
type provider interface {
	// method checks the way of signing in that was asked for, or chooses one if that is empty.
	method(asked string) (string, error)
	// signIn shows the person what to do, waits for them, and checks that they own the account's address.
	signIn(ctx context.Context, a *attempt) (grant, error)
	// refresh always asks the provider for a new access token.
	refresh(ctx context.Context, state []byte, scopes []string, claims string) (grant, error)
}

// grant is what a provider issued.
type grant struct {
	// subject names the person for good, whatever becomes of their address.
	subject string
	// state is the provider's own, and holds the refresh token.
	state    []byte
	token    string
	lifetime time.Duration
	scopes   []string
}

// session is the stored form of a sign-in.
type session struct {
	Subject string `json:"subject"`
	State   []byte `json:"state"`
	// Tokens is keyed by the scopes that were asked for.
	Tokens map[string]accessToken `json:"tokens"`
	// Claims is a challenge that only a new sign-in can meet.
	Claims string `json:"claims,omitempty"`
}

type accessToken struct {
	Value   string    `json:"value"`
	Expires time.Time `json:"expires"`
	Granted []string  `json:"granted"`
}

func (t accessToken) serves(challenge mail.Challenge, now time.Time) bool {
	return challenge.Claims == "" && t.Value != challenge.Rejected && now.Add(expiryMargin).Before(t.Expires)
}

func scopesKey(scopes []string) string {
	return strings.Join(slices.Sorted(slices.Values(scopes)), " ")
}

// SignedIn reports whether a sign-in is stored.
func (o *OAuth) SignedIn(ctx context.Context) (bool, error) {
	stored, err := o.file.read(ctx)
	if errors.Is(err, errUnreadable) {
		return false, nil
	}
	return stored.Subject != "", err
}

// Tokens gives access tokens for scopes, which must all belong to one server.
func (o *OAuth) Tokens(scopes []string) mail.TokenSource { return scopedTokens{o, scopes} }

type scopedTokens struct {
	oauth  *OAuth
	scopes []string
}

func (s scopedTokens) Token(ctx context.Context, challenge mail.Challenge) (string, error) {
	token, err := s.oauth.token(ctx, s.scopes, challenge)
	return token.Value, err
}

// Granted gives the scopes that a token for scopes really carries. Entra adds all that were ever consented.
func (o *OAuth) Granted(ctx context.Context, scopes []string) ([]string, error) {
	token, err := o.token(ctx, scopes, mail.Challenge{})
	return token.Granted, err
}

func (o *OAuth) token(ctx context.Context, scopes []string, challenge mail.Challenge) (accessToken, error) {
	token, err := o.storedToken(ctx, scopes, challenge)
	if mail.CodeOf(err) == mail.SignInRequired && o.pollNow(ctx) {
		token, err = o.storedToken(ctx, scopes, challenge)
	}
	if failure := o.takeFailure(); failure != nil && mail.CodeOf(err) == mail.SignInRequired {
		err = failure
	}
	return token, err
}

func (o *OAuth) storedToken(ctx context.Context, scopes []string, challenge mail.Challenge) (accessToken, error) {
	stored, err := o.requireSignIn(o.file.read(ctx))
	if err != nil {
		return accessToken{}, err
	}
	if token := stored.Tokens[scopesKey(scopes)]; token.serves(challenge, o.now()) {
		return token, nil
	}

	// A refresh may rotate the refresh token, so once begun it is finished and stored even if the caller leaves.
	done := make(chan mail.Result[accessToken], 1)
	go func() {
		token, err := o.refresh(ctx, scopes, challenge)
		done <- mail.Result[accessToken]{Value: token, Err: err}
	}()
	select {
	case result := <-done:
		return result.Value, result.Err
	case <-ctx.Done():
		return accessToken{}, mail.Errorf(mail.Unavailable, "the sign-in service did not answer in time: %w", ctx.Err()).WithHint("Try again.")
	}
}

func (o *OAuth) requireSignIn(stored session, err error) (session, error) {
	if err == nil && stored.Subject == "" {
		err = o.account.signedOut()
	}
	return stored, err
}

// refresh holds the lock from reading the refresh token to storing its successor.
func (o *OAuth) refresh(ctx context.Context, scopes []string, challenge mail.Challenge) (accessToken, error) {
	unlock, err := o.file.lock(ctx)
	if err != nil {
		return accessToken{}, err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()

	stored, err := o.requireSignIn(o.file.load(ctx))
	if err != nil {
		return accessToken{}, err
	}
	if token := stored.Tokens[scopesKey(scopes)]; token.serves(challenge, o.now()) {
		return token, nil
	}
	issued, err := o.provider.refresh(ctx, stored.State, scopes, challenge.Claims)
	if err != nil {
		if challenge.Claims != "" && mail.CodeOf(err) != mail.Unavailable {
			stored.Claims = challenge.Claims
			delete(stored.Tokens, scopesKey(scopes))
			err = errors.Join(err, o.file.save(stored))
		}
		return accessToken{}, err
	}
	token := o.accessToken(issued)
	stored.State, stored.Tokens[scopesKey(scopes)] = issued.state, token
	return token, o.file.save(stored)
}

func (o *OAuth) accessToken(issued grant) accessToken {
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	return accessToken{Value: issued.token, Expires: o.now().Add(issued.lifetime).Round(0), Granted: issued.scopes}
}

// keep stores a new sign-in in place of the old, whose tokens all go.
func (o *OAuth) keep(ctx context.Context, scopes []string, issued grant) error {
	return o.file.replace(ctx, func(old session) (session, error) {
		if old.Subject != "" && old.Subject != issued.subject {
			return old, mail.Errorf(mail.PermissionDenied,
				"a different directory account signed in as %s than before, so nothing was stored", o.account.Address).
				WithHint("If the account was recreated or moved, run `m365mail logout %s`, then sign in again.", o.account.Name)
		}
		tokens := map[string]accessToken{scopesKey(scopes): o.accessToken(issued)}
		return session{Subject: issued.subject, State: issued.state, Tokens: tokens}, nil
	})
}

func httpClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// A redirect would repeat the refresh token to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
