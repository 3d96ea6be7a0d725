package graph

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// complete checks that messages are count different ones, newest first.
func complete(t *testing.T, messages []mail.Message, count int) {
	t.Helper()
	distinct := slices.Compact(slices.Sorted(slices.Values(refsOf(messages))))
	inOrder := slices.IsSortedFunc(messages, func(a, b mail.Message) int { return b.Date.Compare(a.Date) })
	equal(t, "messages, different ones and order", []any{len(messages), len(distinct), inOrder}, []any{count, count, true})
}

func TestRequestBudgets(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 1000, time.Minute)
	n.fill(mailstore.Junk, 200, time.Second)
	inbox, most := n.only(mail.RoleInbox), n.foldersBut(mail.RoleJunk, mail.RoleTrash)
	for _, c := range []struct {
		q             mail.Query
		count, budget int
	}{
		{mail.Query{Folders: inbox, Detail: mail.DetailPreview, Expect: 25}, 25, 1},
		{mail.Query{Folders: most, Detail: mail.DetailPreview, Expect: 25}, 25, 1},
		{mail.Query{Folders: most}, 1000, 3},
		{mail.Query{Folders: inbox, Detail: mail.DetailHeaders}, 1000, 5},
	} {
		made := n.requests(func() { complete(t, n.take(c.q, c.q.Expect), c.count) })
		if len(made) > c.budget {
			t.Errorf("%d messages at detail %d took %d requests, want at most %d", c.count, c.q.Detail, len(made), c.budget)
		}
	}
}

func TestListingSurvivesChangesMeanwhile(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 60, time.Minute)
	archive := n.only(mail.RoleArchive)[0].ID
	var seen []mail.Message
	for m, err := range n.Search(t.Context(), mail.Query{Folders: n.only(mail.RoleInbox), Expect: 5}) {
		n.ok(err)
		n.ok(n.Move(t.Context(), []mail.Ref{m.Ref}, archive)[0].Err)
		seen = append(seen, m)
	}
	complete(t, seen, 60)
}

func TestTextGoesPastTheCap(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]time.Duration{"over weeks": 30 * time.Minute, "in one second": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := start(t)
			n.fill(mailstore.Inbox, 1200, step, func(i int, m *mailstore.Message) {
				switch {
				case i%12 == 1:
					m.Text = "About walnutwood only."
				case i%100 == 0:
					// The index sorts by this, and so ranks the newest mail last.
					m.Date = m.Date.AddDate(-1, 0, 0)
				}
			})
			complete(t, n.take(mail.Query{Folders: n.only(mail.RoleInbox), Text: []string{"a walnut"}}, 0), 1100)
		})
	}
}

func TestNativeQueryPastTheCapSaysSo(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 1010, 0, func(i int, m *mailstore.Message) {
		if i < 5 {
			m.Received = noon.AddDate(0, 0, -3)
		}
	})
	counts := map[mail.Code]int{}
	for _, err := range n.Search(t.Context(), mail.Query{Folders: n.only(mail.RoleInbox), Native: "from:pat OR from:kim"}) {
		counts[mail.CodeOf(err)]++
	}
	equal(t, "messages and errors", counts, map[mail.Code]int{"": 1005, mail.Incomplete: 1})
}

func TestNativeQueryThatEscapesItsDatesEnds(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 1010, time.Hour)
	var got []mail.Code
	for _, err := range n.Search(t.Context(), mail.Query{Folders: n.only(mail.RoleInbox), Native: "walnut) OR (cherry"}) {
		got = append(got, mail.CodeOf(err))
	}
	equal(t, "outcome", got, []mail.Code{mail.InvalidArgument})
}

func TestRejectedQueryGivesNoSubstitute(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 3, time.Minute)
	for _, q := range []mail.Query{{Native: `subject:("open`}, {Text: []string{"???"}}} {
		q.Folders = n.only(mail.RoleInbox)
		var got []mail.Code
		for _, err := range n.Search(t.Context(), q) {
			got = append(got, mail.CodeOf(err))
		}
		equal(t, fmt.Sprint(q.Native, q.Text), got, []mail.Code{mail.InvalidArgument})
	}
}

func TestTextHitsHaveStableRefs(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 3, time.Minute)
	inbox := n.only(mail.RoleInbox)
	equal(t, "refs", refsOf(n.take(mail.Query{Folders: inbox, Text: []string{"walnut"}}, 0)), refsOf(n.take(mail.Query{Folders: inbox}, 0)))
}

