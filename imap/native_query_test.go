package imap

import (
	"strings"
	"testing"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestNativeQuery(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.deliver(inbox, hour(0), letter("Plan A", "X-Ticket: 77"), goimap.FlagSeen, "Work")
		w.deliver(inbox, hour(48), letter(`Plan "B"`), goimap.FlagFlagged)
		w.deliver(inbox, hour(96), letter("Lunch"))
		for query, want := range map[string][]string{
			`or subject lunch HEADER X-Ticket 77`:    {"Lunch", "Plan A"},
			`SUBJECT "plan \"b\""`:                   {`Plan "B"`},
			`UNSEEN NOT (FLAGGED FROM pat)`:          {"Lunch"},
			`SINCE 3-mar-2026 BEFORE "2026-03-05"`:   {`Plan "B"`},
			`ON 2-Mar-2026 KEYWORD Work LARGER 10`:   {"Plan A"},
			`UID 2:* UNKEYWORD Work BODY "about lu"`: {"Lunch"},
			`TEXT nowhere`:                           nil,
		} {
			equal(t, query, subjects(w.find(mail.Query{Native: query})), want)
		}
	})
}

func FuzzNativeQuery(f *testing.F) {
	f.Add(`OR (FROM "a \"b\"" UID 1:*,7) NOT SENTON 1-Feb-2026 KEYWORD x LARGER 5`)
	f.Add(`((SUBJECT {3}`)
	f.Fuzz(func(t *testing.T, query string) {
		if _, err := parseNative(query); err != nil {
			fails(t, err, mail.InvalidArgument)
		} else if strings.ContainsAny(query, "\r\n\x00") {
			t.Errorf("%q was accepted", query)
		}
	})
}
