package followup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/jobs"
	"github.com/m365mail/m365mail/internal/platform/values"
	"github.com/m365mail/m365mail/internal/usecase/result"
)

const (
	// mostBounces is how many bounces one list reads, and parallelBounces how many at a time.
	mostBounces     = 100
	parallelBounces = 4
	// sentCopyLag is how much later than its bounce a mail's copy in Sent can be dated.
	sentCopyLag = time.Minute
)

// noteBounces tells each of the person's mails whom it did not reach. turns are newest first.
// A bounce's header often names neither the mail nor the address, so its source is read.
func noteBounces(ctx context.Context, turns []*turn, notes *result.Notes) {
	sent := slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return !t.asks(awaitingReply) })
	if len(sent) == 0 {
		return
	}
	bounces := slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.kind != mail.KindBounce || t.own })
	reports := readBounces(ctx, bounces[:min(len(bounces), mostBounces)])
	unread := len(bounces) - len(reports)
	for i, report := range reports {
		if report.Err != nil {
			unread++
		} else if lost := returnedMail(bounces[i], report.Value, sent); lost != nil && !report.Value.Delayed {
			lost.noteFailed(report.Value.Recipients)
		}
	}
	if unread > 0 {
		notes.Warn("%d of %d bounces were not read, so bounced may lack addresses; search_messages finds them by kind", unread, len(bounces))
	}
}

func readBounces(ctx context.Context, bounces []*turn) []mail.Result[render.BounceReport] {
	// Half of the time is kept for the previews.
	if deadline, ok := ctx.Deadline(); ok {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer stop()
	}
	return jobs.Each(bounces, parallelBounces, func(bounce *turn) (render.BounceReport, error) { return readBounce(ctx, bounce.Item) })
}

func readBounce(ctx context.Context, it mailbox.Item) (render.BounceReport, error) {
	source, err := it.Open(ctx, "")
	if err != nil {
		return render.BounceReport{}, err
	}
	defer source.Close()
	return render.Bounce(source), ctx.Err()
}

// returnedMail gives the mail that a bounce is about, or nil: the one that it names or else, since some servers
// change a Message-ID and some bounces give none, the last before it to the address that failed.
func returnedMail(bounce *turn, report render.BounceReport, sent []*turn) *turn {
	for _, id := range []string{report.MessageID, bounce.InReplyTo} {
		if at := slices.IndexFunc(sent, func(t *turn) bool { return id != "" && t.MessageID == id }); at >= 0 {
			return sent[at]
		}
	}
	var last *turn
	for _, t := range sent {
		failed := slices.ContainsFunc(t.All(), func(a mail.Address) bool { return slices.ContainsFunc(report.Recipients, a.Is) })
		switch {
		case !failed || t.Date.After(bounce.Date.Add(sentCopyLag)):
		case report.Subject != "" && report.Subject == t.Subject, report.Subject == "" && strings.HasSuffix(bounce.Subject, t.Subject):
			return t
		case report.Subject == "" && last == nil:
			last = t
		}
	}
	return last
}

// noteFailed takes a bounce that names no one to be about the only recipient.
func (t *turn) noteFailed(addresses []string) {
	if len(addresses) == 0 && len(t.parties) == 1 {
		addresses = t.parties
	}
	for _, address := range addresses {
		t.bounced = values.AppendNew(t.bounced, strings.ToLower(address))
	}
}