func TestSharedMailboxIsSearchedWithoutTranslation(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.use(sharedAddress)
	n.fill(mailstore.Inbox, 3, time.Minute)
	q := mail.Query{Folders: n.only(mail.RoleInbox), Text: []string{"walnut"}, Detail: mail.DetailFull}
	complete(t, n.take(q, 0), 3)
	q.Detail = mail.DetailEnvelope
	equal(t, "requests once the refusal is known", len(n.requests(func() { n.take(q, 0) })), 2)
	equal(t, "refs", refsOf(n.take(q, 0)), refsOf(n.take(mail.Query{Folders: q.Folders}, 0)))
}

func TestRecipientInALargeMailboxIsNotScannedFor(t *testing.T) {
	t.Parallel()
	n := start(t, mailstore.SearchLags)
	copied := []mailstore.Address{{Address: "kim@northwind.example"}}
	n.fill(mailstore.Inbox, maxRecipientScan+1, time.Hour, func(i int, m *mailstore.Message) {
		if i%1000 == 0 {
			m.Cc = copied
		}
	})
	n.sim.Store.Advance(time.Minute)
	n.fill(mailstore.Inbox, 1, 0, func(_ int, m *mailstore.Message) { m.Received, m.Cc = time.Now(), copied })
	q := mail.Query{Folders: n.only(mail.RoleInbox), To: copied[0].Address}
	equal(t, "requests", len(n.requests(func() { complete(t, n.take(q, 0), 7) })), 3)
}

func TestFilterThatTheServerFindsTooCostlyIsSifted(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 30, time.Minute)
	n.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.Contains(r.URL.Query().Get("$filter"), "contains") {
			return respond(http.StatusBadRequest, `{"error":{"code":"InefficientFilter"}}`)
		}
		return next.RoundTrip(r)
	})
	complete(t, n.take(mail.Query{Folders: n.only(mail.RoleInbox), Subject: []string{"001"}}, 0), 11)
}

func TestFolderMadeElsewhereIsNotHidden(t *testing.T) {
	t.Parallel()
	n := start(t)
	most := n.foldersBut(mail.RoleJunk, mail.RoleTrash)
	_, err := n.box.Add(n.box.MakePath("New").ID, mailstore.Message{})
	n.ok(err)
	n.fill(mailstore.Junk, 1, 0)
	complete(t, n.take(mail.Query{Folders: most}, 0), 1)
}

func TestEveryPairOfFilters(t *testing.T) {
	t.Parallel()
	n := start(t)
	// Each bit of a message's number decides one of its traits.
	n.fill(mailstore.Inbox, 32, time.Hour, func(i int, m *mailstore.Message) {
		m.Read, m.Other = i&1 != 0, i&2 != 0
		if i&4 != 0 {
			m.Flag, m.From = mailstore.Flagged, mailstore.Address{Name: "Kim Park", Address: "kim@northwind.example"}
		}
		if i&8 != 0 {
			m.Attachments = []mailstore.Attachment{{Name: "terms.pdf", Data: []byte("x")}}
			m.Cc = []mailstore.Address{{Address: "ada@tailspin.example"}}
		}
		if i&16 != 0 {
			m.Categories, m.Text = []string{"Red"}, "Cherry."
			m.SetProperty(mailstore.Named("String", mail.MarkerPropertySet, mail.MarkerKeyProperty), "abc")
		}
	})
	filters := []func(*mail.Query){
		func(q *mail.Query) { q.Unread = new(true) },
		func(q *mail.Query) { q.Focused = new(false) },
		func(q *mail.Query) { q.Flagged = new(false) },
		func(q *mail.Query) { q.From = "kim@northwind.example" },
		func(q *mail.Query) { q.From = "fabrikam.example" },
		func(q *mail.Query) { q.To = "ada@tailspin.example" },
		func(q *mail.Query) { q.HasAttachments = new(true) },
		func(q *mail.Query) { q.Attachment = "erm" },
		func(q *mail.Query) { q.Category = "red" },
		func(q *mail.Query) { q.MarkerKey = "abc" },
		func(q *mail.Query) { q.MessageID = "<inbox30@fabrikam.example>" },
		func(q *mail.Query) { q.Subject = []string{"ote 002"} },
		func(q *mail.Query) { q.Since = noon.Add(-20 * time.Hour) },
		func(q *mail.Query) { q.Before = noon.Add(-9 * time.Hour) },
		func(q *mail.Query) { q.Text = []string{"cherry"} },
		func(q *mail.Query) { q.Native = "body:cherry" },
	}
	most := n.foldersBut(mail.RoleJunk, mail.RoleTrash)
	all := n.take(mail.Query{Folders: most, Detail: mail.DetailFull}, 0)
	for i, first := range filters {
		for j, second := range filters[:i+1] {
			q := mail.Query{Folders: most}
			first(&q)
			second(&q)
			want := slices.DeleteFunc(slices.Clone(all), func(m mail.Message) bool {
				return !q.Matches(m) || (q.Text != nil || q.Native != "") && len(m.Categories) == 0
			})
			if i == j && (len(want) == 0 || len(want) == len(all)) {
				t.Fatalf("filter %d tells no messages apart", i)
			}
			equal(t, fmt.Sprint("filters ", i, j), refsOf(n.take(q, 0)), refsOf(want))
		}
	}
	for _, r := range n.sim.Store.Requests() {
		if r.Status != http.StatusOK {
			t.Errorf("%s gave %d", r.URL, r.Status)
		}
	}
}

