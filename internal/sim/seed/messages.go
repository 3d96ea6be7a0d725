package seed

import (
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// message is a read mail in plain text.
func (o *office) message(at time.Time, from, to mailstore.Address, subject, text string) *mailstore.Message {
	o.serial++
	m := &mailstore.Message{Received: at, Read: true}
	m.From, m.To, m.Subject, m.Text, m.Date = from, []mailstore.Address{to}, subject, text, at
	m.MessageID = fmt.Sprintf("<%s.%d@%s>", o.box.Name, o.serial, mailstore.Domain(from.Address))
	return m
}

// outlook is a message as Outlook writes it, in reply to parent if there is one.
func (o *office) outlook(at time.Time, from, to mailstore.Address, subject, text string, parent *mailstore.Message) *mailstore.Message {
	m := o.message(at, from, to, subject, "")
	var body strings.Builder
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		body.WriteString(`<p class="MsoNormal">` + strings.ReplaceAll(html.EscapeString(paragraph), "\n", "<br>") + "</p>")
	}
	if parent != nil {
		m.Subject, m.InReplyTo = "RE: "+mailstore.Topic(parent.Subject), parent.MessageID
		m.References = strings.TrimSpace(parent.References + " " + parent.MessageID)
		body.WriteString(mailstore.Quote(&parent.Content, at.Location()))
	}
	m.HTML = `<html><head><style>p.MsoNormal{margin:0 0 8pt;font:11pt Calibri,sans-serif}</style></head><body lang="EN-GB">` +
		body.String() + "</body></html>"
	m.Text = m.BodyText()
	return m
}

func (o *office) file(folder string, m *mailstore.Message) *mailstore.Message {
	o.story = append(o.story, filed{folder, m})
	return m
}

// receive files a mail from someone else, with the verdict that the receiving server adds.
func (o *office) receive(folder string, m *mailstore.Message) *mailstore.Message {
	sender := mailstore.Domain(m.From.Address)
	m.Headers = append(m.Headers,
		mailstore.Header{Name: "Authentication-Results", Value: fmt.Sprintf(
			"mx.%s; spf=pass smtp.mailfrom=%s; dkim=pass header.d=%[2]s; dmarc=pass header.from=%[2]s", o.domain, sender)},
		mailstore.Header{Name: "Received", Value: fmt.Sprintf("from mail.%s by mx.%s with ESMTPS; %s", sender, o.domain,
			m.Received.Format(time.RFC1123Z))})
	return o.file(folder, m)
}

func (o *office) inboxMail(sender mailstore.Address, at time.Time, subject, text string) *mailstore.Message {
	return o.receive("inbox", o.outlook(at, sender, o.box.Self(), subject, text, nil))
}

// bounce is a delivery status notification (RFC 3464).
func (o *office) bounce(lost *mailstore.Message) *mailstore.Message {
	at := lost.Received.Add(time.Minute)
	raw := fmt.Sprintf(`From: Mail Delivery System <postmaster@%[1]s>
To: %[2]s
Subject: Undeliverable: %[3]s
Date: %[4]s
Message-ID: <bounce.%[5]s
In-Reply-To: %[6]s
Auto-Submitted: auto-replied
MIME-Version: 1.0
Content-Type: multipart/report; report-type=delivery-status; boundary="report"

--report
Content-Type: text/plain; charset=utf-8

Your message to %[7]s couldn't be delivered. The address was not found.
--report
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.%[1]s

Final-Recipient: rfc822; %[7]s
Action: failed
Status: 5.1.1
Diagnostic-Code: smtp; 550 5.1.1 User unknown

--report
Content-Type: message/rfc822

`, o.domain, o.box.Address, lost.Subject, at.Format(time.RFC1123Z), lost.MessageID[1:], lost.MessageID, lost.To[0].Address)
	raw = strings.ReplaceAll(raw, "\n", "\r\n") + string(lost.MIME()) + "\r\n--report--\r\n"
	return &mailstore.Message{Received: at, Content: mailstore.Parse([]byte(raw))}
}
