package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// forgetful keeps Graph's own deduplication from doing the work, once the simulator's clock is moved on.
var forgetful = sim.Switches{"graph-transaction-forgotten"}

func TestRetriedInvitationLeavesOnce(t *testing.T) {
	onExchange(t, forgetful, func(_ *testing.T, w *world) {
		a, restarted := w.serve(), w.serve()
		made := 0
		for _, fault := range []string{"", mailstore.DropAfterAccept, mailstore.ErrorAfterAccept} {
			for _, keyed := range []bool{false, true} {
				made++
				first := w.meeting(args{"start": fmt.Sprintf("2081-03-%02d 10:00", made)})
				if keyed {
					first["idempotency_key"] = first["start"]
				}
				if fault != "" {
					w.fault(mailstore.OnCalendar, fault)
				}
				sent := a.call("save_event", first).want("status", "sent", "replayed", nil)
				w.Store.Advance(2 * time.Minute)

				restarted.call("save_event", first).want("status", "sent", "replayed", true, "id", sent.str("id"), "action", sent.str("action"))
				reworded := w.meeting(args{"start": first["start"], "subject": "Our review", "minutes": 45})
				restarted.refuse("possible_duplicate", "save_event", reworded).has("error.hint", sent.str("id"))
				reworded["idempotency_key"] = "new"
				restarted.refuse("possible_duplicate", "save_event", reworded)
				reworded["idempotency_key"] = first["idempotency_key"]
				if keyed {
					restarted.refuse("key_conflict", "save_event", reworded)
				}
				w.wantEvents(made)
				w.wantMeetingMail("REQUEST kim")
			}
		}
	})
}

func TestRewordedAppointmentIsMadeOnce(t *testing.T) {
	onExchange(t, nil, func(_ *testing.T, w *world) {
		a := w.serve()
		a.call("save_event", args{"subject": "Dentist", "start": "2081-03-03 10:00"})
		a.refuse("possible_duplicate", "save_event", args{"subject": "At the dentist's", "start": "2081-03-03 10:00"})
		a.call("save_event", args{"subject": "Out", "start": "2081-03-03 10:00", "minutes": 180})
		for _, subject := range []string{"At home", "Kim's birthday", "At home"} {
			a.call("save_event", args{"subject": subject, "start": "2081-03-03", "all_day": true})
		}
		w.wantEvents(4)
	})
}

func TestLostAnswersToOtherMeetingMailAreSettled(t *testing.T) {
	onEveryExchange(t, func(_ *testing.T, w *world) {
		a := w.serve()
		for i, fault := range []string{mailstore.DropAfterAccept, mailstore.ErrorAfterAccept} {
			id := a.call("save_event", w.meeting(nil)).want("replayed", nil).str("id")
			w.wantMeetingMail("REQUEST kim")
			invitation := w.invite(0, "Audit", w.berlin("2081-04-03 10:00").AddDate(0, 0, i))
			for _, c := range []struct {
				tool      string
				arguments args
				told      string
			}{
				{
					"save_event", args{"event": id, "start": "2081-03-04 10:00", "body": "A [list](https://wiki.example/a):\n\n- one\n- two"},
					"REQUEST kim",
				},
				{"cancel_event", args{"id": id}, "CANCEL kim"},
				{"respond_to_event", args{"id": invitation, "response": "accept"}, "REPLY pat"},
				{"respond_to_event", args{"id": invitation, "response": "decline"}, "REPLY pat"},
			} {
				w.fault(mailstore.OnCalendar, fault)
				a.call(c.tool, c.arguments).want("status", "sent", "replayed", nil)
				a.call(c.tool, c.arguments).want("status", "sent", "replayed", true)
				w.wantMeetingMail(c.told)
			}
		}
	})
}

func TestAnUnclearInvitationHoldsBackItsRetries(t *testing.T) {
	onExchange(t, nil, func(_ *testing.T, w *world) {
		a := w.serve()
		w.fault(mailstore.OnCalendar, mailstore.DropBeforeAccept)
		first := a.call("save_event", w.meeting(nil)).want("status", "unknown").has("warnings", "may or may not")
		a.call("save_event", w.meeting(nil)).want("status", "unknown", "action", first.str("action"))
		a.refuse("possible_duplicate", "save_event", w.meeting(args{"subject": "Our review"})).want("error.action", first.str("action"))
		a.call("list_actions", nil).want("actions.0.status", "unknown", "actions.1", nil)
		w.wantEvents(0)

		// A refusal is certain, so its retry goes ahead.
		w.check(w.Store.AddFault(mailstore.Fault{On: mailstore.OnCalendar, Do: mailstore.Throttle, RetryAfter: 600}))
		other := w.meeting(args{"start": "2081-03-04 10:00", "idempotency_key": "k"})
		a.refuse("throttled", "save_event", other)
		w.serve().call("save_event", other).want("status", "sent", "replayed", nil)
		w.wantMeetingMail("REQUEST kim")
	})
}

