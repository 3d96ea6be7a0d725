package mailbox

import (
	"context"
	"slices"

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
			i := slices.IndexFunc(result.Accounts, func(a Account) bool { return a.Name == b.account.Name })
			result.Accounts[i].SharedMailboxes = append(result.Accounts[i].SharedMailboxes, b.address)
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
