package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/mail"
)

func parseHTTPFlags(t *testing.T, line string) (*httpFlags, *cobra.Command) {
	t.Helper()
	flags, cmd := &httpFlags{}, &cobra.Command{}
	flags.register(cmd)
	if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
	return flags, cmd
}

func TestHTTPBeyondLoopbackNeedsTLSOrAGateway(t *testing.T) {
	for line, refusal := range map[string]string{
		"--http 127.0.0.1:8080":                         "",
		"--http [::1]:8080":                             "",
		"--http LocalHost:8080":                         "",
		"--http 0.0.0.0:8080 --behind-gateway":          "",
		"--http :8443 --tls-cert a.pem --tls-key a.key": "",
		"--http 0.0.0.0:8080":                           "--behind-gateway",
		"--http :8080":                                  "--behind-gateway",
		"--http localhost.example:8080":                 "--behind-gateway",
		"--http 8080":                                   "HOST:PORT",
		"--http 127.0.0.1:80800":                        "HOST:PORT",
		"--http=":                                       "HOST:PORT",
		"--behind-gateway":                              "go with --http",
	} {
		flags, cmd := parseHTTPFlags(t, line)
		if err := flags.check(cmd); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v, want %q", line, err, refusal)
		}
	}
}

func TestTheNameInTheAddressIsAnAllowedHost(t *testing.T) {
	flags, cmd := parseHTTPFlags(t, "--http agent.example:8080 --behind-gateway --allow-host front.example")
	if err := flags.check(cmd); err != nil || !slices.Equal(flags.hosts, []string{"front.example", "agent.example"}) {
		t.Errorf("got %v and %q", err, flags.hosts)
	}
}

func TestTheMachinePolicyCanForbidHTTP(t *testing.T) {
	home := t.TempDir()
	policy := filepath.Join(home, "policy.toml")
	if err := os.WriteFile(policy, []byte("[require]\nhttp = false\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sources := config.Isolated(map[string]string{"HOME": home, "M365MAIL_STATE_DIR": filepath.Join(home, "state")})
	sources.Machine = config.MachineFile(policy)
	cfg, err := config.Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	flags, cmd := parseHTTPFlags(t, "--http 127.0.0.1:0")
	if err := flags.serve(cmd, cfg, nil); mail.CodeOf(err) != mail.PolicyDenied {
		t.Errorf("got %v", err)
	}
}

func TestAShortTokenServesWithAWarning(t *testing.T) {
	newComputer(t)
	cfg, err := config.Load(config.System())
	if err != nil {
		t.Fatal(err)
	}
	// With no variable, a token is generated.
	for given, wantWarning := range map[string]bool{"hunter2": true, strings.Repeat("5f", 16): false, "": false} {
		t.Setenv("M365MAIL_HTTP_TOKEN", given)
		var stderr strings.Builder
		cmd := &cobra.Command{}
		cmd.SetContext(t.Context())
		cmd.SetErr(&stderr)
		token, _, err := bearerToken(cmd, cfg)
		if err != nil || given != "" && token != given {
			t.Errorf("%q gave the token %q, %v", given, token, err)
		}
		if said := stderr.String(); strings.Contains(said, "M365MAIL_HTTP_TOKEN is short") != wantWarning || strings.Contains(said, token) {
			t.Errorf("%q: printed %q", given, said)
		}
	}
}
