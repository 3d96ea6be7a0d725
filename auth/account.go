package auth

import "github.com/m365mail/m365mail/internal/mail"

// Account says whose credentials these are.
type Account struct {
	// Name is what the person types after `m365mail login`.
	Name    string
	Address string
}

// loginCommand is the command that hints name, in backquotes.
func (a Account) loginCommand(flags string) string {
	return "`m365mail login " + a.Name + flags + "`"
}

func (a Account) signedOut() *mail.Error {
	return mail.Errorf(mail.SignInRequired, "%s is not signed in", a.Address).WithHint("Run %s.", a.loginCommand(""))
}

// wrongPerson refuses a sign-in. A code passed on by an injected mail would otherwise bind the agent to a stranger's mailbox.
func (a Account) wrongPerson(signedIn string) *mail.Error {
	return mail.Errorf(mail.PermissionDenied, "%q signed in, but the account is %s, so nothing was stored", signedIn, a.Address).
		WithHint("Run %s and choose %s, or correct address in the config.", a.loginCommand(""), a.Address)
}
