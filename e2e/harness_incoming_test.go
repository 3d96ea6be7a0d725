package e2e

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jhillyerd/enmime/v2"
)

// outsider is at another company, and sends whatever a test delivers unless it says otherwise.
const (
	outsider      = "pat@fabrikam.example"
	namedOutsider = "Pat Lindqvist <" + outsider + ">"
)

// longAgo is a time well before any test, from which mail is dated.
var longAgo = time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)

func hoursAgo(n int) time.Time { return time.Now().Add(-time.Duration(n) * time.Hour) }

// incoming is a mail to deliver. What is left out gets a plain default.
type incoming struct {
	Account, Folder         string
	From, To, Subject, Body string
	// Headers are further header lines.
	Headers  []string
	HTML     bool
	Received time.Time
}

var delivered atomic.Int64

// deliver gives the mail's Message-ID, which tools take in place of an id.
func (w *world) deliver(m incoming) string {
	w.t.Helper()
	messageID := fmt.Sprintf("<%d@fabrikam.example>", delivered.Add(1))
	received := m.Received
	if received.IsZero() {
		received = time.Now()
	}
	contentType := "text/plain"
	if m.HTML {
		contentType = "text/html"
	}
	raw := strings.Join(slices.Concat([]string{
		"From: " + cmp.Or(m.From, namedOutsider), "To: " + cmp.Or(m.To, w.address),
		"Subject: " + cmp.Or(m.Subject, "Price"), "Message-ID: " + messageID, "Date: " + received.Format(time.RFC1123Z),
		"MIME-Version: 1.0", "Content-Type: " + contentType + "; charset=utf-8",
	}, m.Headers, []string{"", cmp.Or(m.Body, "Price is 40"), ""}), "\r\n")
	w.check(w.Deliver(cmp.Or(m.Account, w.account), m.Folder, m.Received, []byte(raw)))
	return messageID
}

func replyingTo(parent string) []string {
	return []string{"In-Reply-To: " + parent, "References: " + parent}
}

// fileSent files a mail in Sent, as another device would, with no mark on what it answers.
func (w *world) fileSent(to, subject string, at time.Time, headers ...string) string {
	w.t.Helper()
	return w.deliver(incoming{Folder: "sent", From: w.address, To: to, Subject: subject, Received: at, Headers: headers})
}

// deliverSeries delivers "Note 0" to "Note n-1", oldest first, perSecond to each date, with an hour between dates.
func (w *world) deliverSeries(n, perSecond int, like incoming) (messageIDs []string) {
	w.t.Helper()
	for i := range n {
		like.Subject, like.Received = fmt.Sprintf("Note %d", i), longAgo.Add(time.Duration(i/perSecond)*time.Hour)
		messageIDs = append(messageIDs, w.deliver(like))
	}
	return messageIDs
}

// mailFile is a file in a mail.
type mailFile struct {
	name, contentType string
	content           []byte
}

// deliverFiles delivers a mail with attachments to the inbox of account, and gives its Message-ID.
func (w *world) deliverFiles(account, subject string, files ...mailFile) string {
	w.t.Helper()
	messageID := fmt.Sprintf("<%d@fabrikam.example>", delivered.Add(1))
	builder := enmime.Builder().From("Pat", "pat@fabrikam.example").To("", w.address).Subject(subject).
		Header("Message-ID", messageID).Text([]byte("See attached."))
	for _, f := range files {
		builder = builder.AddAttachment(f.content, f.contentType, f.name)
	}
	root, err := builder.Build()
	w.check(err)
	var raw bytes.Buffer
	w.check(root.Encode(&raw))
	w.check(w.Deliver(account, "", time.Time{}, raw.Bytes()))
	return messageID
}

// deliverQuote delivers a mail with an inline logo.png and an attached quote.bin, and gives its Message-ID.
func (w *world) deliverQuote(account, folder, subject string, quote []byte, headers ...string) string {
	w.t.Helper()
	messageID := "<" + strings.ReplaceAll(subject, " ", ".") + "@fabrikam.example>"
	raw := strings.Join(slices.Concat(headers, []string{
		"From: Pat <" + outsider + ">", "To: " + w.Store.Mailbox(account).Address, "Subject: " + subject, "Message-ID: " + messageID,
		"MIME-Version: 1.0", "Content-Type: multipart/mixed; boundary=outer", "",
		"--outer", "Content-Type: multipart/related; boundary=inner", "",
		"--inner", "Content-Type: text/html", "", `<p>Our quote is attached.</p><img src="cid:logo@fabrikam">`,
		"--inner", "Content-Type: image/png", "Content-ID: <logo@fabrikam>", "Content-Disposition: inline; filename=logo.png",
		"Content-Transfer-Encoding: base64", "", base64.StdEncoding.EncodeToString(smallPicture()), "--inner--",
		"--outer", "Content-Type: application/octet-stream", "Content-Disposition: attachment; filename=quote.bin",
		"Content-Transfer-Encoding: base64", "", base64.StdEncoding.EncodeToString(quote), "--outer--", "",
	}), "\r\n")
	w.check(w.Deliver(account, folder, w.Store.Now(), []byte(raw)))
	return messageID
}
