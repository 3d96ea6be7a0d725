package auth

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestPasswordFile(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("pässword\r\n")
	for _, c := range []struct{ content, key, want, wantErr string }{
		{content: "plain", want: "plain"},
		{content: "\ufeffplain\r\n\r\n", want: "plain"},
		{content: utf16, want: "pässword"},
		{content: " spaces kept \n", want: " spaces kept "},
		{content: "Compass=7\n", want: "Compass=7"},
		{content: "c2VjcmV0==\n", key: "MAIL_PASSWORD", want: "c2VjcmV0=="},
		{content: "#hash\n", want: "#hash"},
		{content: "# mail\nUSER=sam\nexport MAIL_PASSWORD = \"a=b $c #d\"\r\n", want: "a=b $c #d"},
		{content: "DB_PASSWORD=db\nSECRET='mine'\n", key: "SECRET", want: "mine"},
		{content: "DB_PASSWORD=db\nMAIL_PASSWORD=mine\n", wantErr: "set password_env"},
		{content: "DB_PASSWORD=db\n", key: "MAIL_PASSWORD", wantErr: "not clear"},
		{content: "sam\nsecret\n", wantErr: "not clear"},
		{content: "\n", wantErr: "is empty"},
		{content: "p\xe4ssword", wantErr: "encoding"},
	} {
		got, err := readPasswordFile(privateFile(t, c.content), c.key)
		if c.wantErr != "" {
			wantError(t, err, mail.InvalidArgument, c.wantErr)
		} else if got != c.want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", c.content, got, err, c.want)
		}
	}
}

func TestOrderOfSources(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	store, runs := NewStore(StoreOptions{Dir: t.TempDir(), Keyring: newKeyring()}), privateFile(t, "")
	variable := "from variable"
	o := PasswordOptions{
		Account: sam, Env: "MAIL_PASSWORD", Getenv: func(string) string { return variable }, File: privateFile(t, "from file"),
		Command: []string{"sh", "-c", `printf x >>"$0"; printf 'from command\r\nuser: sam\n'`, runs},
	}
	expect := func(want string) {
		t.Helper()
		p := NewPasswords(store, o)
		for range 2 {
			check(t, p.Try(t.Context(), (&directory{password: want}).login))
		}
	}
	expect("from variable")
	variable = ""
	expect("from file")
	o.File = ""
	expect("from command")
	if ran, _ := os.ReadFile(runs); string(ran) != "x" {
		t.Errorf("the command ran %d times", len(ran))
	}

	o.Command = []string{"sh", "-c", "echo $0; echo $0 >&2; exit 3", "hunter2"}
	err := NewPasswords(store, o).Try(t.Context(), nil)
	wantError(t, err, mail.Unavailable, "password_command", "exit status 3")
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the command's output is in: %v", err)
	}
	o.Command = nil
	wantError(t, NewPasswords(store, o).Try(t.Context(), nil), mail.SignInRequired, "MAIL_PASSWORD is not set")
}
