package imap

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
)

func TestSearchInChinese(t *testing.T) {
	deliver := func(w *world) {
		w.deliver(inbox, hour(1), letter("=?utf-8?b?5Lya6K6u?="))
		w.deliver(inbox, hour(2), []byte("Subject: Agenda\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<p>明天的会议</p>\r\n"))
		w.deliver(inbox, hour(3), letter("Lunch"))
	}
	search := func(t *testing.T, w *world) {
		deliver(w)
		equal(t, "text", subjects(w.find(mail.Query{Text: []string{"会议"}})), []string{"Agenda", "会议"})
		equal(t, "subject", subjects(w.find(mail.Query{Subject: []string{"会议"}})), []string{"会议"})
		equal(t, "absent", subjects(w.find(mail.Query{Text: []string{"午餐"}})), nil)
		if !slices.ContainsFunc(w.commands(), func(c string) bool { return strings.Contains(c, "CHARSET UTF-8") }) {
			t.Error("UTF-8 was never declared")
		}
	}
	t.Run("refused", func(t *testing.T) { search(t, simulated(t, imapfront.RefusesCharset)) })
	everywhere(t, search)
}

func TestLocalScanSaysWhereItStopped(t *testing.T) {
	t.Parallel()
	w := simulated(t, imapfront.RefusesCharset)
	w.fill(slices.Repeat([]time.Time{hour(5)}, localScan))
	w.deliver(inbox, hour(0), letter("=?utf-8?b?5Lya6K6u?="))
	found, errs := w.attempt(mail.Query{Text: []string{"会议"}})
	if len(found) != 0 || len(errs) != 1 {
		t.Fatalf("got %q and %v", subjects(found), errs)
	}
	fails(t, errs[0], mail.Incomplete, "会议", "newest 500")
	equal(t, "further back", subjects(w.find(mail.Query{Text: []string{"会议"}, Before: hour(5)})), []string{"会议"})
}

func TestUserTextStaysOutOfCommands(t *testing.T) {
	t.Parallel()
	w := simulated(t)
	w.add("Plan")
	const attack = "x\r\nT99 DELETE Archive"
	for _, q := range []mail.Query{
		{Text: []string{attack}}, {Subject: []string{attack}}, {Native: "SUBJECT " + attack}, {Native: "SUBJECT {3}"},
		{Native: "SUBJECT {3+}abc"}, {Text: []string{strings.Repeat("x", 5000)}}, {Native: strings.Repeat("(", 100_000)},
		{Native: `X-GM-RAW "a"`}, {Native: `SUBJECT "open`}, {Native: "OR SEEN"}, {Native: "(SEEN"}, {Native: "SEEN)"},
		{Native: "SINCE soon"}, {Native: "LARGER -1"}, {Native: `KEYWORD "a b"`}, {Native: "UID 1:x"},
	} {
		found, errs := w.attempt(q)
		if len(found) != 0 || len(errs) != 1 {
			t.Fatalf("%.40q gave %d messages and %v", q.Native, len(found), errs)
		}
		fails(t, errs[0], mail.InvalidArgument)
	}
	_, err := w.ChangeFolder(t.Context(), mail.FolderChange{Name: attack})
	fails(t, err, mail.InvalidArgument, "line break")
	equal(t, "quotes and braces are text", subjects(w.find(mail.Query{Text: []string{`" ALL {5}`}})), nil)
	for _, command := range w.commands() {
		if strings.Contains(command, "DELETE") {
			t.Errorf("the server was sent %q", command)
		}
	}
}

func TestAFailedFolderIsAWarning(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.add("Plan")
		found, errs := w.attempt(mail.Query{Folders: append(w.all(), mail.Folder{ID: "Gone", Path: "Gone"})})
		equal(t, "subjects", subjects(found), []string{"Plan"})
		if len(errs) != 1 {
			t.Fatal(errs)
		}
		fails(t, errs[0], mail.Incomplete, "Gone")
	})
}
