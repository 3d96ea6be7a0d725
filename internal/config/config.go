// Package config reads the user's config, the variables and the machine policy into one checked value.
// docs/configuration.md and docs/policy.md are the reference.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/when"
)

// Config is everything that a person or their administrator has set. Paths are absolute.
type Config struct {
	// Path is where the user's config is, or would be if Exists is false.
	Path   string
	Exists bool

	StateDir, KeyFile, DefaultAccount, DownloadDir, CAFile, Proxy string
	Zone                                                          *time.Location
	// Accounts has the default first. It is empty before the first set-up.
	Accounts    []Account
	Policy      policy.Policy
	HTTPAllowed bool
	Getenv      func(string) string

	// Defaults and Required are the machine policy's tables, which Load has applied.
	Defaults, Required Presets
	// Overridden says which of the user's settings Required has replaced.
	Overridden []string

	sources  Sources
	saveSent string
}

// Load reads and checks the configuration. Having none is not an error; one that is not understood is.
func Load(s Sources) (*Config, error) {
	path, err := s.ConfigPath()
	if err != nil {
		return nil, err
	}
	docs, err := s.read(path)
	if err != nil {
		return nil, err
	}
	return s.interpret(path, docs)
}

func (s Sources) interpret(path string, docs documents) (*Config, error) {
	layers, err := s.layers(docs)
	if err != nil {
		return nil, err
	}
	c := &Config{Path: path, Exists: docs.user.doc != nil, Getenv: s.Getenv, sources: s}
	if c.Defaults, err = readPresets(docs.machine, "defaults"); err != nil {
		return nil, err
	}
	if c.Required, err = readPresets(docs.machine, "require"); err != nil {
		return nil, err
	}
	if err := docs.user.decode(docs.user.configFields(c), "version", "policy", "accounts"); err != nil {
		return nil, err
	}
	if err := c.fillSettings(); err != nil {
		return nil, err
	}
	if err := c.readAccounts(docs.user); err != nil {
		return nil, err
	}
	c.Policy = policy.New(c.places(docs), layers[0], layers[1:]...)
	return c, nil
}

func (t table) configFields(c *Config) []field {
	return []field{
		textField("default_account", &c.DefaultAccount),
		parsedField("time_zone", &c.Zone, when.Zone),
		parsedField("download_dir", &c.DownloadDir, t.absolute),
		parsedField("ca_file", &c.CAFile, t.absolute),
		proxyField(&c.Proxy),
		saveSentField(&c.saveSent),
	}
}

// proxyField also takes "host:port", as Windows shows a proxy.
func proxyField(target *string) field {
	f := urlField("proxy", target, "http", "https", "socks5")
	return field{f.name, f.kind, func(v policy.Value) error {
		if v.Text != "" && !strings.Contains(v.Text, "://") {
			v.Text = "http://" + v.Text
		}
		return f.set(v)
	}}
}

func (c *Config) fillSettings() (err error) {
	s := c.sources
	if c.KeyFile, err = s.pathVariable("M365MAIL_KEY_FILE"); err != nil {
		return err
	}
	if c.StateDir, err = s.pathVariable("M365MAIL_STATE_DIR"); err != nil {
		return err
	}
	c.pin("M365MAIL_STATE_DIR", &c.StateDir, c.Required.StateDir)
	c.pin("proxy", &c.Proxy, c.Required.Proxy)
	c.pin("ca_file", &c.CAFile, c.Required.CAFile)
	c.Proxy = cmp.Or(c.Proxy, c.Defaults.Proxy)
	c.CAFile = cmp.Or(c.CAFile, c.Defaults.CAFile)
	c.HTTPAllowed = !c.Required.NoHTTP

	if c.StateDir = cmp.Or(c.StateDir, ours(s.userStateDir())); c.StateDir == "" {
		return invalid("there is no folder for tokens and the audit, because the home folder is not known; set M365MAIL_STATE_DIR")
	}
	if personal := s.personalDirs(); personal != nil {
		c.DownloadDir = cmp.Or(c.DownloadDir, ours(personal[len(personal)-1]))
	}
	c.DownloadDir = cmp.Or(c.DownloadDir, c.StateDir+"-downloads")
	if c.Zone == nil {
		c.Zone = when.Local()
	}
	return nil
}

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
		t, err := accounts.table(name)
		if err != nil {
			return accounts.fail(name, errors.New("each account is a table with a name, as in [accounts.work]"))
		}
		a := Account{Name: name}
		if err := t.decode(t.accountFields(&a)); err != nil {
			return err
		}
		if fromVariables.Address != "" && strings.EqualFold(a.Address, fromVariables.Address) {
			a.ClientID, a.Tenant = cmp.Or(fromVariables.ClientID, a.ClientID), cmp.Or(fromVariables.Tenant, a.Tenant)
			c.DefaultAccount, fromVariables = a.Name, Account{}
		}
		if err := c.add(a); err != nil {
			return accounts.fail(name, err)
		}
	}
	if fromVariables.Address != "" {
		if _, err := c.Account(fromVariables.Name); err == nil {
			fromVariables.Name = fromVariables.Address
		}
		if err := c.add(fromVariables); err != nil {
			return invalid("M365MAIL_ADDRESS: %w", err)
		}
		c.DefaultAccount = fromVariables.Name
	}
	if len(c.Accounts) == 0 && c.DefaultAccount == "" {
		return nil
	}
	i := c.index(c.DefaultAccount)
	if i < 0 {
		return user.fail("default_account", fmt.Errorf("there is no account %q; the accounts are: %s", c.DefaultAccount, c.accountList()))
	}
	first := c.Accounts[i]
	c.Accounts, c.DefaultAccount = slices.Insert(slices.Delete(c.Accounts, i, i+1), 0, first), first.Name
	return nil
}

// variableAccount has no address where M365MAIL_ADDRESS is not set.
func (s Sources) variableAccount() (a Account, err error) {
	get := func(name string) string { return strings.TrimSpace(s.Getenv(name)) }
	if get("M365MAIL_ADDRESS") == "" {
		return a, nil
	}
	a = Account{Name: "default", ClientID: get("M365MAIL_CLIENT_ID")}
	if a.Address, err = bareAddress(get("M365MAIL_ADDRESS")); err != nil {
		return a, invalid("M365MAIL_ADDRESS: %w", err)
	}
	if a.Tenant, err = tenant(get("M365MAIL_TENANT")); err != nil {
		return a, invalid("M365MAIL_TENANT: %w", err)
	}
	return a, nil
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
	if i := slices.IndexFunc(c.Accounts, func(a Account) bool { return nameOrAddress == "" || strings.EqualFold(a.Name, nameOrAddress) }); i >= 0 {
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
