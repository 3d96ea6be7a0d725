package ews_test

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestDownloads(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("0123456789", 20_000)
	encoded := base64.StdEncoding.EncodeToString([]byte(content))
	attached := func(kind, fields string) string {
		return reply(success("<m:Attachments><t:" + kind + "><t:Name>a&#x0;>b</t:Name><t:ContentType>a/b</t:ContentType>" +
			fields + "</t:" + kind + "></m:Attachments>"))
	}
	file := attached("FileAttachment", "<t:Content>"+encoded+"</t:Content>")
	serve := func(text string) step { return page(200, "text/xml", text) }
	for name, c := range map[string]struct {
		step step
		want string
		code mail.Code
	}{
		"file":       {step: serve(file), want: content},
		"in lines":   {step: serve(attached("FileAttachment", "<t:Content>\n aGVs&#xD;&#xA;bG8&#61;\r\n</t:Content>")), want: "hello"},
		"empty":      {step: serve(attached("FileAttachment", "<t:Content />"))},
		"no content": {step: serve(attached("FileAttachment", "<t:Size>0</t:Size>"))},
		"message": {
			step: serve(attached("ItemAttachment", `<t:Message><t:MimeContent CharacterSet="UTF-8">aGk=</t:MimeContent></t:Message>`)),
			want: "hi",
		},
		"link":           {step: serve(attached("ReferenceAttachment", "")), code: mail.Unsupported},
		"gone":           {step: answer(failure("ErrorItemNotFound", 0)), code: mail.NotFound},
		"cut off":        {step: cutOff(file, len(file)/2), code: mail.Unavailable},
		"ends early":     {step: serve(file[:strings.Index(file, encoded)+4000]), code: mail.Unavailable},
		"not base64":     {step: serve(attached("FileAttachment", "<t:Content>!!!!</t:Content>")), code: mail.Unavailable},
		"HTML, but fine": {step: page(200, "text/html", "<html><content>aGk=</content></html>"), code: mail.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := play(t, c.step)
			var got []byte
			reader, err := b.Open(t.Context(), "a", "1")
			if err == nil {
				defer reader.Close()
				got, err = io.ReadAll(reader)
			}
			if mail.CodeOf(err) != c.code || err == nil && string(got) != c.want {
				t.Errorf("got %.20q (%d bytes), %v", got, len(got), err)
			}
		})
	}
}
