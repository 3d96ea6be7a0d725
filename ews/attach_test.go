package ews_test

import (
	"bytes"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestFilesSurviveChangingKeys(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.KeysGoStale)
	small, large := []byte("x"), bytes.Repeat([]byte{0, 255, 7}, 300_001)
	send(t, x.open(x.sam), offer(x.sam, fileOf("a.bin", small), fileOf("</t:Content>.bin", large)))
	if got := x.left().Attachments; len(got) != 2 || !bytes.Equal(got[0].Data, small) || !bytes.Equal(got[1].Data, large) {
		t.Errorf("%d files arrived, or they differ", len(got))
	}
}

func TestAFailedUploadIsNotRepeatedAndSendsNothing(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	x.fail(mailstore.Fault{On: mailstore.OnAttach, Do: mailstore.DropAfterAccept, Skip: 1})
	d := offer(x.sam, fileOf("a.bin", []byte("a")), fileOf("b.bin", []byte("b")))
	var created mail.Ref
	d.Created = func(ref mail.Ref) { created = ref }
	b := x.open(x.sam)
	_, err := b.CreateDraft(t.Context(), d)
	wantError(t, err, mail.Unavailable, "closed the connection")
	err = b.Discard(t.Context(), created)
	if err != nil || x.operations()["CreateAttachment"] != 2 || len(x.store.Outbound())+len(x.sam.AllMessages()) > 0 {
		t.Errorf("%v after %v", err, x.operations())
	}
}

func TestAFileOfTheWrongSizeIsNotAttached(t *testing.T) {
	t.Parallel()
	for size, code := range map[int64]mail.Code{4: mail.Conflict, 6: mail.Conflict, 48 << 20: mail.TooLarge} {
		b, server := play(t, answer(success("")))
		file := fileOf("a.txt", []byte("hello"))
		file.Size = size
		_, err := b.EditDraft(t.Context(), "a", mail.DraftEdit{Add: []mail.File{file}})
		if wantError(t, err, code, "a.txt"); len(server.seen()) > 0 {
			t.Errorf("size %d: the server got a whole request", size)
		}
	}
}

func TestAnAttachedMessageThatWeCopyIsNamedAsOne(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.ForwardDropsFiles)
	x.deliver("inbox", mailstore.Message{Content: mailstore.Content{Subject: "See this", Attachments: []mailstore.Attachment{
		{Name: "Minutes", ContentType: "message/rfc822", Data: []byte("Subject: Minutes\r\n\r\nAgreed.")},
	}}})
	b := x.open(x.sam)
	parent := must(search(t, b, mail.Query{Detail: mail.DetailFull})).in(t)[0]
	d := offer(x.sam)
	d.Parent, d.Relation, d.Carried = &parent, mail.Forward, parent.Attachments
	if got := save(t, b, d).Attachments; len(got) != 1 || got[0].Name != "Minutes.eml" {
		t.Errorf("the forward has %+v", got)
	}
}
