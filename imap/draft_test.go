package imap

import (
	"bytes"
	"strings"
	"testing"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// foreignDraft is as another mail program might save one: unflagged, with fields of its own and an odd line.
var foreignDraft = strings.ReplaceAll(`From: "Doe, Sam" <sam@mail.example>
To: pat@partner.example
bcc : secret@partner.example,
 second@partner.example
Subject: =?iso-8859-1?q?Gr=FC=DFe?=
Message-ID: <draft@mail.example>
In-Reply-To: <parent@partner.example>
References: <root@partner.example>
	<parent@partner.example>
Thread-Index: AdQ1
X-Mozilla-Draft-Info: internal/draft
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/related; boundary=inner

--inner
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<p>Gr=FC=DFe <img src=3D"cid:logo@x"></p>
--inner
Content-Type: image/png
Content-ID: <logo@x>
Content-Transfer-Encoding: base64

bG9nbw==
--inner--
--outer
Content-Type: text/csv
Content-Disposition: attachment; filename*0*=utf-8''%C3%9Cber; filename*1=sicht.csv

a,b
--outer
Content-Type: application/pdf; name=old.pdf

old
--outer--
`, "\n", "\r\n")

func TestEditKeepsWhatItWasNotAskedToChange(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		foreign := foreignDraft
		if w.dovecot == nil {
			foreign = strings.Replace(foreign, "bcc :", "bcc:", 1) // The simulator does not know that obsolete form.
		}
		w.deliver(w.folder(mail.RoleDrafts), hour(0), []byte(foreign), goimap.FlagFlagged, "Work")
		old := w.only(mail.Query{Detail: mail.DetailFull})

		edit := mail.DraftEdit{Cc: new(to("kim@partner.example")), Marker: &mail.Marker{Key: "ab", Fingerprint: "cd"}}
		ref := must(w.EditDraft(t.Context(), old.Ref, edit))(t)
		_, body, _ := strings.Cut(foreign, "\r\n\r\n")
		if !bytes.HasSuffix(w.bytesOf(ref, ""), []byte("\r\n\r\n"+body)) {
			t.Error("a change to the header rewrote the body")
		}
		ref = must(w.EditDraft(t.Context(), ref, mail.DraftEdit{Add: []mail.File{file("new.bin", []byte("new"))}, Remove: []string{"3"}}))(t)

		m := w.full(ref)
		equal(t, "fields",
			[]any{m.From, m.To, m.Cc, m.Bcc, m.Subject, m.MessageID, m.InReplyTo, m.References, m.Header.Get("Thread-Index"), m.Marker.Key},
			[]any{old.From, old.To, to("kim@partner.example"), to("secret@partner.example", "second@partner.example"), "Grüße",
				"<draft@mail.example>", "<parent@partner.example>", old.References, "AdQ1", "ab"})
		equal(t, "marks", []any{m.Draft, m.Unread, m.Flagged, m.Categories}, []any{true, false, true, []string{"Work"}})
		equal(t, "body", strings.TrimSpace(m.Body.HTML), `<p>Grüße <img src="cid:logo@x"></p>`)
		equal(t, "files", w.files(m), map[string]string{"attachment.png": "logo", "Übersicht.csv": "a,b", "new.bin": "new"})
		equal(t, "inline", m.Attachments[0].Inline, true)
		equal(t, "copies", len(w.stored(mail.RoleDrafts)), 1)
		equal(t, "in Trash", len(w.stored(mail.RoleTrash)), 0)
	})
}

func TestReceivedMailInDraftsIsNoDraft(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	w.deliver(w.folder(mail.RoleDrafts), hour(0), letter("Plan", "Received: from partner.example"))
	m := w.only(mail.Query{Detail: mail.DetailFull})
	fails(t, w.Discard(t.Context(), m.Ref), mail.Conflict)
	fails(t, w.Submit(t.Context(), m), mail.Conflict)
	equal(t, "copies", len(w.stored(mail.RoleDrafts)), 1)
}
