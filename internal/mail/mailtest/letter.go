package mailtest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"mime"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

var (
	pat = mail.Address{Name: "Pat Lee", Email: "pat@fabrikam.example"}
	kim = mail.Address{Name: "Kim Park", Email: "kim@northwind.example"}
	ada = mail.Address{Name: "Ada Moss", Email: "ada@tailspin.example"}
)

// monday is when the suite's mail arrives, unless a check says otherwise.
func monday() time.Time { return time.Date(2025, time.March, 3, 9, 0, 0, 0, time.UTC) }

// letter is mail to deliver. Its subject is unique in its mailbox, and gives its Message-ID.
type letter struct {
	subject    string
	folder     mail.Role
	received   time.Time
	from       mail.Address
	to, cc     []mail.Address
	header     []string
	text, html string
	parts      []part
}

// part is an attachment.
type part struct {
	name, mediaType, contentID string
	content                    []byte
}

// randomFile is a file that no layer can compress or mistake for text.
func randomFile(name string, size int) part {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, name, size))).Read(content)
	return part{name: name, mediaType: "application/octet-stream", content: content}
}

func logo() part {
	p := randomFile("logo.png", 300)
	p.mediaType, p.contentID = "image/png", "logo@fabrikam.example"
	return p
}

func (p part) file() mail.File {
	return mail.File{Name: p.name, Type: p.mediaType, ContentID: p.contentID, Size: int64(len(p.content)),
		Open: func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(p.content)), nil }}
}

// numbered gives n letters, newest first, that many to each second.
func numbered(n, perSecond int) []letter {
	letters := make([]letter, n)
	for i := range letters {
		letters[i] = letter{subject: fmt.Sprintf("Note %04d", i), received: monday().Add(-time.Duration(i/perSecond) * time.Second)}
	}
	return letters
}

func (l letter) id() string {
	sum := sha256.Sum256([]byte(l.subject))
	return fmt.Sprintf("<%x@fabrikam.example>", sum[:8])
}

func (l letter) role() mail.Role { return cmp.Or(l.folder, mail.RoleInbox) }

func (l letter) date() time.Time { return cmp.Or(l.received, monday()) }

// answering makes l a reply to the last of its ancestors.
func (l letter) answering(ancestors ...letter) letter {
	var ids []string
	for _, ancestor := range ancestors {
		ids = append(ids, ancestor.id())
	}
	l.header = append(l.header, "In-Reply-To: "+ids[len(ids)-1], "References: "+strings.Join(ids, " "))
	return l
}

// raw is written by hand, so that the suite does not depend on the product's own MIME writer.
func (l letter) raw(owner string) []byte {
	if l.to == nil {
		l.to = []mail.Address{{Email: owner}}
	}
	lines := append([]string{
		"From: " + addressList(cmp.Or(l.from, pat)),
		"To: " + addressList(l.to...),
		"Subject: " + mime.BEncoding.Encode("utf-8", l.subject),
		"Date: " + l.date().Format(time.RFC1123Z),
		"Message-ID: " + l.id(),
		"MIME-Version: 1.0",
	}, l.header...)
	if l.cc != nil {
		lines = append(lines, "Cc: "+addressList(l.cc...))
	}
	body := entity("text/plain; charset=utf-8", []byte(cmp.Or(l.text, "Hello.")))
	if l.html != "" {
		body = entity("text/html; charset=utf-8", []byte(l.html))
	}
	var inline, attached []string
	for _, p := range l.parts {
		disposition := func(kind string) string {
			return "Content-Disposition: " + mime.FormatMediaType(kind, map[string]string{"filename": p.name}) + "\r\n"
		}
		if p.contentID != "" {
			inline = append(inline, disposition("inline")+"Content-ID: <"+p.contentID+">\r\n"+entity(p.mediaType, p.content))
		} else {
			attached = append(attached, disposition("attachment")+entity(p.mediaType, p.content))
		}
	}
	return []byte(strings.Join(lines, "\r\n") + "\r\n" + multipart("mixed", multipart("related", body, inline), attached))
}

func addressList(addresses ...mail.Address) string {
	var list []string
	for _, a := range addresses {
		list = append(list, strings.TrimSpace(mime.BEncoding.Encode("utf-8", a.Name)+" <"+a.Email+">"))
	}
	return strings.Join(list, ", ")
}

func entity(mediaType string, content []byte) string {
	head := "Content-Type: " + mediaType + "\r\n"
	if mediaType == "message/rfc822" {
		return head + "\r\n" + string(content)
	}
	var lines strings.Builder
	for line := range slices.Chunk(content, 57) { // That is 76 characters.
		lines.WriteString(base64.StdEncoding.EncodeToString(line) + "\r\n")
	}
	return head + "Content-Transfer-Encoding: base64\r\n\r\n" + lines.String()
}

func multipart(subtype, first string, rest []string) string {
	if len(rest) == 0 {
		return first
	}
	boundary := "--=_" + subtype + "\r\n"
	return "Content-Type: multipart/" + subtype + "; boundary=\"=_" + subtype + "\"\r\n\r\n" +
		boundary + first + "\r\n" + boundary + strings.Join(rest, "\r\n"+boundary) + "\r\n--=_" + subtype + "--\r\n"
}
