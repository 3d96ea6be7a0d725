package imap

import (
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestChangesWaitForMail(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.add("Old")
		folder := w.in(mail.RoleInbox)[0]
		first, state, err := w.Changes(t.Context(), folder, "", time.Now(), 0)
		check(t, err)
		equal(t, "at the start", subjects(first), nil)

		var arrived []mail.Message
		done := make(chan struct{})
		go func() {
			defer close(done)
			arrived, state, err = w.Changes(t.Context(), folder, state, time.Time{}, time.Minute)
		}()
		// The second look at the folder is the one that finds nothing and begins the wait.
		for looks := len(w.commands()); len(w.commands()) == looks; {
			time.Sleep(time.Millisecond)
		}
		w.deliver(inbox, time.Time{}, letter("New"))
		<-done
		check(t, err)
		equal(t, "after the wait", subjects(arrived), []string{"New"})

		arrived, _, err = w.connect().Changes(t.Context(), folder, state, time.Time{}, 20*time.Millisecond)
		check(t, err)
		equal(t, "in a new process", subjects(arrived), nil)
	})
}
