package graph

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/microsoft/outlook"
	"github.com/m365mail/m365mail/internal/platform/jobs"
	"github.com/m365mail/m365mail/internal/platform/network"
	"github.com/m365mail/m365mail/internal/platform/wait"
)

const (
	// maxConcurrent is Outlook's limit for one app and mailbox (Microsoft's page "Outlook service limits").
	maxConcurrent = 4
	// maxAnswer bounds a JSON answer. File content is streamed, and has no bound here.
	maxAnswer = 128 << 20
)

// client is the pipeline: tokens, the concurrency limit and retries.
type client struct {
	host      *url.URL
	transport http.RoundTripper
	tokens    mail.TokenSource
	slots     *semaphore.Weighted
	throttle  outlook.Throttle
	sleep     func(context.Context, time.Duration) error
}

func newClient(host *url.URL, transport http.RoundTripper, tokens mail.TokenSource) *client {
	return &client{host: host, transport: transport, tokens: tokens, slots: semaphore.NewWeighted(maxConcurrent), sleep: wait.Sleep}
}

// call makes a request and reads the answer.
func (c *client) call(ctx context.Context, r request) answer {
	a, release := c.callBriefly(ctx, r)
	defer release()
	if len(a.Value) < usualAnswer {
		a.Value = bytes.Clone(a.Value)
	}
	return a
}

// callBriefly is call for an answer that is decoded at once. After release, its bytes may be another request's.
func (c *client) callBriefly(ctx context.Context, r request) (_ answer, release func()) {
	var body []byte
	var buffer *bytes.Buffer
	err := c.exchange(ctx, r, func(content io.ReadCloser) (err error) {
		defer content.Close()
		if buffer == nil { // A request that waits for Graph holds none.
			buffer = borrowBuffer()
		}
		if body, err = readAll(io.LimitReader(jobs.Metered(ctx, content), maxAnswer+1), buffer); err != nil {
			return network.Explain(err)
		}
		if len(body) > maxAnswer {
			return mail.Errorf(mail.TooLarge, "the answer from Microsoft Graph is over %d MiB", maxAnswer>>20).
				WithHint("Ask for fewer messages at once.")
		}
		return nil
	})
	return answer{Value: body, Err: err}, func() {
		if buffer != nil {
			answerBuffers.Put(buffer)
		}
	}
}

// stream makes a request and hands over its content unread. An open stream holds no slot: whoever reads it
// may need one to pass the content on, and a batch that waits for all four would then wait for ever.
func (c *client) stream(ctx context.Context, r request) (io.ReadCloser, error) {
	var stream io.ReadCloser
	err := c.exchange(ctx, r, func(content io.ReadCloser) error {
		stream = download{content}
		return nil
	})
	return stream, err
}

// exchange makes a request. receive gets the content of a success, and must close it.
func (c *client) exchange(ctx context.Context, r request, receive func(io.ReadCloser) error) error {
	if r.err != nil {
		return mail.Unsent(r.err)
	}
	err := c.repeat(ctx, r, receive)
	return cmp.Or(c.checkAccess(ctx, r, err), err)
}

// discardContent receives an answer of which only the status counts.
func discardContent(content io.ReadCloser) error {
	defer content.Close()
	_, _ = io.Copy(io.Discard, content)
	return nil
}

// repeat makes a request as often as is safe.
func (c *client) repeat(ctx context.Context, r request, receive func(io.ReadCloser) error) (failure error) {
	var (
		challenge mail.Challenge
		renewals  outlook.Renewals
		backoff   outlook.Backoff
		unclear   bool
	)
	defer func() { failure = afterUnclear(unclear, failure) }()
	for {
		if err := c.awaitThrottle(ctx, r.effect, &backoff); err != nil {
			return err
		}
		token, err := c.token(ctx, r, challenge)
		if err != nil {
			c.throttle.Note(err)
			return mail.Unsent(err)
		}
		if err = c.attempt(ctx, r, token, receive); err == nil {
			return nil
		}
		c.throttle.Note(err)
		challenge = mail.Challenge{}
		refusal := refusalIn(err)
		if !r.anonymous && refusal.ofToken() && renewals.Next(refusal.claims != "") {
			challenge = mail.Challenge{Rejected: token, Claims: refusal.claims}
			continue
		}
		if !mayRepeat(r.effect, err) || !c.waitOut(ctx, &backoff, err) {
			return err
		}
		unclear = unclear || r.effect != reads && isUnclear(err)
	}
}

func (c *client) token(ctx context.Context, r request, challenge mail.Challenge) (string, error) {
	if r.anonymous {
		return "", nil
	}
	return c.tokens.Token(ctx, challenge)
}

// download explains a connection that breaks part-way.
type download struct{ io.ReadCloser }

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		return n, network.Explain(err)
	}
	return n, err
}