func TestThreadCrossesConversations(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 3, time.Minute, func(i int, m *mailstore.Message) {
		if i == 0 {
			m.Conversation, m.InReplyTo = "another", "<inbox1@fabrikam.example>"
		}
	})
	inbox := n.only(mail.RoleInbox)
	all := n.take(mail.Query{Folders: inbox, Detail: mail.DetailHeaders}, 0)
	thread, err := n.Thread(t.Context(), all[0], inbox, mail.DetailEnvelope)
	n.ok(err)
	equal(t, "thread", refsOf(thread), refsOf(all[:2]))
}

func TestColleagueIsFoundBehindALegacyDN(t *testing.T) {
	t.Parallel()
	n := start(t, graphfront.SenderIsLegacyDN)
	n.fill(mailstore.Inbox, 4, time.Minute, func(i int, m *mailstore.Message) {
		if i%2 == 0 {
			m.From.Address = "kim@contoso.example"
		}
	})
	for _, from := range []string{"kim@contoso.example", "contoso.example"} {
		complete(t, n.take(mail.Query{Folders: n.only(mail.RoleInbox), From: from}, 0), 2)
	}
}

func TestRefusedExclusionsLeaveTheRestOfTheFilter(t *testing.T) {
	t.Parallel()
	n := start(t, graphfront.FewerFilters)
	n.fill(mailstore.Inbox, 600, time.Minute)
	n.fill(mailstore.Junk, 600, time.Minute)
	q := mail.Query{Folders: n.foldersBut(mail.RoleJunk), Subject: []string{"0599"}}
	equal(t, "requests", len(n.requests(func() { complete(t, n.take(q, 0), 1) })), 2)
}

func TestFirstHitsOfACommonWordNeedFewMessages(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.fill(mailstore.Inbox, 1200, time.Hour)
	q := mail.Query{Folders: n.only(mail.RoleInbox), Text: []string{"walnut"}, Expect: 25}
	equal(t, "requests", len(n.requests(func() { complete(t, n.take(q, 25), 25) })), 3)
	for _, r := range n.sim.Store.Requests() {
		if strings.Contains(r.URL, "search=") && !strings.Contains(r.URL, "top=250") {
			t.Errorf("%s asks for another number than 250", r.URL)
		}
	}
}

func TestAParentIsFoundWithOneRequest(t *testing.T) {
	t.Parallel()
	n := start(t)
	const id = "<parent@fabrikam.example>"
	for _, role := range []mailstore.Role{mailstore.Sent, mailstore.Junk} {
		n.fill(role, 1, time.Minute, func(_ int, m *mailstore.Message) { m.MessageID = id })
	}
	sent := n.only(mail.RoleSent)
	q := mail.Query{Folders: append(n.only(mail.RoleInbox), sent...), MessageID: id, ParentOf: &mail.Message{}, Detail: mail.DetailFull}
	var folders []mail.FolderID
	made := n.requests(func() {
		for _, m := range n.take(q, 0) {
			folders = append(folders, m.Folder)
		}
	})
	equal(t, "requests and the matches' folders", []any{len(made), folders}, []any{1, []mail.FolderID{sent[0].ID}})
}
