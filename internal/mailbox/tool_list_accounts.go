package mailbox

import (
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/policy"
)

// AccountsResult is the result of list_accounts.
type AccountsResult struct {
	Now         string           `json:"now"`
	TimeZone    string           `json:"time_zone"`
	Accounts    []Account        `json:"accounts"`
	ToolsetsOff []policy.Toolset `json:"toolsets_off,omitempty"`
	Notes
}

// Account is a configured account, or a mailbox that is shared with one.
type Account struct {
	Name     string      `json:"name"`
	Address  string      `json:"address"`
	Backend  string      `json:"backend"`
	Mode     policy.Mode `json:"mode"`
	SignedIn bool        `json:"signed_in"`
	// SharedMailboxes can each be given as account.
	SharedMailboxes []string `json:"shared_mailboxes,omitempty"`
}

// ListAccounts contacts no server.
func (s *Service) ListAccounts(ctx context.Context, _ struct{}) (*AccountsResult, error) {
	result := &AccountsResult{Now: s.stamp(s.now()), TimeZone: s.config.Zone.String(), Accounts: []Account{}}
	for _, b := range s.boxes {
		if err := b.allowed(); err != nil {
			result.warn("%s cannot be used: %v", b.address, err)
			continue
		}
		if b.shared() {
			owner := &result.Accounts[slices.IndexFunc(result.Accounts, func(a Account) bool { return a.Name == b.account.Name })]
			owner.SharedMailboxes = append(owner.SharedMailboxes, b.address)
			continue
		}
		signedIn, err := b.connector.SignedIn(ctx)
		if err != nil {
			result.warn("%s: %v. %s", b.name(), err, mail.AsError(err).Hint)
		}
		result.Accounts = append(result.Accounts, Account{
			Name: b.name(), Address: b.account.Address, Backend: b.connector.BackendName(), Mode: s.policy.Mode(), SignedIn: signedIn,
		})
	}
	for _, toolset := range policy.AllToolsets {
		if !s.policy.Has(toolset) {
			result.ToolsetsOff = append(result.ToolsetsOff, toolset)
		}
	}
	if len(s.boxes) == 0 {
		result.warn("%s. %s", errNoAccount.Message, errNoAccount.Hint)
	}
	if err := s.config.CheckPaused(); err != nil {
		result.warn("%v", err)
	}
	return result, nil
}

// SignInArgs are the arguments of sign_in.
type SignInArgs struct {
	Account string `json:"account"`
	Method  string `json:"method"`
}

// SignInResult is the result of sign_in.
type SignInResult struct {
	// Status is "signed_in" or "pending".
	Status   string `json:"status"`
	URL      string `json:"url,omitempty"`
	UserCode string `json:"user_code,omitempty"`
	Hint     string `json:"hint,omitempty"`
	Notes

	// Done receives the outcome of a pending sign-in.
	Done <-chan error `json:"-"`
}

// SignIn starts a sign-in, unless no method is asked for and the mailbox answers already.
func (s *Service) SignIn(ctx context.Context, args SignInArgs) (*SignInResult, error) {
	b, err := s.box(args.Account)
	if err != nil {
		return nil, err
	}
	if err := b.allowed(); err != nil {
		return nil, err
	}
	if args.Method == "" {
		// Stored tokens may have been revoked, so only the server can say.
		switch _, err := b.owner.folders(ctx, fresh); mail.CodeOf(err) {
		case "":
			return &SignInResult{Status: "signed_in"}, nil
		case mail.SignInRequired:
		default:
			return nil, err
		}
	}
	callOf(ctx).touch(b)
	prompt, err := b.connector.SignIn(ctx, args.Method)
	if err != nil {
		return nil, err
	}
	return &SignInResult{Status: "pending", URL: prompt.URL, UserCode: prompt.UserCode, Hint: signInHint(b, prompt), Done: prompt.Done}, nil
}

// offerSignIn starts the sign-in that a failed call needs, and puts its URL and code in the error.
func (s *Service) offerSignIn(ctx context.Context, failure *mail.Error) {
	c := callOf(ctx)
	boxes := c.touched()
	if len(boxes) == 0 || failure.URL != "" {
		return
	}
	b := boxes[len(boxes)-1]
	for _, other := range boxes {
		if signedIn, err := other.connector.SignedIn(ctx); !signedIn && err == nil {
			b = other
			break
		}
	}

	prompt, err := b.connector.SignIn(ctx, "")
	switch {
	case err == nil:
		failure.URL, failure.UserCode, failure.Hint = prompt.URL, prompt.UserCode, signInHint(b, prompt)
		if c.OneShot {
			failure.Hint = "This sign-in ends with this command. Run `m365mail login " + b.account.Name + "`, which waits for it; add --browser if device codes are blocked."
		}
	case mail.CodeOf(err) != mail.SignInRequired:
		*failure = *mail.AsError(err)
	case failure.Hint == "":
		failure.Hint = mail.AsError(err).Hint
	}
}

func signInHint(b *box, prompt mail.SignInPrompt) string {
	if prompt.UserCode == "" {
		return "Ask the person to sign in as " + b.account.Address + " in the browser window that has opened, or at the URL. Then repeat the call."
	}
	return strings.Join([]string{
		"Ask the person to open the URL, enter the code and sign in as " + b.account.Address + ". Then repeat the call.",
		"If the page says that this way of signing in is blocked, call sign_in with method \"browser\".",
	}, " ")
}
