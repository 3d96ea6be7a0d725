package imap

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestASilentServer(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	draft := w.draft()
	mute := serve(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	for _, url := range []string{"imaps://" + mute, "imap://" + mute} {
		b := w.connect(func(o *Options) { o.IMAPURL = url })
		b.silence = 50 * time.Millisecond
		_, err := b.Folders(t.Context())
		fails(t, err, mail.Unavailable, "in time")
	}

	w.fault(mailstore.OnRead, mailstore.Hang)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	fails(t, w.Fetch(ctx, []mail.Ref{draft.Ref}, mail.DetailFull)[0].Err, mail.Unavailable, "in time")
	w.store.ClearFaults()
	equal(t, "afterwards", w.full(draft.Ref).Subject, "Terms")

	b := w.connect(func(o *Options) { o.SMTPURL = "smtp://" + mute })
	must(b.Identity(t.Context()))(t)
	b.silence = 50 * time.Millisecond
	err := b.Submit(t.Context(), draft)
	fails(t, err, mail.Unavailable, "SMTP", "in time")
	equal(t, "NotSent", mail.AsError(err).NotSent, true)
}
