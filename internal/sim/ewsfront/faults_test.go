package ewsfront_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestSendFaults(t *testing.T) {
	for do, want := range map[string]struct{ status, left int }{
		mailstore.DropBeforeAccept: {0, 0}, mailstore.DropAfterAccept: {0, 1}, mailstore.Throttle: {500, 0},
		mailstore.ErrorBeforeAccept: {500, 0}, mailstore.ErrorAfterAccept: {500, 1},
	} {
		t.Run(do, func(t *testing.T) {
			s := start(t)
			if err := s.store.AddFault(mailstore.Fault{On: mailstore.OnSend, Do: do}); err != nil {
				t.Fatal(err)
			}
			if a := s.post(send(s.ok(create("SaveOnly", message(toPat))).ids())); a.status != want.status {
				t.Errorf("status %d, want %d", a.status, want.status)
			}
			s.wantOutbound(want.left)
		})
	}
}

func TestServerBusyComesBothWays(t *testing.T) {
	s := start(t)
	if err := s.store.AddFault(mailstore.Fault{On: mailstore.OnRead, Do: mailstore.Throttle, Times: 2, RetryAfter: 3}); err != nil {
		t.Fatal(err)
	}
	request := find(folder("inbox")+folder("drafts"), "", "")
	s.contains(s.post(request), "<s:Fault>", `<t:MessageXml><t:Value Name="BackOffMilliseconds">3000<`)
	s.store.SetSwitch(ewsfront.BusyPerItem, true)
	s.contains(s.post(request), `<m:MessageXml><t:Value Name="BackOffMilliseconds">3000<`, "ErrorBatchProcessingStopped")
}

func TestBreakages(t *testing.T) {
	s := start(t)
	for how, status := range map[ewsfront.Breakage]int{
		ewsfront.HTMLError: http.StatusInternalServerError, ewsfront.LoginRedirect: http.StatusFound, ewsfront.CutOff: 0,
	} {
		s.front.Break(how, 1)
		if a := s.post(create("SendAndSaveCopy", message(toPat))); a.status != status || strings.Contains(a.body, "Envelope") {
			t.Errorf("%s gave %d %s", how, a.status, a.body)
		}
	}
	s.wantOutbound(1)
}
