package imap

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestOneBrokenMessageHidesNoOther(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	w.add("One")
	w.deliver(inbox, hour(1), []byte(foreignDraft))
	w.deliver(inbox, hour(2), letter("Three"))
	// Gmail has been seen to leave a quote unescaped.
	w.tamper(func(line string) string { return strings.Replace(line, `"old.pdf"`, `"o"ld.pdf"`, 1) })
	found := w.find(mail.Query{Detail: mail.DetailPreview})
	equal(t, "subjects", subjects(found), []string{"Three", "Grüße", "One"})
	equal(t, "files", w.files(w.full(found[1].Ref)), map[string]string{"attachment.png": "logo", "Übersicht.csv": "a,b", "old.pdf": "old"})

	w.tamper(func(line string) string {
		if strings.HasPrefix(line, "* 2 FETCH") && strings.Contains(line, "BODY") {
			return "* 2 FETCH (X-UNKNOWN 1)\r\n"
		}
		return line
	})
	found, errs := w.attempt(mail.Query{})
	equal(t, "beside one that cannot be fetched at all", subjects(found), []string{"Three", "One"})
	equal(t, "warnings", len(errs), 1)
	fails(t, errs[0], mail.Incomplete, "could not be understood")
}

func TestPreviewIsOnlyTheStart(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		for _, lead := range []string{"", "a", "ab"} {
			text := lead + strings.Repeat("会议", 20_000)
			draft := w.draft(func(d *mail.Draft) { d.Body.Text = text })
			preview := must(w.fetchOne(t.Context(), draft.Ref, mail.DetailPreview))(t).Body.Text
			if len(preview) < 300 || len(preview) > plainPreview || !strings.HasPrefix(text, preview) {
				t.Errorf("the preview has %d bytes: %.30q…%q", len(preview), preview, preview[max(len(preview)-9, 0):])
			}
			equal(t, "whole", strings.TrimSpace(draft.Body.Text) == text, true)
		}
	})
}

func TestAnImageWhoseIDOnlyBeginsAShownOneIsAFile(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	image := func(id string) string {
		return "--b\r\nContent-Type: image/png\r\nContent-ID: <" + id + ">\r\n\r\nx\r\n"
	}
	w.deliver(inbox, hour(1), []byte("Subject: Photos\r\nContent-Type: multipart/related; boundary=b\r\n\r\n"+
		"--b\r\nContent-Type: text/html\r\n\r\n<img src=\"cid:image10\">\r\n"+image("image1")+image("image10")+"--b--\r\n"))
	m := w.only(mail.Query{Detail: mail.DetailFull})
	equal(t, "inline", []bool{m.Attachments[0].Inline, m.Attachments[1].Inline}, []bool{false, true})
	equal(t, "HasAttachments", m.HasAttachments, true)
}
