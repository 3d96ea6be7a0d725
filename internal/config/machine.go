package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/m365mail/m365mail/internal/policy"
)

// RegistryKey is where the machine policy stands under HKEY_LOCAL_MACHINE on Windows.
const RegistryKey = `SOFTWARE\Policies\m365mail`

// Presets is the [defaults] or the [require] table of the machine policy. Empty fields are not set.
type Presets struct {
	// Account has only the fields that PresetKeys names.
	Account
	Proxy, CAFile, StateDir string
	NoHTTP                  bool
}

// PresetKey describes a key of [defaults] and [require], for the Group Policy templates and the manual.
type PresetKey struct {
	Name, Title, Description string
	Kind                     policy.Kind
	Choices                  []string
	// RequireOnly keys cannot stand in [defaults].
	RequireOnly bool
}

// PresetKeys lists the keys of [defaults] and [require].
func PresetKeys() []PresetKey {
	return []PresetKey{
		{Name: "client_id", Title: "Application id", Description: "The id of the organisation's app registration in Entra."},
		{Name: "tenant", Title: "Tenant", Description: "The tenant's domain or id."},
		{Name: "cloud", Title: "Cloud", Choices: Clouds, Description: "The Microsoft cloud that holds the tenant."},
		{Name: "sign_in", Title: "Way to sign in", Choices: SignIns, Description: "Use browser where Conditional Access blocks device codes."},
		{Name: "ews_url", Title: "EWS endpoint", Description: "The https URL of on-premises Exchange's EWS."},
		{Name: "proxy", Title: "Proxy", Description: "The URL of the proxy for Entra, Graph and EWS."},
		{Name: "ca_file", Title: "Extra root certificates", Description: "A PEM file of certificates to trust beside the system's."},
		{Name: "backend", Title: "Backend", Choices: Backends, RequireOnly: true,
			Description: "The protocol of every account. With auto, Graph or EWS."},
		{Name: "graph_url", Title: "Graph endpoint", RequireOnly: true, Description: "The https URL of Graph, without /v1.0."},
		{Name: "authority_url", Title: "Sign-in endpoint", RequireOnly: true, Description: "The https URL of Entra, without the tenant."},
		{Name: "state_dir", Title: "State folder", RequireOnly: true,
			Description: "The folder of tokens, counters and the audit. Start it with ~, so that each person has their own."},
		{Name: "http", Title: "Serving over HTTP", Kind: policy.Switch, RequireOnly: true, Description: "When false, serve --http is refused."},
	}
}

func readPresets(machine table, name string) (Presets, error) {
	var p Presets
	t, err := machine.table(name)
	if err != nil {
		return p, err
	}
	fields := append(t.accountFields(&p.Account), proxyField(&p.Proxy),
		parsedField("ca_file", &p.CAFile, t.absolute),
		parsedField("state_dir", &p.StateDir, t.absolute),
		field{"http", policy.Switch, func(v policy.Value) error { p.NoHTTP = !v.On; return nil }})
	allowed := map[string]bool{}
	for _, key := range PresetKeys() {
		allowed[key.Name] = name == "require" || !key.RequireOnly
	}
	err = t.decode(slices.DeleteFunc(fields, func(f field) bool { return !allowed[f.name] }))
	return p, err
}

func (c *Config) applyMachine(a *Account) {
	pin := func(key string, value *string, required string) {
		c.pin(fmt.Sprintf("%s of account %q", key, a.Name), value, required)
	}
	pin("backend", &a.Backend, c.Required.Backend)
	// The organisation's defaults mean nothing to another provider.
	microsoftOAuth := a.IMAPAuth == "oauth" && a.ClientSecretFile == ""
	if a.Backend != "imap" || microsoftOAuth {
		a.ClientID = cmp.Or(a.ClientID, c.Defaults.ClientID)
		a.Tenant = cmp.Or(a.Tenant, c.Defaults.Tenant)
		a.Cloud = cmp.Or(a.Cloud, c.Defaults.Cloud)
		a.SignIn = cmp.Or(a.SignIn, c.Defaults.SignIn)
		a.EWSURL = cmp.Or(a.EWSURL, c.Defaults.EWSURL)
	}
	pin("client_id", &a.ClientID, c.Required.ClientID)
	pin("tenant", &a.Tenant, c.Required.Tenant)
	pin("cloud", &a.Cloud, c.Required.Cloud)
	pin("sign_in", &a.SignIn, c.Required.SignIn)
	pin("ews_url", &a.EWSURL, c.Required.EWSURL)
	// A pinned cloud would mean nothing if its hosts could be replaced.
	var authority, graph string
	if c.Required.Cloud != "" {
		authority, graph = CloudURLs(c.Required.Cloud)
	}
	pin("authority_url", &a.AuthorityURL, cmp.Or(c.Required.AuthorityURL, authority))
	pin("graph_url", &a.GraphURL, cmp.Or(c.Required.GraphURL, graph))
}

// pin replaces a value with the one that the machine policy requires, if any.
func (c *Config) pin(what string, value *string, required string) {
	if required == "" {
		return
	}
	if *value != "" && *value != required {
		c.Overridden = append(c.Overridden, fmt.Sprintf("%s is %q, as the machine policy requires, and not %q", what, required, *value))
	}
	*value = required
}
