package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// readAccounts reads the config's accounts, and the one that the variables give, which becomes the default.
func (c *Config) readAccounts(user table) error {
	accounts, err := user.table("accounts")
	if err != nil {
		return err
	}
	fromVariables, err := c.sources.variableAccount()
	if err != nil {
		return err
	}
	for _, name := range accounts.names() {
		a, err := accounts.account(name)
		if err != nil {
			return err
		}
		if fromVariables != nil && strings.EqualFold(a.Address, fromVariables.Address) {
			a.ClientID, a.Tenant = cmp.Or(fromVariables.ClientID, a.ClientID), cmp.Or(fromVariables.Tenant, a.Tenant)
			c.DefaultAccount, fromVariables = a.Name, nil
		}
		if err := c.add(a); err != nil {
			return accounts.fail(name, err)
		}
	}
	if fromVariables != nil {
		if err := c.addAsDefault(*fromVariables); err != nil {
			return invalid("M365MAIL_ADDRESS: %w", err)
		}
	}
	if err := c.putDefaultFirst(); err != nil {
		return user.fail("default_account", err)
	}
	return nil
}

func (t table) account(name string) (Account, error) {
	keys, err := t.table(name)
	if err != nil {
		return Account{}, t.fail(name, errors.New("each account is a table with a name, as in [accounts.work]"))
	}
	a := Account{Name: name}
	err = keys.decode(keys.accountFields(&a))
	return a, err
}

// variableAccount gives nil where M365MAIL_ADDRESS is not set.
func (s Sources) variableAccount() (a *Account, err error) {
	get := func(name string) string { return strings.TrimSpace(s.Getenv(name)) }
	if get("M365MAIL_ADDRESS") == "" {
		return nil, nil
	}
	a = &Account{Name: "default", ClientID: get("M365MAIL_CLIENT_ID")}
	if a.Address, err = bareAddress(get("M365MAIL_ADDRESS")); err != nil {
		return nil, invalid("M365MAIL_ADDRESS: %w", err)
	}
	if a.Tenant, err = parseTenant(get("M365MAIL_TENANT")); err != nil {
		return nil, invalid("M365MAIL_TENANT: %w", err)
	}
	return a, nil
}

// addAsDefault calls the account by its address if its name is taken.
func (c *Config) addAsDefault(a Account) error {
	if c.index(a.Name) >= 0 {
		a.Name = a.Address
	}
	c.DefaultAccount = a.Name
	return c.add(a)
}

func (c *Config) putDefaultFirst() error {
	if len(c.Accounts) == 0 && c.DefaultAccount == "" {
		return nil
	}
	i := c.index(c.DefaultAccount)
	if i < 0 {
		return fmt.Errorf("there is no account %q; the accounts are: %s", c.DefaultAccount, c.accountList())
	}
	first := c.Accounts[i]
	c.Accounts, c.DefaultAccount = slices.Insert(slices.Delete(c.Accounts, i, i+1), 0, first), first.Name
	return nil
}

func (c *Config) add(a Account) error {
	if a.Address == "" {
		return errors.New("the account has no address")
	}
	if err := checkAccountName(a.Name); err != nil {
		return err
	}
	if c.index(a.Name) >= 0 {
		return errors.New("another account has this name, in other letter case")
	}
	a, err := c.Complete(a)
	if err != nil {
		return err
	}
	c.Accounts = append(c.Accounts, a)
	return nil
}

// checkAccountName keeps "all" free, which stands for every account in a search.
func checkAccountName(name string) error {
	if strings.TrimSpace(name) == "" || strings.EqualFold(name, "all") {
		return fmt.Errorf("an account cannot be called %q", name)
	}
	return nil
}

// index prefers a name to an address. "" is the first account.
func (c *Config) index(nameOrAddress string) int {
	named := func(a Account) bool { return nameOrAddress == "" || strings.EqualFold(a.Name, nameOrAddress) }
	if i := slices.IndexFunc(c.Accounts, named); i >= 0 {
		return i
	}
	return slices.IndexFunc(c.Accounts, func(a Account) bool { return strings.EqualFold(a.Address, nameOrAddress) })
}

// Account finds an account by its name or address, in any letter case. "" is the default account.
func (c *Config) Account(nameOrAddress string) (Account, error) {
	if len(c.Accounts) == 0 {
		return Account{}, mail.Errorf(mail.NotFound, "no mail account is set up").
			WithHint("The person must run `m365mail setup THEIR-ADDRESS` in a terminal, and then restart the MCP host.")
	}
	i := c.index(strings.TrimSpace(nameOrAddress))
	if i < 0 {
		return Account{}, mail.Errorf(mail.NotFound, "there is no account %q", nameOrAddress).WithHint("The accounts are: %s.", c.accountList())
	}
	return c.Accounts[i], nil
}

func (c *Config) accountList() string {
	var list []string
	for _, a := range c.Accounts {
		list = append(list, a.Name+" ("+a.Address+")")
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}
