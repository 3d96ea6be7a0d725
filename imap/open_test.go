package imap

import (
	"bytes"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestAMessageThatGoesWhileItIsReadIsNotEmpty(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		draft := w.draft()
		source := must(w.Open(t.Context(), draft.Ref, ""))(t)
		check(t, w.connect().Discard(t.Context(), draft.Ref))
		if read, err := io.ReadAll(source); mail.CodeOf(err) != mail.NotFound && len(read) == 0 {
			t.Errorf("read nothing, with the error %v", err)
		}
	})
}

func TestLargeFilesGoInChunksAndStayBehindOnARead(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		large := noise(3*chunkSize + 17)
		parent := w.draft(func(d *mail.Draft) { d.Files = []mail.File{file("large.bin", large)} })
		if w.dovecot != nil {
			if moved := w.dovecot.BytesSent(t, w.address); moved == 0 || moved > 10_000 {
				t.Errorf("saving the draft and reading its text moved %d bytes", moved)
			}
		}
		forward := w.draft(func(d *mail.Draft) { d.Parent, d.Relation, d.Carried = &parent, mail.Forward, parent.Attachments })
		if !bytes.Equal(w.bytesOf(forward.Ref, forward.Attachments[0].ID), large) {
			t.Error("the carried file differs")
		}
	})
}

func TestBase64AsMailersWriteIt(t *testing.T) {
	t.Parallel()
	want := noise(1000)
	clean := base64.StdEncoding.EncodeToString(want)
	for name, encoded := range map[string]string{
		"unpadded":           strings.TrimRight(clean, "="),
		"with stray symbols": clean[:99] + " \t!\r\n" + clean[99:],
		"with a list footer": clean + "\r\n-- \r\nUnsubscribe",
	} {
		got := must(io.ReadAll(decoder(iotest.OneByteReader(strings.NewReader(encoded)), "BASE64")))(t)
		equal(t, name, bytes.Equal(got, want), true)
	}
}