func TestInvitationSurvivesACrashAndALostDatabase(t *testing.T) {
	onExchange(t, forgetful, func(t *testing.T, w *world) {
		a := w.serve()
		w.fault(mailstore.OnCalendar, mailstore.Hang)
		var calling sync.WaitGroup
		calling.Go(func() { _, _ = a.Call(t.Context(), "save_event", w.meeting(nil)) })
		w.eventually("the invitation", func() bool { return len(w.Store.Outbound()) == 1 })
		w.check(a.Kill())
		calling.Wait()
		w.Store.Advance(2 * time.Minute)

		a = w.serve()
		a.refuse("possible_duplicate", "save_event", w.meeting(args{"subject": "Our review"}))
		a.call("save_event", w.meeting(nil)).want("status", "sent", "replayed", true, "subject", "Review")
		w.check(a.Kill())

		w.loseDatabase()
		w.serve().call("save_event", w.meeting(nil)).want("replayed", true, "action", nil)
		w.wantEvents(1)
		w.wantMeetingMail("REQUEST kim")
	})
}

func TestRacingProcessesInviteOnce(t *testing.T) {
	onExchange(t, nil, func(_ *testing.T, w *world) {
		agents := []*agent{w.serve(), w.serve(), w.serve()}
		race := func(arguments func(i int) args) {
			var racing sync.WaitGroup
			for i := range 2 * len(agents) {
				racing.Go(func() { agents[i/2].try("save_event", arguments(i)) })
			}
			racing.Wait()
			w.wantEvents(1)
			w.wantMeetingMail("REQUEST kim")
		}
		race(func(i int) args {
			return w.meeting(args{"subject": fmt.Sprint("Review ", i%2), "idempotency_key": []any{nil, "a", "b"}[i%3]})
		})
		id := agents[0].call("list_events", args{"since": "2081-03-03"}).str("events.0.id")
		race(func(int) args { return args{"event": id, "location": "Dock 3"} })
	})
}

func TestListActionsSettlesMeetingMailAfterACrash(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		crashIn := func(tool string, arguments args, told string) {
			t.Helper()
			a := w.serve()
			w.fault(mailstore.OnCalendar, mailstore.Hang)
			var calling sync.WaitGroup
			calling.Go(func() { _, _ = a.Call(t.Context(), tool, arguments) })
			w.eventually("the mail", func() bool { return len(w.Store.Outbound()) == 1 })
			w.check(a.Kill())
			calling.Wait()

			a = w.serve()
			action := a.call("list_actions", nil).want("actions.0.tool", tool, "actions.0.status", "sent").str("actions.0.action")
			a.call(tool, arguments).want("status", "sent", "replayed", true, "action", action)
			w.wantMeetingMail(told)
		}
		crashIn("save_event", w.meeting(args{"start": "2081-03-03", "all_day": true}), "REQUEST kim")
		id := w.serve().call("list_events", args{"since": "2081-03-03"}).str("events.0.id")
		crashIn("save_event", args{"event": id, "start": "2081-03-04", "time_zone": "Pacific/Auckland", "body": "New *agenda*"}, "REQUEST kim")
		crashIn("cancel_event", args{"id": id}, "CANCEL kim")
		invitation := w.invite(0, "Audit", w.berlin("2081-04-03 10:00"))
		crashIn("respond_to_event", args{"id": invitation, "response": "accept"}, "REPLY pat")
		crashIn("respond_to_event", args{"id": invitation, "response": "decline"}, "REPLY pat")
	})
}

func TestListActionsLeavesAnUpdateWithNoEffectUnknown(t *testing.T) {
	onExchange(t, nil, func(_ *testing.T, w *world) {
		a := w.serve()
		id := a.call("save_event", w.meeting(nil)).str("id")
		w.fault(mailstore.OnCalendar, mailstore.DropBeforeAccept)
		a.call("save_event", args{"event": id, "location": "Dock 3"}).want("status", "unknown")
		a.call("list_actions", nil).want("actions.0.status", "unknown", "warnings", nil)
	})
}
