package auth

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/mail"
)

// The keys of the config that can supply a password.
const (
	fromEnv     = "password_env"
	fromFile    = "password_file"
	fromCommand = "password_command"
)

// Origin names the key of the config that supplies the password, or is empty if the Store is to.
func (p *Passwords) Origin() string {
	switch {
	case p.options.Env != "" && p.options.Getenv(p.options.Env) != "":
		return fromEnv
	case p.options.File != "":
		return fromFile
	case len(p.options.Command) > 0:
		return fromCommand
	}
	return ""
}

// lookUp gives the password from the first source that is there, or "".
func (p *Passwords) lookUp(ctx context.Context) (string, error) {
	switch p.Origin() {
	case fromEnv:
		return p.options.Getenv(p.options.Env), nil
	case fromFile:
		return readPasswordFile(p.options.File, p.options.Env)
	case fromCommand:
		// A password manager may prompt, so it is not asked again for a password that works.
		if proven := p.proven.Load(); proven != nil {
			return *proven, nil
		}
		return runPasswordCommand(ctx, p.options.Command)
	}
	return p.stored.read(ctx)
}

// readSecretText reads a private file, as Notepad or PowerShell may have saved it.
func readSecretText(path string) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", mail.Errorf(mail.InvalidArgument, "%s does not exist", path).WithHint("Create it, or correct its path in the config.")
	}
	content, err := config.ReadSecretFile(path)
	if err != nil {
		return "", err
	}
	text, err := config.DecodeText(path, content)
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

var assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)$`) })

// readPasswordFile takes a file that is only the password, or has KEY=VALUE lines. Of those it takes the
// one named key or, if there is no key, the only one with PASS in its name. It never guesses: a wrong
// try can lock the account, or hand one service's password to another.
func readPasswordFile(path, key string) (string, error) {
	text, err := readSecretText(path)
	if err != nil {
		return "", err
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	candidates := map[string]string{}
	for _, line := range lines {
		if match := assignment().FindStringSubmatch(line); match != nil && (match[1] == key || namesPassword(match[1])) {
			candidates[match[1]] = unquote(strings.TrimSpace(match[2]))
		}
	}
	if key == "" && len(candidates) == 1 {
		key = slices.Collect(maps.Keys(candidates))[0]
	}
	switch {
	case candidates[key] != "":
		return candidates[key], nil
	case len(lines) == 1 && len(candidates) == 0:
		return lines[0], nil
	case len(lines) == 0:
		return "", mail.Errorf(mail.InvalidArgument, "password_file %s is empty", path).WithHint("Put the password in it.")
	}
	return "", mail.Errorf(mail.InvalidArgument, "it is not clear which line of password_file %s holds the password", path).
		WithHint("Leave only the password in it, or set password_env to the KEY of its KEY=VALUE line.")
}

// namesPassword tells MAIL_PASSWORD=x from a password such as Compass=7.
func namesPassword(key string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToUpper(key), "_"), func(word string) bool {
		return word == "PASS" || word == "PASSWD" || word == "PASSWORD"
	})
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		return value[1:last]
	}
	return value
}

// runPasswordCommand gives the first line of output, as pass and its kin print other fields below it.
func runPasswordCommand(ctx context.Context, command []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	// An agent that the command started may keep its output open.
	process.WaitDelay = time.Second
	output, err := process.Output()
	password, _, _ := strings.Cut(string(output), "\n")
	password = strings.TrimSuffix(password, "\r")
	switch {
	case ctx.Err() != nil:
		return "", commandFailed(command, "it did not finish in time")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", commandFailed(command, err.Error())
	case password == "":
		return "", commandFailed(command, "it printed nothing")
	}
	return password, nil
}

// commandFailed leaves the command's output and arguments out, because an agent reads the error.
func commandFailed(command []string, cause string) error {
	return mail.Errorf(mail.Unavailable, "password_command %s failed: %s", command[0], cause).
		WithHint("Run it in a terminal to see why. It must print the password without asking for input.")
}
