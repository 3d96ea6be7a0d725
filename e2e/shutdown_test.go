package e2e

import (
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestClosingStdinLetsASubmissionEnd(t *testing.T) {
	withAndWithoutSwitches(t, func(t *testing.T, w *world) {
		a := w.serve()
		w.meanwhile(mailstore.OnSend, "", func() {
			_ = a.Stdin.Close()
			time.Sleep(200 * time.Millisecond) // Time for a server that would not wait to go.
		})
		_, _ = a.Call(t.Context(), "send_message", order("idempotency_key", "k")) // A host that has gone hears nothing.
		w.check(a.Close())
		if lines := w.auditLines(); lines[len(lines)-1].Outcome != "sent" {
			t.Errorf("the outcome was not recorded: %+v", lines)
		}
		w.serve().call("send_message", order("idempotency_key", "k")).want("status", "sent", "replayed", true)
		w.wantTidySoon(1)
	})
}

// The mail server takes the mail and does not answer, so the send is in flight until its Sent copy is seen.
func TestASignalLetsTheSendInFlightFinish(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		signal := os.Signal(syscall.SIGTERM)
		if w.account == "onprem" {
			signal = os.Interrupt
		}
		overHTTP, overStdio := w.serveHTTP(), w.serve()
		w.fault(mailstore.OnSend, mailstore.Hang)
		w.fault(mailstore.OnSend, mailstore.Hang)
		var viaHTTP, viaStdio answer
		var sending sync.WaitGroup
		sending.Go(func() {
			viaHTTP, _ = overHTTP.call(args{"name": "send_message", "arguments": args{"to": outsider, "subject": "HTTP"}})
		})
		sending.Go(func() { viaStdio = overStdio.try("send_message", args{"to": outsider, "subject": "Stdio"}) })
		w.eventually("the mails to leave", func() bool { return len(w.Store.Outbound()) == 2 })
		w.check(overHTTP.cmd.Process.Signal(signal))
		w.check(overStdio.Cmd.Process.Signal(signal))
		sending.Wait()

		viaHTTP.want("result.structuredContent.status", "sent")
		viaStdio.want("status", "sent")
		w.check(overHTTP.exit())
		w.check(overStdio.Close())
		w.wantTidy(2)
	})
}

func TestASignalEndsAServerThatWaitsForApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "imap", emptyMailbox).under(`approve = "always"`)
	s := w.serveHTTP()
	var person approver
	person.will(func() args {
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		_ = s.exit()
		return yes
	})
	a := w.host(w.node("relay.js", "sdk", s.url), person.options())
	a.refuse("approval_required", "send_message", args{"to": outsider, "body": "Hello"}).has("error.message", "not answered yet")
	w.check(s.exit())
	w.wantLeft(0)
	w.wantFiled(0, 1)
}
