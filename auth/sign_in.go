package auth

import (
	"context"
	"errors"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	methodDevice  = "device"
	methodBrowser = "browser"
	// attemptLifetime is that of a device code.
	attemptLifetime = 15 * time.Minute
)

// errAbandoned is a sign-in that nobody finished.
var errAbandoned = errors.New("it was not finished in time")

// attempt is a sign-in that waits for the person.
type attempt struct {
	method, claims string
	scopes         []string
	cancel         context.CancelFunc
	// hurry asks for a poll now. The channel sent is closed if the person has still not finished.
	hurry chan chan struct{}

	// shown is closed once url and userCode are set, and done once err is.
	shown, done   chan struct{}
	url, userCode string
	err           error
}

func (a *attempt) show(url, userCode string) {
	a.url, a.userCode = url, userCode
	close(a.shown)
}

func (a *attempt) prompt() mail.SignInPrompt {
	outcome := make(chan error, 1)
	go func() {
		<-a.done
		outcome <- a.err
	}()
	return mail.SignInPrompt{URL: a.url, UserCode: a.userCode, Done: outcome}
}

// SignIn starts a sign-in for scopes, or joins the one that is under way, and returns as soon as there is
// something to show; the rest outlives ctx. method is "device", "browser" or empty. If the last sign-in
// by that method failed and nobody has been told why, SignIn says so instead, once.
func (o *OAuth) SignIn(ctx context.Context, method string, scopes []string) (mail.SignInPrompt, error) {
	method, err := o.provider.method(method)
	if err != nil {
		return mail.SignInPrompt{}, err
	}
	// Better to learn now than after the person's work that nothing can be stored.
	if err := o.file.store.ensureKey(ctx); err != nil {
		return mail.SignInPrompt{}, err
	}
	stored, err := o.file.read(ctx)
	if err != nil && !errors.Is(err, errUnreadable) {
		return mail.SignInPrompt{}, err
	}
	a, err := o.join(context.WithoutCancel(ctx), method, scopes, stored.Claims)
	if err != nil {
		return mail.SignInPrompt{}, err
	}
	select {
	case <-a.shown:
	case <-a.done:
	case <-ctx.Done():
		return mail.SignInPrompt{}, mail.AsError(ctx.Err())
	}
	if a.url == "" {
		return mail.SignInPrompt{}, a.err
	}
	return a.prompt(), nil
}

// Cancel ends a sign-in that is under way, and waits for that.
func (o *OAuth) Cancel() {
	o.mu.Lock()
	a := o.attempt
	o.attempt, o.failed = nil, nil
	o.mu.Unlock()
	if a != nil {
		a.cancel()
		<-a.done
	}
}

// join gives the attempt by this method that is under way, or starts one in place of any other.
func (o *OAuth) join(ctx context.Context, method string, scopes []string, claims string) (*attempt, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	failed := o.failed
	o.failed = nil
	if failed != nil && failed.method == method && !errors.Is(failed.err, errAbandoned) {
		return nil, failed.err
	}
	if o.attempt != nil {
		if o.attempt.method == method {
			return o.attempt, nil
		}
		o.attempt.cancel()
	}
	ctx, cancel := context.WithTimeout(ctx, attemptLifetime)
	o.attempt = &attempt{
		method: method, scopes: scopes, claims: claims, cancel: cancel,
		hurry: make(chan chan struct{}), shown: make(chan struct{}), done: make(chan struct{}),
	}
	go o.run(ctx, o.attempt)
	return o.attempt, nil
}

func (o *OAuth) run(ctx context.Context, a *attempt) {
	defer a.cancel()
	issued, err := o.provider.signIn(ctx, a)
	if err == nil {
		err = o.keep(ctx, a.scopes, issued)
	}
	if err != nil {
		err = o.explainFailure(ctx, err)
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	a.err = err
	if o.attempt == a {
		o.attempt = nil
		// A failure before anything was shown is returned by SignIn itself.
		if err != nil && a.url != "" {
			o.failed = a
		}
	}
	close(a.done)
}

// explainFailure words the end of a sign-in that ran under ctx.
func (o *OAuth) explainFailure(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return mail.Errorf(mail.SignInRequired, "the sign-in of %s was cancelled", o.account.Address)
	case ctx.Err() != nil || errors.Is(err, errAbandoned):
		// A tenant's block on device codes shows only in the browser, and looks the same from here.
		return mail.Errorf(mail.SignInRequired, "the sign-in of %s has expired: %w", o.account.Address, errAbandoned).
			WithHint("Sign in again. If the page said that access is blocked, run %s.", o.account.loginCommand(" --browser"))
	case mail.CodeOf(err) == mail.SignInRequired:
		// That code would have a caller start the same sign-in again, with the cause unread.
		refusal := mail.AsError(err)
		refusal.Code = mail.PermissionDenied
		return refusal
	}
	return err
}

// pollNow polls for a pending device code now, so that the call after the person's approval need not
// wait for the next interval. It reports whether a sign-in has ended.
func (o *OAuth) pollNow(ctx context.Context) bool {
	o.mu.Lock()
	a := o.attempt
	o.mu.Unlock()
	if a == nil || a.method != methodDevice {
		return false
	}
	pending := make(chan struct{})
	for hurry := a.hurry; ; hurry = nil {
		select {
		case hurry <- pending:
		case <-a.done:
			return true
		case <-pending:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// takeFailure gives, once, the failure of a sign-in that nobody was waiting for.
func (o *OAuth) takeFailure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	failed := o.failed
	o.failed = nil
	if failed == nil {
		return nil
	}
	return failed.err
}

// launch opens a page without waiting, as some launchers return only when the browser exits.
// If it fails, the person still has the URL.
func launch(open func(url string) error, url string) {
	if open != nil {
		go func() { _ = open(url) }()
	}
}
