package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/entra"
)

func worldAwaitingSignIn(t *testing.T) *world {
	w := signedOutWorld(t, "cloud", emptyMailbox)
	w.Entra.Configure(func(b *entra.Behaviour) { b.Manual = true })
	return w
}

func TestACallStartsTheSignInAndItsRepeatWorks(t *testing.T) {
	t.Parallel()
	w := worldAwaitingSignIn(t)
	a := w.serve()
	a.call("list_accounts", nil).want("accounts.0.signed_in", false)
	request := args{"to": outsider, "body": "Hello", "idempotency_key": "first"}
	for sent := range 2 {
		code := a.refuse("sign_in_required", "send_message", request).has("error.url", "https://").has("error.hint", w.address, "browser").
			str("error.user_code")
		a.refuse("sign_in_required", "search_messages", nil).want("error.user_code", code)
		a.call("sign_in", nil).want("status", "pending", "user_code", code)
		w.wantTidy(sent)

		w.check(w.Entra.Approve(code))
		w.send(a, request)
		a.call("sign_in", nil).want("status", "signed_in", "user_code", nil)
		w.serve().call("list_accounts", nil).want("accounts.0.signed_in", true)

		// The second round is after an administrator has ended the session.
		w.Entra.RevokeRefreshTokens()
		w.Entra.ExpireTokens()
		request = args{"to": outsider, "subject": "Again", "idempotency_key": "second"}
	}
}

func TestAStrangerWhoEntersTheCodeDoesNotBecomeTheAccount(t *testing.T) {
	t.Parallel()
	w := worldAwaitingSignIn(t)
	w.Entra.Configure(func(b *entra.Behaviour) { b.SignInAs = "alex-cloud" })
	a := w.serve()
	w.check(w.Entra.Approve(a.call("sign_in", args{"method": "device"}).str("user_code")))
	a.refuse("permission_denied", "search_messages", nil).has("error.message", w.address)
	a.call("list_accounts", nil).want("accounts.0.signed_in", false)
}

func TestADeclinedSignInIsReportedAndCanBeStartedAgain(t *testing.T) {
	t.Parallel()
	w := worldAwaitingSignIn(t)
	a := w.serve()
	w.check(w.Entra.Decline(a.call("sign_in", nil).str("user_code")))
	a.refuse("permission_denied", "list_folders", nil)
	w.check(w.Entra.Approve(a.refuse("sign_in_required", "list_folders", nil).str("error.user_code")))
	a.call("list_folders", nil)
}

func TestAPasswordIsNeverAskedForThroughTheModel(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		w.serve().call("sign_in", nil).want("status", "signed_in")
		w.check(os.WriteFile(strings.Replace(w.Env()["M365MAIL_CONFIG"], "config.toml", w.account+".password", 1), []byte("outdated"), 0o600))
		a := w.serve()
		for _, tool := range []string{"search_messages", "sign_in"} {
			a.refuse("sign_in_required", tool, nil).want("error.url", nil).has("error.hint", "password").lacks("outdated")
		}
	}, "onprem", "imap")
}

func TestAServerWithNoAccountSaysWhatThePersonShouldDo(t *testing.T) {
	t.Parallel()
	a := bareWorld(t).serve()
	a.call("list_accounts", nil).want("accounts", "[]").has("warnings", "m365mail setup")
	for tool, arguments := range map[string]args{
		"sign_in": nil, "search_messages": {"account": "all"}, "list_folders": nil, "send_message": {"to": outsider, "body": "Hello"},
		"read_messages": {"ids": "<a@b.example>"}, "manage_folder": {"operation": "create", "path": "New"},
	} {
		a.refuse("not_found", tool, arguments).has("", "m365mail setup")
	}
}

func TestAnExpiredTokenAndAClaimsChallengeNeedNoSignIn(t *testing.T) {
	t.Parallel()
	w := worldAwaitingSignIn(t)
	a := w.serve()
	w.check(w.Entra.Approve(a.call("sign_in", args{"method": "device"}).str("user_code")))
	a.call("search_messages", nil)
	w.Entra.ExpireTokens()
	w.Entra.Challenge()
	a.call("search_messages", nil)
	w.send(a, order())
}
