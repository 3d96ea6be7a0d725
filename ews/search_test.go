package ews_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/ewsfront/ewstest"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func inbox(t testing.TB, b mail.Backend) []mail.Folder {
	t.Helper()
	return slices.DeleteFunc(must(b.Folders(t.Context())).in(t), func(f mail.Folder) bool { return f.Role != mail.RoleInbox })
}

func wantNewestFirst(t *testing.T, found []mail.Message, n int) {
	t.Helper()
	subjects := map[string]bool{}
	for _, m := range found {
		subjects[m.Subject] = true
	}
	if len(found) != n || len(subjects) != n || !slices.IsSortedFunc(found, func(a, b mail.Message) int { return b.Date.Compare(a.Date) }) {
		t.Errorf("%d messages with %d subjects, want %d, newest first", len(found), len(subjects), n)
	}
}

func TestAWarmListTakesTwoRequests(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	x.fill("inbox", 60, time.Minute)
	x.fill("Projects/Pump", 60, time.Hour)
	b := x.open(x.sam)
	for _, folders := range [][]mail.Folder{inbox(t, b), must(b.Folders(t.Context())).in(t)} {
		x.store.ClearRequests()
		found := must(search(t, b, mail.Query{Folders: folders, Detail: mail.DetailPreview, Expect: 26})).in(t)
		if got := x.operations(); len(found) != 26 || !maps.Equal(got, map[string]int{"FindItem": 1, "GetItem": 1}) {
			t.Errorf("%d messages from %d folders took %v", len(found), len(folders), got)
		}
	}
}

func TestSearchGoesPastTheCap(t *testing.T) {
	t.Parallel()
	for name, q := range map[string]mail.Query{
		"everything":  {},
		"restriction": {Subject: []string{"note"}},
		"text":        {Text: []string{"pump"}},
		"recipient":   {To: "sam@plant.example"},
		"native":      {Native: "subject:note OR subject:memo"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := startExchange(t, ewsfront.AQSStopsAtCap)
			x.fill("inbox", 520, time.Hour)
			b := x.open(x.sam)
			q.Folders = inbox(t, b)
			x.store.ClearRequests()
			wantNewestFirst(t, must(search(t, b, q)).in(t), 520)
			if got := x.operations(); got["FindItem"] > 4 || got["GetItem"] > 3 {
				t.Errorf("it took %v", got)
			}
		})
	}
}

func TestACapThatCannotBePassedIsReported(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.AQSStopsAtCap)
	x.fill("inbox", 260, 0)
	b := x.open(x.sam)
	_, err := search(t, b, mail.Query{Native: "subject:note"})
	wantError(t, err, mail.Incomplete, "250")
	wantNewestFirst(t, must(search(t, b, mail.Query{Text: []string{"pump"}})).in(t), 260)
}

func TestMailThatLeavesDuringASearchHidesNoOther(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	x.fill("inbox", 40, time.Minute)
	b := x.open(x.sam)
	var found []mail.Message
	for m, err := range b.Search(t.Context(), mail.Query{Folders: inbox(t, b), Expect: 10}) {
		found = append(found, must(m, err).in(t))
		stored := x.sam.Messages(x.sam.WithRole(mailstore.Inbox))
		must(x.sam.Move(stored[len(stored)-1].Number, x.sam.WithRole(mailstore.Trash))).in(t)
	}
	wantNewestFirst(t, found, 40)
}

func TestAQueryThatTheServerRejectsIsAnError(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.AQSOneFolder)
	x.fill("inbox", 1, 0)
	found, err := search(t, x.open(x.sam), mail.Query{Native: `subject:"note`})
	if wantError(t, err, mail.InvalidArgument, "quotation"); len(found) > 0 {
		t.Errorf("it also gave %v", found)
	}
}

func TestTermsStayTextInAQSAndXML(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	ewstest.CheckSchema(t, x.front)
	terms := []string{"OR", "NOT", "-minus", "from:pat", "(open", `5" OR "pump`, "sta*r", "***", "]]><t:And>&amp;", "会议", `C:\temp`}
	x.fill("inbox", 1, 0)
	for _, term := range terms {
		x.deliver("inbox", mailstore.Message{Content: mailstore.Content{Subject: "About", Text: "明天的 " + term + " here"}})
	}
	x.deliver("inbox", mailstore.Message{Content: mailstore.Content{Subject: "About", Text: "明天的会议改期"}})
	b := x.open(x.sam)
	for _, term := range terms {
		found := must(search(t, b, mail.Query{Text: []string{term, "about"}, Detail: mail.DetailFull})).in(t)
		exact := func(m mail.Message) bool { return m.Body.Text == "明天的 "+term+" here" }
		// The word "or" is in two of the texts, and so is 会议.
		if want := map[string]int{"OR": 1, "会议": 1}[term] + 1; len(found) != want || !slices.ContainsFunc(found, exact) {
			t.Errorf("%q found %d messages, want %d with its own among them", term, len(found), want)
		}
	}
}
