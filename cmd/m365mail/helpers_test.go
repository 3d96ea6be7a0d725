package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// computer is a person's home folder, with one account, for the commands that need no server.
type computer struct {
	*testing.T
	home string
}

func newComputer(t *testing.T) computer {
	t.Helper()
	c := computer{t, t.TempDir()}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "M365MAIL_STATE_DIR"} {
		t.Setenv(name, c.home)
	}
	for _, name := range []string{"CODEX_HOME", "CLAUDE_CONFIG_DIR", "M365MAIL_POLICY", "M365MAIL_ADDRESS"} {
		t.Setenv(name, "")
	}
	t.Setenv("M365MAIL_CONFIG", c.write("config.toml", "[accounts.work]\naddress = 'sam@contoso.example'\n"))
	return c
}

func (c computer) write(name, content string) string {
	c.Helper()
	path := filepath.Join(c.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		c.Fatal(err)
	}
	return path
}

func (c computer) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(c.home, name))
	return string(content)
}

// run gives what a command printed as data.
func (c computer) run(cmd *cobra.Command, args ...string) (string, error) {
	var stdout strings.Builder
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetOut(&stdout)
	cmd.SetErr(c.Output())
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.Execute()
	return stdout.String(), err
}
