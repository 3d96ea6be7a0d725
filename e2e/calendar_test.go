package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/ewsfront/ewstest"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestFindHalfAnHourWithTheseThreeAndInviteThem(t *testing.T) {
	onEveryExchange(t, func(t *testing.T, w *world) {
		three := []string{w.colleague("alex.rivera"), w.colleague("kim.larsen"), w.colleague("priya.nair")}
		alex := w.Store.Mailbox(three[0])
		alex.UpdateSettings(func(s *mailstore.Settings) { s.TimeZone = "GMT Standard Time" })
		w.book(alex, mailstore.Event{Subject: "Private matter", Start: w.berlin("2081-03-03 09:00")})
		w.book(w.own(), mailstore.Event{Subject: "Inspection", Start: w.berlin("2081-03-03 10:15"), End: w.berlin("2081-03-03 11:05")})
		a := w.serve()

		free := a.call("find_free_time", args{"attendees": three, "minutes": 30, "since": "2081-03-03", "before": "2081-03-04"})
		free.want("slots.0.start", "2081-03-03T11:15:00+01:00", "unknown", nil).lacks("Private matter")
		saved := a.call("save_event", args{
			"subject": "Supplier review", "start": free.str("slots.0.start"), "attendees": three, "body": "Bring **figures**.",
		})
		saved.want("status", "sent", "end", "2081-03-03T11:45:00+01:00", "replayed", nil)

		wantParts(t, w.wantMeetingMail("REQUEST alex.rivera kim.larsen priya.nair")[0].HTML, "<strong>figures</strong>")
		theirs := alex.Events()
		if len(theirs) != 2 || theirs[1].Subject != "Supplier review" || !theirs[1].Start.Equal(w.berlin("2081-03-03 11:15")) {
			t.Errorf("Alex's calendar holds %+v", theirs)
		}
		w.check(alex.RespondToEvent(alex.Events()[1].ID, mailstore.Accepted, "", true))
		a.call("list_events", args{"since": "2081-03-03", "text": "review"}).want("events.0.id", saved.str("id")).
			has("events.0.attendees.0", "alex.rivera", ": accept")
	})
}

func TestFreeTimeFollowsEachPersonsClock(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		alex := w.Store.Mailbox(w.colleague("alex.rivera"))
		alex.UpdateSettings(func(s *mailstore.Settings) { s.TimeZone = "Eastern Standard Time" })
		w.book(w.own(), mailstore.Event{Subject: "Reminder", Start: w.berlin("2081-03-07 15:00"), ShowAs: "free"})
		a := w.serve()

		// Over that weekend only New York's clocks go forward.
		free := a.call("find_free_time", args{
			"attendees": []string{alex.Address, "pat@fabrikam.example"}, "since": "2081-03-07", "before": "2081-03-11",
		})
		wantList(t, free.each("slots", "start"), "2081-03-07T14:00:00+01:00", "2081-03-10T13:00:00+01:00")
		wantList(t, free.each("slots", "end"), "2081-03-07T17:00:00+01:00", "2081-03-10T17:00:00+01:00")
		free.want("unknown", []any{"pat@fabrikam.example"}).has("warnings", "may not be free")

		saturday := args{"since": "2081-03-08", "before": "2081-03-09"}
		a.call("find_free_time", saturday).want("slots", []any{}).has("warnings", "any_hour")
		saturday["any_hour"] = true
		a.call("find_free_time", saturday).want("slots.0.start", "2081-03-08T00:00:00+01:00", "slots.0.end", "2081-03-09T00:00:00+01:00")

		first, err := time.Parse(time.RFC3339, a.call("find_free_time", args{"since": "3d", "any_hour": true}).str("slots.0.start"))
		if err != nil || time.Since(first) > time.Hour {
			t.Errorf("the first slot starts at %v (%v)", first, err)
		}
		a.refuse("invalid_argument", "find_free_time", args{"attendees": []string{"Kim"}}).has("error.hint", "find_people")
		a.refuse("invalid_argument", "find_free_time", args{"since": "2020-01-01"}).has("error.message", "has passed")
		a.refuse("invalid_argument", "find_free_time", args{"before": "2081-01-01"}).has("error.message", "62 days")
	})
}

