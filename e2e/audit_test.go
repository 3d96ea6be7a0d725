package e2e

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestTheAuditHasTheIntentBeforeAndTheOutcomeAfter(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		sent := w.serve().call("send_message", args{"to": outsider, "body": "Hello"}).want("to", "["+outsider+"]", "cc", nil, "bcc", nil)
		m := w.wantLeft(1)[0]
		lines := w.wantAudit("send_message allow", "send_message allow", "send_message allow sent")
		for _, line := range lines {
			if line.V != 1 || line.Time == "" || line.User == "" || line.Device == "" {
				t.Errorf("the line is %+v", line)
			}
			wantList(t, []string{line.Client, line.Mailbox, line.Action}, "stdioclient", w.address, sent.str("action"))
			wantList(t, line.Recipients, outsider)
		}
		if !slices.Equal(m.Recipients, []string{outsider}) || lines[2].MessageID != m.GetHeader("Message-ID") {
			t.Errorf("%s went to %v, and the audit ends with %+v", m.GetHeader("Message-ID"), m.Recipients, lines[2])
		}
		wantParts(t, w.mustRun("audit", "--recipient", outsider), sent.str("action"), "sent")

		// The server takes this mail and never answers, and no Sent copy tells of it before the process dies.
		w.check(os.Remove(w.auditPath()))
		w.Store.SetSentDelay(24 * time.Hour)
		w.fault(mailstore.OnSend, mailstore.Hang)
		doomed := w.serve()
		var calling sync.WaitGroup
		calling.Go(func() { _, _ = doomed.Call(t.Context(), "send_message", args{"bcc": outsider, "subject": "Second"}) })
		w.eventually("the mail to leave", func() bool { return len(w.Store.Outbound()) == 2 })
		w.check(doomed.Kill())
		calling.Wait()
		intent := w.wantAudit("send_message allow", "send_message allow")[1]
		if intent.Reason != "submit" || !slices.Equal(intent.Recipients, []string{outsider}) {
			t.Errorf("the intent is %+v", intent)
		}
	})
}

func TestTheAuditHasDenialsAndFailures(t *testing.T) {
	policy := "deny_recipients = [\"evil.test\"]\ndeny_labels = [\"Secret\"]\nsends_per_hour = 0"
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		w.deliver(incoming{Subject: "Open"})
		w.deliver(incoming{Subject: "Closed", Headers: []string{secretLabel}})
		ids := w.serve().call("search_messages", nil).each("messages", "id")
		a := w.under(policy).serve()
		a.refuse("policy_denied", "send_message", args{"bcc": "eve@evil.test", "body": "Hello"})
		a.refuse("rate_limited", "send_message", args{"to": outsider, "body": "Hello"})
		a.call("read_messages", args{"ids": ids}).want("failed.0.code", "policy_denied")
		lines := w.wantAudit("send_message deny policy_denied", "send_message deny rate_limited", "read_messages deny policy_denied")
		wantParts(t, fmt.Sprint(lines[0]), w.address, "[eve@evil.test]", "deny_recipients", "policy.toml")
		wantParts(t, w.mustRun("audit", "--decision", "deny", "--json"), "sends_per_hour", "deny_labels")
	})
}

func TestReadsAreAuditedOnlyWhenPolicySaysSo(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		message := w.deliver(incoming{})
		w.serve().call("read_messages", args{"ids": message})
		w.wantAudit()

		a := w.under("audit_reads = true").serve()
		a.call("read_messages", args{"ids": a.find(args{"text": "price"})})
		if line := w.wantAudit("search_messages allow read", "read_messages allow read")[1]; line.Mailbox != w.address {
			t.Errorf("the line is %+v", line)
		}
		w.breakAudit()
		a.refuse("internal", "read_messages", args{"ids": message}).has("error.message", "audit").lacks("Price")
	})
}
