package config

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSaveAccount(t *testing.T) {
	const before = "# Mine.\r\n\r\n[accounts.work] # the office\r\naddress = \"sam@contoso.example\"\r\ntenant = \"old\" # from IT\r\n" +
		"\r\n# Careful!\r\n[policy]\r\nmode = \"draft\""
	c := newComputer(t, before)
	_, err := SaveAccount(c.sources(), Change{Account: Account{Name: "work", EWSURL: "http://plain.example"}})
	wantError(t, err, "nothing was written")
	if got, _ := os.ReadFile(c.path("etc/config.toml")); string(got) != before {
		t.Fatalf("a refused change left %q", got)
	}

	_, err = SaveAccount(c.sources(), Change{Account: Account{Name: "work", Tenant: "new", Username: `PLANT\sam`}})
	c.must(err)
	home := Account{Name: "my.home", Address: "o'neil@me.com", Aliases: []string{"a@me.com"}}
	cfg, err := SaveAccount(c.sources(), Change{Default: true, Account: home})
	c.must(err)
	got, _ := os.ReadFile(c.path("etc/config.toml"))
	const want = `default_account = 'my.home'
# Mine.

[accounts.work] # the office
address = "sam@contoso.example"
tenant = 'new' # from IT
username = 'PLANT\sam'

# Careful!
[policy]
mode = "draft"

[accounts.'my.home']
address = "o'neil@me.com"
aliases = ['a@me.com']
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "\n", "\r\n"), string(got)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(c.load().Accounts, cfg.Accounts); diff != "" {
		t.Error(diff)
	}

	fresh := newComputer(t, "")
	_, err = SaveAccount(fresh.sources(), Change{Account: Account{Name: "work", Address: "sam@contoso.example"}})
	if fresh.must(err); fresh.load().DefaultAccount != "work" {
		t.Error("a new config was not written")
	}
}
