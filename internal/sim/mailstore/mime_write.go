package mailstore

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/quotedprintable"
	netmail "net/mail"
	"slices"
	"strings"
	"time"
)

const (
	// base64LineBytes fill a line of 76 characters.
	base64LineBytes = 57
	foldWidth       = 200
)

// MIME is the message's source: as it arrived, or else written from the fields, the same each time.
func (c *Content) MIME() []byte {
	if c.raw != nil {
		return c.raw
	}
	var out bytes.Buffer
	out.Grow(c.Size() * 7 / 5)
	root := c.tree()
	root.headers = append(c.topHeaders(), root.headers...)
	root.write(&out)
	return out.Bytes()
}

// AllHeaders are the header fields of MIME.
func (c *Content) AllHeaders() []Header {
	if c.raw != nil {
		return c.Headers
	}
	return append(c.topHeaders(), c.tree().headers...)
}

func (c *Content) furtherHeaders() []Header {
	return slices.DeleteFunc(slices.Clone(c.Headers), func(h Header) bool {
		switch strings.ToLower(h.Name) {
		case "from", "sender", "to", "cc", "bcc", "reply-to", "subject", "date", "message-id", "in-reply-to", "references",
			"importance", "disposition-notification-to", "mime-version", "content-type", "content-transfer-encoding", "content-disposition":
			return true
		}
		return false
	})
}

func (c *Content) topHeaders() []Header {
	headers := []Header{
		{"From", addressList(c.From)}, {"Sender", addressList(c.Sender)}, {"To", addressList(c.To...)},
		{"Cc", addressList(c.Cc...)}, {"Bcc", addressList(c.Bcc...)}, {"Reply-To", addressList(c.ReplyTo...)},
		{"Subject", mime.QEncoding.Encode("utf-8", c.Subject)}, {"Date", c.Date.Format(time.RFC1123Z)},
		{"Message-ID", c.MessageID}, {"In-Reply-To", c.InReplyTo}, {"References", c.References}, {"Importance", c.Importance},
	}
	if c.ReadReceiptRequested {
		headers = append(headers, Header{"Disposition-Notification-To", addressList(c.From)})
	}
	headers = slices.DeleteFunc(headers, func(h Header) bool { return h.Value == "" })
	return slices.Concat(c.furtherHeaders(), headers, []Header{{"MIME-Version", "1.0"}})
}

func addressList(addresses ...Address) string {
	var parts []string
	for _, a := range addresses {
		if a.Address != "" {
			parts = append(parts, (&netmail.Address{Name: a.Name, Address: a.Address}).String())
		}
	}
	return strings.Join(parts, ", ")
}

type part struct {
	headers  []Header
	text     string
	data     []byte
	boundary string
	children []part
}

func (c *Content) tree() part {
	seed := sha256.Sum256([]byte(c.MessageID + c.Subject))
	group := func(kind string, children []part) part {
		if len(children) == 1 {
			return children[0]
		}
		boundary := fmt.Sprintf("=_%s_%x", kind, seed[:8])
		contentType := Header{"Content-Type", fmt.Sprintf("multipart/%s; boundary=%q", kind, boundary)}
		return part{headers: []Header{contentType}, boundary: boundary, children: children}
	}
	var bodies, inline, attached []part
	if c.Text != "" || c.HTML == "" {
		bodies = append(bodies, textPart("text/plain", c.Text))
	}
	if c.HTML != "" {
		bodies = append(bodies, textPart("text/html", c.HTML))
	}
	if c.Calendar != "" {
		bodies = append(bodies, textPart("text/calendar; method="+c.CalendarMethod, c.Calendar))
	}
	for _, a := range c.Attachments {
		if a.Inline {
			inline = append(inline, filePart(a, "inline"))
		} else if !a.Reference {
			attached = append(attached, filePart(a, "attachment"))
		}
	}
	related := group("related", slices.Insert(inline, 0, group("alternative", bodies)))
	return group("mixed", slices.Insert(attached, 0, related))
}

func textPart(kind, text string) part {
	return part{text: text, headers: []Header{{"Content-Type", kind + "; charset=utf-8"}, {"Content-Transfer-Encoding", "quoted-printable"}}}
}

func filePart(a Attachment, disposition string) part {
	kind, params := parameters(a.ContentType)
	params["name"] = a.Name
	p := part{data: a.Data, headers: []Header{
		{"Content-Type", cmp.Or(mime.FormatMediaType(kind, params), "application/octet-stream")},
		{"Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": a.Name})},
	}}
	if a.ContentID != "" {
		p.headers = append(p.headers, Header{"Content-ID", "<" + a.ContentID + ">"})
	}
	if !a.IsMessage() {
		p.headers = append(p.headers, Header{"Content-Transfer-Encoding", "base64"})
	}
	return p
}

func (p part) write(out *bytes.Buffer) {
	for _, h := range p.headers {
		writeHeader(out, h)
	}
	out.WriteString("\r\n")
	switch headerValue(p.headers, "Content-Transfer-Encoding") {
	case "quoted-printable":
		w := quotedprintable.NewWriter(out)
		_, _ = w.Write([]byte(p.text))
		_ = w.Close()
	case "base64":
		for line := range slices.Chunk(p.data, base64LineBytes) {
			out.Write(base64.StdEncoding.AppendEncode(out.AvailableBuffer(), line))
			out.WriteString("\r\n")
		}
	default:
		out.Write(p.data)
	}
	for _, child := range p.children {
		out.WriteString("--" + p.boundary + "\r\n")
		child.write(out)
		out.WriteString("\r\n")
	}
	if p.children != nil {
		out.WriteString("--" + p.boundary + "--\r\n")
	}
}

// writeHeader folds long values at spaces (RFC 5322 2.2.3).
func writeHeader(out *bytes.Buffer, h Header) {
	out.WriteString(h.Name + ":")
	width := len(h.Name) + 1
	for i, word := range strings.Split(strings.NewReplacer("\r", " ", "\n", " ").Replace(h.Value), " ") {
		if i > 0 && word != "" && width+len(word) > foldWidth {
			out.WriteString("\r\n")
			width = 0
		}
		out.WriteString(" " + word)
		width += len(word) + 1
	}
	out.WriteString("\r\n")
}
