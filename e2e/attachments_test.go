package e2e

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestEveryKindOfAttachmentIsReadOrExplained(t *testing.T) {
	onEachBackend(t, sim.Options{}, func(_ *testing.T, w *world) {
		var m mailstore.Message
		m.Subject, m.MessageID, m.Text = "Papers", "<papers@fabrikam.example>", "See attached."
		m.Attachments = []mailstore.Attachment{
			{Name: "Invoice.pdf", ContentType: "application/pdf", Data: w.stored(w.account, "Invoice NW-20417").Attachments[0].Data},
			{Name: "Stock.xlsx", ContentType: "application/octet-stream", Data: w.workbook()},
			{Name: "Earlier", ContentType: "message/rfc822", Data: []byte("From: lee@adatum.example\r\nSubject: Earlier\r\n\r\nInner words\r\n")},
			{Name: "Plan.docx", ContentType: "application/octet-stream", Reference: true},
		}
		box := w.own()
		_, err := box.Deliver(box.WithRole(mailstore.Inbox), m)
		w.check(err)
		w.warmPDFCache()
		a := w.serve()

		listed := a.call("read_messages", args{"ids": m.MessageID}).
			want("messages.0.attachments.2.kind", "item", "messages.0.attachments.3.kind", "link")
		ids := listed.each("messages.0.attachments", "id")
		for _, asked := range []any{ids, m.MessageID} {
			a.call("read_attachments", args{"ids": asked}).has("attachments.0.text", "1,248.00").has("attachments.1.text", "Brackets | 500").
				has("attachments.2.text", "Inner words").want("failed.0.id", ids[3]).has("failed.0.message", "cloud storage")
		}
		a.call("save_attachments", args{"ids": ids[2:]}).want("files.0.name", "Earlier.eml", "failed.0.code", "unsupported")
	}, "cloud", "onprem")
}

func TestAttachmentFormats(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		text, small := numberedLines("Row", 3000), append([]byte{0, 1, 2}, randomBytes(256<<10-3)...)
		id := w.deliverFiles(w.account, "Files",
			mailFile{"long.txt", "text/plain", []byte(text)},
			mailFile{"photo.png", "image/png", smallPicture()},
			mailFile{"small.bin", "application/octet-stream", small},
			mailFile{"large.bin", "application/octet-stream", append(small, 0)},
			mailFile{"Stock.xlsx", "application/octet-stream", w.workbook()})
		a := w.serve()
		ids := a.call("read_messages", args{"ids": id}).each("messages.0.attachments", "id")

		if a.readOn("read_attachments", "attachments.0", "text", args{"ids": ids[0]}) != text {
			t.Error("the pages are not the text")
		}
		if read := a.call("read_attachments", args{"ids": ids[1]}); len(read.Content) != 2 || !bytes.Equal(read.Content[1].Data, smallPicture()) {
			t.Errorf("the image is missing: %s", read.Text())
		}
		a.refuse("unsupported", "read_attachments", args{"ids": ids[2]})
		a.call("read_attachments", args{"ids": ids[2], "format": "base64"}).want("attachments.0.base64", base64.StdEncoding.EncodeToString(small))
		a.refuse("too_large", "read_attachments", args{"ids": ids[3], "format": "base64"})
		a.call("read_attachments", args{"ids": ids[4]}).has("attachments.0.text", "Brackets | 500")
		a.refuse("not_found", "read_attachments", args{"ids": w.deliver(incoming{})})
	}, everyServer...)
}

func TestSaveAttachments(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		report := randomBytes(3 << 20)
		message := w.deliverFiles(w.account, "Re: a/b", mailFile{"Report.docx", "application/msword", report},
			mailFile{"../../.profile.sh", "text/x-sh", []byte("one")}, mailFile{"NUL.txt", "text/plain", []byte("two")})
		w.file("Report.docx", []byte("the person's own"))
		a, dir := w.serve(), w.Sandbox.FilesDir
		ids := a.call("read_messages", args{"ids": message}).each("messages.0.attachments", "id")
		content := func(path ...string) []byte {
			saved, err := os.ReadFile(filepath.Join(path...))
			w.check(err)
			return saved
		}

		saved := a.call("save_attachments", args{"ids": ids[0]}).
			want("files.0.name", "Report (2).docx", "files.0.size", len(report), "files.0.type", "application/msword")
		if !bytes.Equal(content(saved.str("files.0.path")), report) || string(content(dir, "Report.docx")) != "the person's own" {
			t.Errorf("want both files whole: %s", saved.Text())
		}
		if len(saved.Text()) > 1000 {
			t.Errorf("the result is long: %s", saved.Text())
		}
		a.call("save_attachments", args{"ids": append(ids[1:], message), "dir": "New/Deep"})
		wantParts(t, string(content(dir, "New/Deep/profile.sh"))+string(content(dir, "New/Deep/_NUL.txt")), "onetwo")
		wantParts(t, string(content(dir, "New/Deep/Re_ a_b.eml")), message, "Report.docx")

		outside := t.TempDir()
		refused := []string{outside, "..", filepath.Join(dir, "..", "elsewhere"), w.stateDir(), "~"}
		if os.Symlink(outside, filepath.Join(dir, "link")) == nil {
			refused = append(refused, "link", "link/new")
		}
		for _, dir := range refused {
			a.refuse("policy_denied", "save_attachments", args{"ids": ids[1], "dir": dir})
		}
		if written, _ := os.ReadDir(outside); len(written) > 0 {
			t.Errorf("%v was written outside save_dirs", written)
		}
		w.wantRead("inbox", 0)
	}, everyServer...)
}

func TestThePDFEngineWaitsForAPDF(t *testing.T) {
	onEachBackend(t, sim.Options{}, func(t *testing.T, w *world) {
		a := w.serve()
		id := a.find(args{"attachment": "invoice"})
		a.call("read_messages", args{"ids": id})
		stock := w.deliverFiles(w.account, "Stock", mailFile{"Stock.xlsx", "application/octet-stream", w.workbook()})
		a.call("read_attachments", args{"ids": stock})
		if made, _ := filepath.Glob(filepath.Join(w.cacheDir(), "*")); len(made) > 0 {
			t.Errorf("the engine has started, and made %q", made)
		}
	}, "imap")
}
