package ews_test

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/m365mail/m365mail/ews"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// exchange is a simulated server with two empty mailboxes: Sam's own, and one shared with Sam.
// Like IIS, it offers HTTP/2 but takes NTLM only on HTTP/1.1, and it demands channel binding.
type exchange struct {
	testing.TB
	store     *mailstore.Store
	front     *ewsfront.Front
	server    *httptest.Server
	sam, help *mailstore.Mailbox
}

func startExchange(t testing.TB, switches ...string) *exchange {
	t.Helper()
	x := &exchange{TB: t, store: mailstore.New(switches...)}
	x.sam = x.store.AddMailbox(mailstore.Account{
		Name: "onprem", Address: "sam@plant.example", DisplayName: "Sam Doe", Aliases: []string{"s.doe@plant.example"},
		Protocol: mailstore.EWS, Username: `PLANT\sam`, Password: "secret",
	})
	x.help = x.store.AddMailbox(mailstore.Account{
		Name: "help", Address: "help@plant.example", DisplayName: "Help Desk", Protocol: mailstore.EWS, Shared: true,
	})
	x.help.Grant(x.sam, mailstore.Rights{FullAccess: true, SendAs: true})

	x.front = ewsfront.New(x.store, ewsfront.Options{})
	x.server = httptest.NewUnstartedServer(x.front)
	x.server.Config.ConnContext, x.server.Config.ErrorLog = ewsfront.ConnContext, log.New(io.Discard, "", 0)
	x.server.EnableHTTP2 = true
	x.server.StartTLS()
	x.front.Configure(func(o *ewsfront.Options) { o.Certificate = x.server.Certificate().Raw })
	t.Cleanup(func() {
		x.store.Close()
		x.server.Close()
	})
	return x
}

func (x *exchange) options(box *mailstore.Mailbox) ews.Options {
	options := optionsFor(x.server)
	options.Mailbox, options.Own, options.Username = box.Address, box == x.sam, x.sam.Username
	return options
}

func (x *exchange) open(box *mailstore.Mailbox) mail.Backend { return open(x, x.options(box)) }

func (x *exchange) fail(fault mailstore.Fault) {
	x.Helper()
	if err := x.store.AddFault(fault); err != nil {
		x.Fatal(err)
	}
}

// operations counts the requests by name. Those that got a 401 are "authenticate".
func (x *exchange) operations() map[string]int {
	counts := map[string]int{}
	for _, r := range x.store.Requests() {
		counts[r.Operation]++
	}
	return counts
}

func monday() time.Time { return time.Date(2025, time.March, 3, 9, 0, 0, 0, time.UTC) }

// deliver puts a message in one of Sam's folders, by default from Pat and on Monday.
func (x *exchange) deliver(folder string, m mailstore.Message) *mailstore.Message {
	x.Helper()
	m.Received = cmp.Or(m.Received, monday())
	m.From = cmp.Or(m.From, mailstore.Address{Name: "Pat Lee", Address: "pat@fabrikam.example"})
	if m.To == nil {
		m.To = []mailstore.Address{x.sam.Self()}
	}
	stored, err := x.sam.Deliver(x.sam.MakePath(folder).ID, m)
	if err != nil {
		x.Fatal(err)
	}
	return stored
}

// fill delivers n messages, the last of them on Monday and each the given time after the one before.
func (x *exchange) fill(folder string, n int, apart time.Duration) {
	for i := range n {
		x.deliver(folder, mailstore.Message{
			Received: monday().Add(-time.Duration(n-1-i) * apart),
			Content:  mailstore.Content{Subject: fmt.Sprintf("Note %d", i), Text: "The pump is running."},
		})
	}
}

// outcome holds what a call returned, until a test can be failed with it.
type outcome[T any] struct {
	value T
	err   error
}

func must[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) in(t testing.TB) T {
	t.Helper()
	if o.err != nil {
		t.Fatal(o.err)
	}
	return o.value
}

// search looks in every folder unless q names some. It stops at q.Expect matches, or at the first error.
func search(t testing.TB, b mail.Backend, q mail.Query) ([]mail.Message, error) {
	t.Helper()
	if q.Folders == nil {
		q.Folders = must(b.Folders(t.Context())).in(t)
	}
	var found []mail.Message
	for m, err := range b.Search(t.Context(), q) {
		if err != nil {
			return found, err
		}
		if q.Matches(m) {
			if found = append(found, m); len(found) == q.Expect {
				break
			}
		}
	}
	return found, nil
}
