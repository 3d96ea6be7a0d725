package imap

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestWhenHeaderSearchFindsNothing(t *testing.T) {
	t.Parallel()
	w := simulated(t, imapfront.HeaderSearchFails)
	root := w.add("Plan", "Other")[0]
	w.deliver(w.folder(mail.RoleSent), hour(3), letter("Budget", "In-Reply-To: "+idOf("Plan"), "X-Send-Key: ab.cd"))
	w.deliver(w.folder(mail.RoleArchive), hour(4), letter("Figures", "In-Reply-To: "+idOf("Budget")))
	equal(t, "by marker", w.only(mail.Query{MarkerKey: "ab"}).Subject, "Budget")
	thread := subjects(must(w.Thread(t.Context(), w.full(root), w.all(), mail.DetailEnvelope))(t))
	equal(t, "thread", slices.Sorted(slices.Values(thread)), []string{"Budget", "Figures", "Plan"})

	w.fill(slices.Repeat([]time.Time{hour(500)}, recentScan))
	equal(t, "old mail, by its date", w.only(mail.Query{MessageID: idOf("Plan"), Since: hour(0), Before: hour(1)}).Ref, root)
}

func TestThreadFollowsParentsOnlyByTheirIDs(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.add("Plan")
		w.deliver(w.folder(mail.RoleSent), hour(3), letter("Budget", "In-Reply-To: "+idOf("Plan")))
		w.deliver(w.folder(mail.RoleArchive), hour(4), letter("Figures", "In-Reply-To: "+idOf("Budget")))
		w.deliver(inbox, hour(5), letter("Re: Figures"))
		last := w.only(mail.Query{MessageID: idOf("Figures"), Detail: mail.DetailHeaders})
		thread := subjects(must(w.Thread(t.Context(), last, w.all(), mail.DetailFull))(t))
		equal(t, "thread", slices.Sorted(slices.Values(thread)), []string{"Budget", "Figures", "Plan"})
	})
}

func TestThreadFindsAnOldReplyUnderACommonSubject(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	archive := w.box.WithRole(mailstore.Archive)
	root := w.add("Report")[0]
	w.deliver(w.folder(mail.RoleArchive), hour(1), letter("Re: Report", "In-Reply-To: "+idOf("Report")))
	for i := range recentScan {
		must(w.box.Add(archive, mailstore.Message{Content: mailstore.Parse(letter(fmt.Sprint("Report ", i)))}))(t)
	}
	thread := must(w.Thread(t.Context(), w.full(root), w.all(), mail.DetailEnvelope))(t)
	equal(t, "thread", subjects(thread), []string{"Report", "Re: Report"})
}
