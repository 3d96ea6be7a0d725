package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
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

// Loopback goes round a proxy, so this one sees only what is meant for a host that is not the account's.
func TestNoOtherHostIsContacted(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		var asked syncBuffer
		proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			fmt.Fprintln(&asked, r.Host)
			reply.WriteHeader(http.StatusForbidden)
		}))
		defer proxy.Close()
		w.env = []string{"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL}
		parent := w.deliver(incoming{HTML: true, Body: `<p>Price is 40</p><img src="https://tracker.example/open.gif">`})

		w.mustRun("version")
		if w.account == "cloud" {
			w.mustRun("login", "cloud")
		}
		a := w.serve()
		a.call("read_messages", args{"ids": a.find(nil)})
		wantList(t, w.send(a, args{"reply": parent, "body": "Agreed"}).Recipients, outsider)
		w.check(a.Close())
		if asked.String() != "" {
			t.Fatalf("these hosts were asked for:\n%s", &asked)
		}

		// The proxy does see a request for another host.
		w.editConfig(w.Sandbox.Accounts["onprem"].URL, "https://mail.plant.example/EWS/Exchange.asmx")
		w.serve().try("list_folders", args{"account": "onprem"})
		wantParts(t, asked.String(), "mail.plant.example")
	})
}
