package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/tools"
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

// stopOnOutput ends a server once it has said that it listens.
type stopOnOutput struct {
	said strings.Builder
	stop func()
}

func (s *stopOnOutput) Write(p []byte) (int, error) {
	s.stop()
	return s.said.Write(p)
}

func TestAShortTokenServesWithAWarning(t *testing.T) {
	newComputer(t)
	// With no variable, a token is generated.
	for token, wantWarning := range map[string]bool{"hunter2": true, strings.Repeat("5f", 16): false, "": false} {
		t.Setenv("M365MAIL_HTTP_TOKEN", token)
		flags, cmd := parseHTTPFlags(t, "--http 127.0.0.1:0")
		ctx, stop := context.WithCancel(t.Context())
		stderr := &stopOnOutput{stop: stop}
		cmd.SetContext(ctx)
		cmd.SetErr(stderr)
		err := withTools(ctx, false, func(cfg *config.Config, server *tools.Server) error { return flags.serve(cmd, cfg, server) })
		said := stderr.said.String()
		if err != nil || !strings.HasPrefix(said, "Serving http://") || strings.Contains(said, "hunter2") {
			t.Errorf("%q: printed %q, %v", token, said, err)
		}
		if strings.Contains(said, "short enough to guess") != wantWarning {
			t.Errorf("%q: printed %q", token, said)
		}
	}
}
