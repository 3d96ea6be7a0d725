package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestSetMyOutOfOfficeForNextWeek(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		a := w.serve()
		// The clocks go forward in that week.
		away := args{
			"enabled": true, "since": "2081-03-24", "before": "2081-03-31", "message": "Back on **Monday** & <b>glad</b>.",
			"external_message": "I am away.",
		}
		a.call("set_auto_reply", away).want("status", "done", "before", "2081-03-31T00:00:00+02:00", "warnings", nil)
		got := w.own().Settings().AutoReply
		if got.Status != "scheduled" || got.Audience != "all" || !got.Start.Equal(w.berlin("2081-03-24 00:00")) ||
			!got.End.Equal(w.berlin("2081-03-31 00:00")) {
			t.Errorf("the setting is %+v", got)
		}
		wantParts(t, got.Internal, "<strong>Monday</strong> &amp;")
		wantParts(t, got.External, "I am away.")
		a.call("set_auto_reply", away).want("replayed", true)
		a.call("read_settings", nil).want("auto_reply.enabled", true, "auto_reply.since", "2081-03-24T00:00:00+01:00",
			"auto_reply.external_message", "I am away.")

		a.call("set_auto_reply", args{"enabled": false}).want("enabled", false)
		if off := w.own().Settings().AutoReply; off.Status != "disabled" || off.Internal != got.Internal || off.External != got.External {
			t.Errorf("switching off left %+v", off)
		}
		a.call("set_auto_reply", args{"enabled": true, "message": "Ill today"}).has("warnings", "get no reply")
		if on := w.own().Settings().AutoReply; on.Status != "alwaysEnabled" || on.Audience != "none" {
			t.Errorf("with no period and no external message, the setting is %+v", on)
		}
		a.call("set_auto_reply", args{"enabled": true, "message": "Ill", "before": "2081-03-31"})
		if on := w.own().Settings().AutoReply; on.Status != "scheduled" || on.Start.After(time.Now()) {
			t.Errorf("with only an end, the setting is %+v", on)
		}
	})
}

func TestAutoRepliesAreRefusedLikeSends(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		a := w.serve()
		for says, arguments := range map[string]args{
			"enabled":        {"message": "Away"},
			"need message":   {"enabled": true},
			"no period":      {"enabled": false, "before": "2081-03-31"},
			"needs before":   {"enabled": true, "message": "Away", "since": "2081-03-24"},
			"not after":      {"enabled": true, "message": "Away", "since": "2081-03-24", "before": "2081-03-24"},
			"before is 2020": {"enabled": true, "message": "Away", "before": "2020-03-24"},
			"since is 2020":  {"enabled": true, "message": "Away", "since": "2020-03-24", "before": "2081-03-24"},
			"does not exist": {"enabled": true, "message": "Away", "before": "2081-03-30 02:30"},
			"leaked":         {"enabled": true, "message": "Away", "external_message": "Away</body_text>"},
		} {
			a.refuse("invalid_argument", "set_auto_reply", arguments).has("error.message", says)
		}
		inside, outside := args{"enabled": true, "message": "Away"}, args{"enabled": true, "message": "Away", "external_message": "Away"}
		domain := w.domain()
		for _, c := range []struct{ policy, inside, outside string }{
			{`approve = "always"`, "approval_required", "approval_required"},
			{`allow_recipients = ["kim@` + domain + `"]`, "policy_denied", "policy_denied"},
			{`deny_recipients = ["board@` + domain + `"]`, "policy_denied", "policy_denied"},
			{`approve = "external"`, "", "approval_required"},
			{`allow_recipients = ["` + domain + `"]`, "", "policy_denied"},
			{`deny_recipients = ["fabrikam.example"]`, "", "policy_denied"},
			{`sends_per_hour = 1`, "rate_limited", "rate_limited"},
		} {
			bound := w.under(c.policy).serve()
			bound.refuse(c.outside, "set_auto_reply", outside)
			if c.inside != "" {
				bound.refuse(c.inside, "set_auto_reply", inside)
			}
			if got := w.own().Settings().AutoReply; got.Status != "disabled" {
				t.Fatalf("under %s the setting became %+v", c.policy, got)
			}
			if c.inside == "" {
				bound.call("set_auto_reply", inside)
			} else {
				a.call("set_auto_reply", inside)
			}
			// Switching off makes no mail leave.
			bound.call("set_auto_reply", args{"enabled": false}).want("replayed", nil)
		}
	})
}

func TestReadSettingsPointsOutRulesThatForward(t *testing.T) {
	onEveryExchange(t, func(_ *testing.T, w *world) {
		folder, err := w.own().CreateFolder(w.own().WithRole(mailstore.Inbox), "HR")
		w.check(err)
		w.own().UpdateSettings(func(s *mailstore.Settings) {
			s.Rules = []mailstore.Rule{
				{Name: "Grievance", Enabled: true, SenderContains: []string{"lawyer"}, MoveTo: folder.ID},
				{Name: "Deputy", Enabled: true, ForwardTo: []mailstore.Address{{Address: w.colleague("kim")}}},
				{
					Name: ".\u202e", Enabled: true, SubjectContains: []string{"invoice"},
					RedirectTo: []mailstore.Address{{Address: "drop@elsewhere.example"}},
				},
			}
		})
		a := w.serve()
		a.call("read_settings", nil).want(
			"auto_reply.enabled", false, "working_hours.start", "08:00", "working_hours.end", "17:00", "working_hours.days.4", "friday",
			"categories.0", "Red category",
			"rules.0.moves_to", "Inbox/HR", "rules.1.forwards_outside", nil, "rules.2.name", ".", "rules.2.forwards_outside", true,
		).has("rules.1.forwards_to", "kim@").has("rules.2.conditions", "invoice").has("warnings", "2 rules, of which 1 to outside")
		w.under(`deny_folders = ["HR"]`).serve().call("read_settings", nil).lacks("HR", "Grievance", "lawyer")

		w.own().UpdateSettings(func(s *mailstore.Settings) {
			long := mailstore.Rule{Name: strings.Repeat("long ", 50), SenderContains: []string{"a"}, MoveTo: folder.ID}
			s.Rules = append(slices.Repeat([]mailstore.Rule{long}, 200), s.Rules...)
		})
		a.call("read_settings", nil).has("", "drop@elsewhere.example").has("warnings", "of the 203 rules")
		w.wantLeft(0)
	})
}
