package auth

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/m365mail/m365mail/internal/mail"
)

// memoryKeyring has the size limit of Windows Credential Manager.
type memoryKeyring struct {
	mu      sync.Mutex
	entries map[string]string
	fault   error
}

func newKeyring() *memoryKeyring { return &memoryKeyring{entries: map[string]string{}} }

func (k *memoryKeyring) fail(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fault = err
}

func (k *memoryKeyring) Get(service, user string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	secret, ok := k.entries[service+user]
	switch {
	case k.fault != nil:
		return "", k.fault
	case !ok:
		return "", keyring.ErrNotFound
	}
	return secret, nil
}

func (k *memoryKeyring) Set(service, user, secret string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(secret) > 2560 {
		return keyring.ErrSetDataTooBig
	}
	if k.fault == nil {
		k.entries[service+user] = secret
	}
	return k.fault
}

func (k *memoryKeyring) Delete(service, user string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.entries, service+user)
	return k.fault
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v (%s)", err, mail.AsError(err).Hint)
	}
}

// wantError requires a code, and each of parts in the message or the hint.
func wantError(t testing.TB, err error, code mail.Code, parts ...string) {
	t.Helper()
	if mail.CodeOf(err) != code {
		t.Fatalf("got %q: %v; want %q", mail.CodeOf(err), err, code)
	}
	text := err.Error() + " " + mail.AsError(err).Hint
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}

func privateFile(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "secret")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// onDisk is the content of every file under dir.
func onDisk(t testing.TB, dir string) string {
	var all strings.Builder
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all.Write(content)
		return err
	}))
	return all.String()
}

func signIn(t testing.TB, o *OAuth, method string, scopes []string) error {
	prompt, err := o.SignIn(t.Context(), method, scopes)
	if err != nil {
		return err
	}
	return <-prompt.Done
}
