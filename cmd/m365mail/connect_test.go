package main

import (
	"errors"
	"strings"
	"testing"
)

func (c computer) connect(args ...string) (string, error) {
	return c.run(connectCommand(func() (string, error) { return "/opt/m365mail", nil }), args...)
}

func TestConnectAllGoesOnPastABrokenFile(t *testing.T) {
	c := newComputer(t)
	if printed, err := c.connect("--all"); printed != "" || err != nil {
		t.Errorf("with no host: %q, %v", printed, err)
	}
	c.write(".cursor/mcp.json", "{broken")
	codex := c.write(".codex/config.toml", "# Mine.\n")
	printed, err := c.connect("--all")
	if !errors.Is(err, errReported) || printed != "Codex: connected in "+codex+"\n" {
		t.Errorf("got %q, %v", printed, err)
	}
	if c.read(".cursor/mcp.json") != "{broken" || c.read(".claude.json") != "" {
		t.Error("a broken file, or that of a missing host, was written")
	}
	if !strings.Contains(c.read(".codex/config.toml"), "M365MAIL_CONFIG") {
		t.Errorf("Codex has %s", c.read(".codex/config.toml"))
	}
	if _, err := c.connect("Codex", "--remove"); err != nil || c.read(".codex/config.toml") != "# Mine.\n" {
		t.Errorf("after removal: %q, %v", c.read(".codex/config.toml"), err)
	}
}

func TestConnectPrintChangesNothing(t *testing.T) {
	c := newComputer(t)
	printed, err := c.connect("cursor", "--demo", "--print")
	const want = `{"mcpServers":{"m365mail":{"command":"/opt/m365mail","args":["serve","--demo"]}}}`
	if strings.Join(strings.Fields(printed), "") != want || err != nil || c.read(".cursor/mcp.json") != "" {
		t.Errorf("got %s, %v", printed, err)
	}
	for _, args := range [][]string{{}, {"emacs"}, {"cursor", "--all"}} {
		if _, err := c.connect(args...); !errors.As(err, new(usageError)) || !strings.Contains(err.Error(), "claude-desktop") {
			t.Errorf("%v: %v", args, err)
		}
	}
}
