package read_test

import (
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/testkit/mailboxtest"
	"github.com/m365mail/m365mail/internal/usecase/read"
)

func TestAnswersInAQuoteStayWhenItsParentIsGone(t *testing.T) {
	const block = "Here you go.\n\nFrom: sam@plant.example\nSent: Monday\nTo: Pat\nSubject: Price\n\n"
	const attribution = "Done.\n\nOn Mon, 4 May 2026 at 09:30, Sam <sam@plant.example> wrote:\n"
	mailboxtest.OnEachBackend(t, "", func(t *testing.T, w *mailboxtest.World) {
		for text, answer := range map[string]string{
			block + "By 15 January? No, the 22nd.\nWho pays?":            "the 22nd",
			block + "By 15 January?\nThe 22nd\nWho pays?":                "The 22nd",
			attribution + "> Is it fixed? Until June.\n\nPS: new number": "Until June.\n\nPS: new number",
			block + "By 15 January?\nWho pays?\n\nRegards\nSam":          "",
			block + "See https://a.example/?b=1 for it.":                 "",
		} {
			m := mailboxtest.Mail("RE: Price")
			m.Text, m.InReplyTo = text, "<gone@plant.example>"
			res := mailboxtest.Must(w, read.Messages, read.MessagesArgs{IDs: []string{w.Add("inbox", m)}})
			body, warned := res.Messages[0].Body, strings.Contains(strings.Join(res.Warnings, " "), render.NoteUncompared)
			if !strings.Contains(body, answer) || warned != (answer == "") || warned && body != "Here you go." {
				t.Errorf("%q gave %q, with %q", text, body, res.Warnings)
			}
		}
	})
}

func TestAParentIsFoundInAFolderThatWasJustMade(t *testing.T) {
	mailboxtest.OnEachBackend(t, "", func(t *testing.T, w *mailboxtest.World) {
		reply := mailboxtest.Mail("RE: Price")
		reply.InReplyTo = "<filed@plant.example>"
		reply.Text = "Here you go.\n\nFrom: sam@plant.example\nSent: Monday\nTo: Pat\nSubject: Price\n\nWe need the bolts soon.\nWe have none."
		id := w.Add("inbox", reply)

		parent := mailboxtest.Mail("Price")
		parent.MessageID, parent.Text, parent.Received = reply.InReplyTo, "We need the bolts soon.", w.Sim.Now().Add(-25*time.Hour)
		_, err := w.Mailbox.Deliver(w.Mailbox.MakePath("Orders").ID, parent)
		w.Check(err)
		w.Sim.Advance(time.Minute)
		res := mailboxtest.Must(w, read.Messages, read.MessagesArgs{IDs: []string{id}})
		if body := res.Messages[0].Body; !strings.Contains(body, "We have none.") {
			t.Errorf("got %q, with %q", body, res.Warnings)
		}
	})
}
