package config

import (
	"os"
	"testing"

	"github.com/m365mail/m365mail/internal/policy"
)

func TestTheMachinePolicyOutranksTheUser(t *testing.T) {
	c := newComputer(t, "[policy]\nmode = 'send'\ntoolsets = ['calendar']\nmax_recipients = 500\ndeletes_per_hour = 5\n"+work)
	c.env["M365MAIL_MODE"] = "send"
	if p := c.load().Policy; !p.Has(policy.Calendar) || p.Mode() != policy.ModeSend {
		t.Fatal("without a machine policy, the user decides")
	}
	c.write("etc/machine.toml", "mode = 'read'\nsends_per_hour = 200")
	p := c.load().Policy
	wantError(t, p.CheckMode(policy.ModeDraft), "rule mode", "the machine policy", "machine.toml")
	wantError(t, p.CheckToolset(policy.Calendar), "rule toolsets", "the machine policy")
	if got := [2]int{p.SendsPerHour().Max, p.DeletesPerHour().Max}; got != [2]int{200, 5} {
		t.Errorf("got the limits %v", got)
	}
}

func TestTheExtraPolicyOnlyTightens(t *testing.T) {
	c := newComputer(t, "[policy]\nmode = 'draft'\ntoolsets = ['people']\nsends_per_hour = 900\n")
	c.env["M365MAIL_POLICY"] = c.write("extra.toml", "mode = 'send'\nallow_recipients = []")
	p := c.load().Policy
	if p.Mode() != policy.ModeDraft || !p.Has(policy.People) || p.SendsPerHour().Max != 900 {
		t.Errorf("got %s, %v, %d", p.Mode(), p.Toolsets(), p.SendsPerHour().Max)
	}
	wantError(t, p.CheckRecipients("a@b.example", []string{"a@b.example"}), "allow_recipients", "M365MAIL_POLICY")

	c.must(os.Remove(c.path("etc/config.toml")))
	c.write("extra.toml", "toolsets = ['people']\nsends_per_hour = 900")
	if p := c.load().Policy; p.Has(policy.People) || p.SendsPerHour().Max != 60 {
		t.Error("the extra policy loosened the defaults")
	}
}

func TestAPolicyNeverFallsOpen(t *testing.T) {
	for text, parts := range map[string][]string{
		"mdoe = 'read'":                       {"line 1", `"mode"`},
		"[policy]\nmode = 'read'":             {"at the top of a policy file"},
		"mode = ":                             {"line 1"},
		"new_key = 1\nmin_version = '99.0.0'": {"99.0.0 or later"},
		"new_key = 1\nversion = 2":            {"newer release"},
		"deny_recipients = ['*rival.com']":    {"deny_recipients"},
	} {
		machine, extra := newComputer(t, work), newComputer(t, work)
		machine.write("etc/machine.toml", text)
		machine.wantLoadError(append(parts, "machine.toml")...)
		extra.env["M365MAIL_POLICY"] = extra.write("extra.toml", text)
		extra.wantLoadError(append(parts, "extra.toml")...)
	}

	c := newComputer(t, work)
	c.env["M365MAIL_POLICY"] = c.path("missing.toml")
	c.wantLoadError("M365MAIL_POLICY", "missing.toml")
	c.env["M365MAIL_POLICY"] = c.write("extra.toml", "[require]\nhttp = true")
	c.wantLoadError(`unknown key "require"`, "Only the machine policy")

	c = newComputer(t, "not TOML")
	c.write("etc/machine.toml", "min_version = '99'")
	c.wantLoadError("99 or later")
	c.write("etc/config.toml", work)
	c.write("etc/machine.toml", "[defaults]\ngraph_url = 'https://graph.example'")
	c.wantLoadError("line 2", "[defaults]")

	unixOnly(t)
	path := c.write("etc/machine.toml", "mode = 'read'")
	c.must(os.Chmod(path, 0o666))
	c.wantLoadError("chmod go-w")
	c.must(os.Remove(path))
	c.must(os.Symlink("gone", path))
	c.wantLoadError("machine.toml")
}

func TestOurOwnFilesAreNeverAttached(t *testing.T) {
	c := newComputer(t, "[policy]\nattach_dirs = ['~']\nsave_dirs = ['~']\n"+work+
		"password_file = '~/pw'\ncertificate_file = '~/cert.pem'\nclient_secret_file = '~/google'")
	c.env["M365MAIL_STATE_DIR"], c.env["M365MAIL_KEY_FILE"] = c.path("state"), c.path("key")
	c.env["M365MAIL_POLICY"] = c.write("extra.toml", "")
	p := c.load().Policy
	c.must(p.CheckAttach(c.path("etc/report.pdf")))
	for _, name := range []string{"etc/config.toml", "state/audit.jsonl", "key", "pw", "cert.pem", "google", "extra.toml", ".ssh/id_rsa"} {
		wantError(t, p.CheckAttach(c.path(name)), "attach_dirs")
	}
	wantError(t, p.CheckSave(c.path("state")), "save_dirs")
}

func TestLinksInTheRulesAreResolved(t *testing.T) {
	unixOnly(t)
	c := newComputer(t, work+"password_file = '~/pw'")
	c.write("disk/pw.txt", "secret")
	c.must(os.Symlink("disk", c.path("Downloads")))
	c.must(os.Symlink("disk/pw.txt", c.path("pw")))
	p := c.load().Policy
	c.must(p.CheckAttach(c.path("disk/a.pdf")))
	c.must(p.CheckSave(c.path("disk/m365mail")))
	wantError(t, p.CheckAttach(c.path("disk/pw.txt")), "secrets")
}
