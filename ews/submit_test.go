package ews_test

import (
	"io"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/ewsfront/ewstest"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestSubmitIsWrittenOnceAndSaysWhetherMailMayHaveLeft(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step    step
		code    mail.Code
		notSent bool
	}{
		"connection lost":   {drop, mail.Unavailable, false},
		"reply cut off":     {cutOff(reply(success("")), 120), mail.Unavailable, false},
		"HTML 500":          {page(500, "text/html", "<html>"), mail.Unavailable, false},
		"503":               {page(503, "", ""), mail.Unavailable, false},
		"error page":        {page(302, "", "", "Location", "/ews/genericerrorpage.htm"), mail.Unavailable, false},
		"internal error":    {fault("ErrorInternalServerError", 0), mail.Unavailable, false},
		"timeout":           {answer(failure("ErrorTimeoutExpired", 0)), mail.Unavailable, false},
		"unknown code":      {answer(failure("ErrorOfTomorrow", 0)), mail.Unavailable, false},
		"busy":              {fault("ErrorServerBusy", 1), mail.Throttled, true},
		"edited meanwhile":  {answer(failure("ErrorStaleObject", 0)), mail.Conflict, true},
		"no Send As":        {answer(failure("ErrorSendAsDenied", 0)), mail.PermissionDenied, true},
		"too large":         {answer(failure("ErrorMessageSizeExceeded", 0)), mail.TooLarge, true},
		"sign-in forgotten": {page(401, "", ""), mail.Unavailable, true},
	} {
		t.Run(name, func(t *testing.T) {
			b, server := play(t, c.step)
			e := wantError(t, b.Submit(t.Context(), mail.Message{Ref: "a", Version: "k"}), c.code, "")
			if e.NotSent != c.notSent || len(server.seen()) != 1 {
				t.Errorf("NotSent = %v after %d requests, want %v after one", e.NotSent, len(server.seen()), c.notSent)
			}
		})
	}
}

func TestADraftEditedAfterItsCheckDoesNotLeave(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	b := x.open(x.sam)
	checked := save(t, b, offer(x.sam))
	must(x.open(x.sam).EditDraft(t.Context(), checked.Ref, mail.DraftEdit{Bcc: &[]mail.Address{{Email: "eve@elsewhere.example"}}})).in(t)
	if e := wantError(t, b.Submit(t.Context(), checked), mail.Conflict, ""); !e.NotSent || len(x.store.Outbound()) > 0 {
		t.Errorf("NotSent = %v, and %d messages left", e.NotSent, len(x.store.Outbound()))
	}
}

func TestASendThatIsLostOnANewConnectionIsNoAuthenticationFailure(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.ResendDeliversAgain)
	x.store.SetSentDelay(time.Hour)
	draft := save(t, x.open(x.sam), offer(x.sam))
	x.fail(mailstore.Fault{On: mailstore.OnSend, Do: mailstore.DropAfterAccept})
	b := x.open(x.sam)
	if e := wantError(t, b.Submit(t.Context(), draft), mail.Unavailable, ""); e.NotSent || x.left().Subject != "Offer" {
		t.Error("a mail that left is reported as not sent")
	}
	// The password is still good, and what lingers in Drafts is not ours to discard.
	wantError(t, b.Discard(t.Context(), draft.Ref), mail.Conflict, "not a draft")
}

func TestASharedMailboxKeepsItsOwnMail(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	ewstest.CheckSchema(t, x.front)
	b := x.open(x.help)
	send(t, b, offer(x.help, fileOf("terms.txt", []byte("net 30"))))
	sent := must(search(t, b, mail.Query{Detail: mail.DetailPreview})).in(t)
	if from := x.left().From.Address; from != x.help.Address || len(sent) != 1 || len(x.sam.AllMessages()) > 0 {
		t.Fatalf("it left from %s, and the shared mailbox has %d copies", from, len(sent))
	}
	content := must(b.Open(t.Context(), sent[0].Ref, sent[0].Attachments[0].ID)).in(t)
	defer content.Close()
	if got := must(io.ReadAll(content)).in(t); string(got) != "net 30" {
		t.Errorf("the attachment reads %q", got)
	}

	x.help.Grant(x.sam, mailstore.Rights{FullAccess: true})
	refusal := wantError(t, b.Submit(t.Context(), save(t, b, offer(x.help))), mail.PermissionDenied, "Send As")
	if !refusal.NotSent || len(x.store.Outbound()) != 1 {
		t.Error("a refusal must be certain, and nothing more may leave")
	}
	x.help.Grant(x.sam, mailstore.Rights{})
	_, err := x.open(x.help).Folders(t.Context())
	wantError(t, err, mail.PermissionDenied, "Full Access")
}