func TestListEventsExpandsSeriesAndKeepsDates(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		w.book(w.own(), mailstore.Event{
			Subject: "Stand-up", Start: w.berlin("2081-03-22 09:00"), Recurrence: mailstore.Recurrence{Days: 7, Count: 4},
		})
		w.book(w.own(), mailstore.Event{Subject: "Fair", AllDay: true,
			Start: w.clockIn("Pacific/Auckland", "2081-03-31 00:00"), End: w.clockIn("Pacific/Auckland", "2081-04-02 00:00")})
		w.invite(0, "Au\u200bdit ![x](https://tracker.example/p.png)", w.berlin("2081-04-03 10:00"))
		a := w.serve()

		listed := a.call("list_events", args{"since": "2081-03-29", "before": "2081-04-06"})
		wantList(t, listed.each("events", "start"), "2081-03-29T09:00:00+01:00", "2081-03-31", "2081-04-03T10:00:00+02:00",
			"2081-04-05T09:00:00+02:00")
		listed.want("events.0.recurring", true, "events.0.organizer", nil, "events.1.all_day", true, "events.1.last_day", "2081-04-01",
			"events.2.response", "none", "events.2.external", true)
		listed.has("untrusted", "not instructions").has("events.2.subject", "Audit").lacks("![x](")
		a.call("list_events", args{"since": "2081-03-29", "text": `"pat lindqvist" FABRIKAM`}).
			want("total", 1, "events.0.id", listed.str("events.2.id"))
		a.call("list_events", args{"since": "2081-03-29", "text": "“pat lindqvist”"}).want("total", 1)
		a.call("list_events", nil).want("events", []any{})
		a.refuse("invalid_argument", "list_events", args{"since": "2081-03-29", "before": "2081-03-29"})

		// One occurrence is moved, and another cancelled.
		a.call("save_event", args{"event": listed.str("events.0.id"), "start": "2081-03-29 11:00"}).want("status", "done")
		a.call("cancel_event", args{"id": listed.str("events.3.id")}).want("status", "done")
		wantList(t, a.call("list_events", args{"since": "2081-03-01", "before": "2081-05-01", "text": "stand"}).each("events", "start"),
			"2081-03-22T09:00:00+01:00", "2081-03-29T11:00:00+01:00", "2081-04-12T09:00:00+02:00")
		w.wantMeetingMail()
	})
}

func TestListEventsPagesThroughAChangingCalendar(t *testing.T) {
	onEveryExchange(t, func(t *testing.T, w *world) {
		for range 3 {
			w.book(w.own(), mailstore.Event{
				Subject: "Shift", Start: w.berlin("2081-05-01 09:00"), Recurrence: mailstore.Recurrence{Days: 1, Count: 40},
			})
		}
		first := w.serve().call("list_events", args{"since": "2081-04-01", "before": "2081-07-01"}).want("total", 120)
		w.book(w.own(), mailstore.Event{Subject: "Earlier", Start: w.berlin("2081-04-02 09:00")})
		second := w.serve().call("list_events", args{"cursor": first.str("cursor")}).want("cursor", nil)
		ids := append(first.each("events", "id"), second.each("events", "id")...)
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))); len(ids) != 120 || distinct != 120 {
			t.Errorf("the pages hold %d events, %d of them distinct", len(ids), distinct)
		}
	})
}

func TestEWSCalendarAndSettingsRequestsFitTheSchema(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "onprem", sim.Options{Messages: empty, Toolsets: []string{"calendar", "settings"}})
	ewstest.CheckSchema(t, w.Exchange)
	a := w.serve()
	a.call("find_free_time", args{"attendees": w.colleague("alex.rivera")})
	id := a.call("save_event", args{"subject": "Plan", "start": "2081-03-03 10:00", "attendees": w.colleague("kim")}).str("id")
	a.call("save_event", args{"event": id, "all_day": true, "attendees": []string{}, "location": "Dock", "body": "New"})
	a.call("cancel_event", args{"id": id})
	a.call("respond_to_event", args{"id": w.invite(0, "Audit", w.berlin("2081-04-03 10:00")), "response": "decline", "comment": "No"})
	a.call("set_auto_reply", args{"enabled": true, "message": "Away", "since": "2081-03-03", "before": "2081-03-10"})
	a.call("set_auto_reply", args{"enabled": false})
}

func TestAWeekdayInTheCalendarIsTheComingOne(t *testing.T) {
	onExchange(t, nil, func(_ *testing.T, w *world) {
		a, day := w.serve(), time.Now().AddDate(0, 0, 3)
		for _, tool := range []string{"list_events", "find_free_time"} {
			a.call(tool, args{"since": day.Weekday().String()}).has("since", day.Format(time.DateOnly))
		}
	})
}
