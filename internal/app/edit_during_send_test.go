package app_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/app/apptest"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// Hosts make calls side by side. This runs in process because only there can a call's time be made short.
func TestAnEditDuringASendDoesNotChangeWhatLeaves(t *testing.T) {
	for name, send := range map[string]struct{ account, at string }{
		"graph": {"cloud", ""}, "ews": {"onprem", ""}, "imap": {"imap", ""},
		"graph scheduled": {"cloud", "in 2 hours"}, "ews scheduled": {"onprem", "in 2 hours"},
	} {
		t.Run(name, func(t *testing.T) {
			c := apptest.New(t, sim.Options{})
			c.Login()
			service := c.Start().NewService()
			defer service.Close()
			checked := []string{"pat@fabrikam.example"}
			draft, err := service.SaveDraft(t.Context(), mailbox.DraftArgs{Account: send.account, To: checked, Subject: new("Terms")})
			apptest.Check(t, err)

			edit := mailbox.DraftArgs{Draft: draft.ID, Bcc: []string{"kim@fabrikam.example"}}
			during := make(chan error, 1)
			hold := mailstore.Fault{On: mailstore.OnSend}
			if send.at != "" {
				// The draft gets its marker, and then its time. Until it has that, it reads as any other.
				hold = mailstore.Fault{On: mailstore.OnUpdate, Skip: 1}
			}
			hold.Meanwhile = func() {
				ctx, stop := context.WithTimeout(t.Context(), time.Second)
				defer stop()
				_, err := service.SaveDraft(ctx, edit)
				during <- err
			}
			apptest.Check(t, c.Store.AddFault(hold))
			_, err = service.SendMessage(t.Context(), mailbox.SendArgs{DraftArgs: mailbox.DraftArgs{Draft: draft.ID}, SendAt: send.at})
			apptest.Check(t, err)
			if err := <-during; mail.CodeOf(err) != mail.InProgress {
				t.Errorf("during the send, the edit gave %v, want in_progress", err)
			}
			if _, err := service.SaveDraft(t.Context(), edit); err == nil {
				t.Error("the edit was made after the send")
			}

			c.Store.Advance(3 * time.Hour)
			var reached []string
			for _, left := range c.Store.Outbound() {
				reached = append(reached, left.Recipients...)
			}
			if !slices.Equal(reached, checked) {
				t.Errorf("mail left for %s, want %s", reached, checked)
			}
		})
	}
}
