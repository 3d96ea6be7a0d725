package imap

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestServersOddReplies(t *testing.T) {
	t.Parallel()
	fetch := regexp.MustCompile(`^(\* \d+ FETCH \()(UID \d+) (.*BODY.*\r\n)$`)
	var uid string
	for name, rewrite := range map[string]func(string) string{
		"NIL in ID":  func(line string) string { return strings.Replace(line, `"m365mail sandbox"`, "NIL", 1) },
		"no UIDNEXT": func(line string) string { return strings.Replace(line, "[UIDNEXT", "[X-NEXT", 1) },
		"no COPYUID": func(line string) string { return strings.Replace(line, "[COPYUID", "[X-COPY", 1) },
		"UID after the literal": func(line string) string {
			if match := fetch.FindStringSubmatch(line); match != nil {
				uid, line = " "+match[2], match[1]+match[3]
			} else if line == ")\r\n" {
				uid, line = "", uid+line
			}
			return line
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := simulated(t)
			refs := w.add("One", "Two")
			w.tamper(rewrite)
			moved := w.Move(t.Context(), refs, w.folder(mail.RoleArchive))[1]
			check(t, moved.Err)
			equal(t, "body", strings.TrimSpace(w.full(moved.Value).Body.Text), "About Two.")
		})
	}
}

func TestASilentCapOnSearchesIsPassed(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	w.fill(slices.Repeat([]time.Time{epoch}, 1100))
	w.tamper(func(line string) string { return strings.Replace(line, "ALL 1:1100", "ALL 101:1100", 1) })
	equal(t, "matches", len(w.find(mail.Query{Unread: new(true)})), 1100)
}

func TestNewsOfFlagsHidesNoMessage(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	draft := w.draft()
	w.send(draft)
	w.add("One", "Two", "Three")
	// go-imap takes the first reply about a message for the answer.
	bySequence := regexp.MustCompile(`^\* \d+ FETCH `)
	var told atomic.Bool
	w.tamper(func(line string) string {
		if start := bySequence.FindString(line); start != "" && !told.Swap(true) {
			return start + "(FLAGS ())\r\n" + line
		}
		return line
	})
	equal(t, "listed", subjects(w.find(mail.Query{Folders: w.in(mail.RoleInbox)})), []string{"Three", "Two", "One"})
	told.Store(false)
	equal(t, "read in Sent", len(must(w.readSent(t.Context(), w.folder(mail.RoleSent), location{}))(t).copies), 1)
}
