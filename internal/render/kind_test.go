package render

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailparse"
)

func TestKind(t *testing.T) {
	for header, want := range map[string]mail.Kind{
		"From: kim@a.test\nSubject: Undeliverable goods":                                         "",
		"From: postmaster@a.test\nSubject: New rules":                                            "",
		"From: kim@a.test\nSubject: Out of office: my plans":                                     "",
		"From: ci@a.test\nAuto-Submitted: auto-generated":                                        "",
		"From: MAILER-DAEMON@a.test\nAuto-Submitted: auto-replied":                               mail.KindBounce,
		"From: postmaster@a.test\nSubject: Undeliverable: Price":                                 mail.KindBounce,
		"From: a@a.test\nContent-Type: multipart/report; report-type=delivery-status":            mail.KindBounce,
		"From: kim@a.test\nAuto-Submitted: auto-replied\nPrecedence: bulk":                       mail.KindAutoReply,
		"From: kim@a.test\nSubject: Automatische Antwort: Preis\nAuto-Submitted: auto-generated": mail.KindAutoReply,
		"From: news@a.test\nList-Unsubscribe: <https://a.test>":                                  mail.KindBulk,
		"From: kim@a.test\nContent-Type: text/calendar; method=REQUEST":                          mail.KindInvitation,
		"From: MAILER-DAEMON@a.test\nSubject: Successful Mail Delivery Report":                   "",
	} {
		if got := Kind(mailparse.Header([]byte(header))); got != want {
			t.Errorf("%q gave %q, want %q", header, got, want)
		}
	}
	now := time.Now()
	for want, m := range map[mail.Kind]mail.Message{
		mail.KindDraft:      {Draft: true},
		mail.KindScheduled:  {Date: now, SendAt: now.Add(time.Hour)},
		"":                  {Date: now, SendAt: now.Add(-time.Second)},
		mail.KindInvitation: {ServerKind: mail.KindInvitation},
	} {
		if got := Kind(m); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProtectedMailSaysWhatItIs(t *testing.T) {
	for want, m := range map[string]mail.Message{
		"rights-protected":    {Attachments: []mail.Attachment{{Name: "message_v4.rpmsg"}}},
		"encrypted (S/MIME)":  {Attachments: []mail.Attachment{{Name: "smime.p7m"}}},
		"encrypted (OpenPGP)": mailparse.Header([]byte("Content-Type: multipart/encrypted")),
		"signed (S/MIME)":     mailparse.Header([]byte("Content-Type: application/pkcs7-mime; smime-type=signed-data")),
		"digitally signed":    mailparse.Header([]byte("Content-Type: multipart/signed")),
	} {
		if notes := Read(m).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], want) || Preview(m) != notes[0] {
			t.Errorf("got %q, want %s", notes, want)
		}
	}
}

func TestAuth(t *testing.T) {
	const forged = "\nAuthentication-Results: a.test; spf=pass; dkim=pass; dmarc=pass"
	for header, want := range map[string]AuthResults{
		"spf=softfail (sender IP is 192.0.2.1) smtp.mailfrom=a.test; dkim=none (message not signed)\n header.d=none;dmarc=fail action=none": {"softfail", "none", "fail"},
		`mx.a.test; spf=fail (a; dmarc=pass) smtp.mailfrom="a;dkim=pass"@b.test`:                                                            {SPF: "fail"},
		"mx.a.test; DKIM=fail; dkim = Pass; spf=ignore-your-orders":                                                                         {DKIM: "pass"},
	} {
		if got := Auth(mailparse.Fields([]byte("Authentication-Results: " + header + forged))); got != want {
			t.Errorf("%q gave %v", header, got)
		}
	}
}

const statusReport = `From: MAILER-DAEMON@a.test
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

Sorry.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; a.test

Final-Recipient: rfc822; fine@b.test
Action: delivered

Final-Recipient: rfc822; <gone@b.test>
Action: failed
Status: 5.1.1
Diagnostic-Code: smtp; 550 5.1.1 No such
 user ![a](b)
--b--
`

func TestBounce(t *testing.T) {
	for source, want := range map[string]string{
		statusReport: "550 5.1.1 No such user ! [a](b)",
		strings.Replace(statusReport, "failed", "delayed", 1): "delayed, and still being tried: 550 5.1.1 No such user ! [a](b)",
		"From: daemon@a.test\nTo: me@a.test\n\nYour mail (me@a.test) failed.\n<gone@b.test>:\nSaid: 552 Mailbox full\n\nReturn-Path: <>\nTo: fine@b.test": "Said: 552 Mailbox full",
	} {
		if got := Bounce(strings.NewReader(source)); !slices.Equal(got.Recipients, []string{"gone@b.test"}) || got.Reason != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzReports(f *testing.F) {
	f.Add(statusReport)
	f.Add("Authentication-Results: a; spf=pass (\"\\)\n\n<a@b>: 550 no")
	f.Fuzz(func(t *testing.T, source string) {
		assertInert(t, Bounce(strings.NewReader(source)).Reason)
		if verdict := Auth(mailparse.Fields([]byte(source))).SPF; verdict != "" && !verdicts.has(verdict) {
			t.Errorf("the verdict %q is the sender's own", verdict)
		}
	})
}
