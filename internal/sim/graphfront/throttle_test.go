package graphfront_test

import (
	"sync"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestFifthConcurrentRequestIsThrottled(t *testing.T) {
	c := start(t, sim.Options{Messages: -1})
	held, release := make(chan struct{}), make(chan struct{})
	equal(t, "adding the fault", c.Store.AddFault(mailstore.Fault{On: mailstore.OnRead, Times: 4, Meanwhile: func() {
		held <- struct{}{}
		<-release
	}}), nil)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { equal(t, "a held request's status", c.do("GET /me/messages", "").status, 200) })
		<-held
	}
	contains(t, c.do("GET /me/messages", "").text("error message"), "MailboxConcurrency")
	close(release)
	group.Wait()
	c.do("GET /me/messages", "").want(200)
}

func TestAllowancesRenew(t *testing.T) {
	c := start(t, sim.Options{Messages: -1, RequestAllowance: 3, UploadAllowance: 10})
	c.draft("/me")
	contains(t, c.do("POST /me/messages", "{}").want(429).text("error message"), "IncomingBytes")
	c.do("GET /me/messages", "").want(200)
	c.do("GET /me/messages", "").want(429, "ApplicationThrottled")
	c.Store.Advance(10 * time.Minute)
	c.draft("/me")
}
