package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestNoBodyOrSecretReachesALogOrTheDisk(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, Policy: "audit_reads = true\napprove = \"external\""}, func(t *testing.T, w *world) {
		const private = "quinquereme"
		parent := w.deliver(incoming{Body: "Their " + private})
		withFile := w.deliverQuote(w.account, "", "Quote", []byte(private))
		a := w.serve()
		a.call("search_messages", nil).has("", private)
		a.call("read_threads", args{"ids": parent}).has("", private)
		a.refuse("approval_required", "send_message", args{"reply": parent, "body": "Our " + private})
		a.refuse("invalid_argument", "save_draft", args{"body": private + "</body_text>"})
		w.fault(mailstore.OnSend, mailstore.ErrorAfterAccept)
		w.send(a, args{"to": w.colleague("kim"), "body": private, "idempotency_key": "one", "attachments": a.attachmentID(withFile, "quote.bin")})

		tokenStart := w.Sandbox.Accounts["cloud"].AccessToken[:10]
		secrets := []string{private, tokenStart, w.Sandbox.Accounts["onprem"].Password, w.Sandbox.Accounts["imap"].Password}
		search := func(where string, content []byte) {
			for _, secret := range secrets {
				if bytes.Contains(content, []byte(secret)) {
					t.Errorf("%s holds %s", where, secret)
				}
			}
		}
		search("the log", []byte(a.log.String()))
		for _, dir := range []string{w.stateDir(), w.home} {
			w.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := os.ReadFile(path)
				search(path, content)
				return err
			}))
		}
	})
}
