package ews_test

import (
	"slices"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestAFeedOnALargeFolderMissesNothingWhileItCatchesUp(t *testing.T) {
	t.Parallel()
	x := startExchange(t)
	x.fill("inbox", 5200, time.Second)
	b := x.open(x.sam)
	folder, since := inbox(t, b)[0], monday().Add(time.Hour)
	var state string
	for round, subject := range []string{"Before the first call", "While it catches up", "Once it has"} {
		x.deliver("inbox", mailstore.Message{Received: since, Content: mailstore.Content{Subject: subject}})
		x.store.ClearRequests()
		messages, next, err := b.(mail.ChangeFeed).Changes(t.Context(), folder, state, since, 0)
		if err != nil || len(messages) > 2 || !slices.ContainsFunc(messages, func(m mail.Message) bool { return m.Subject == subject }) {
			t.Fatalf("%s: %d messages, %v", subject, len(messages), err)
		}
		if got := x.operations(); got["SyncFolderItems"] > 10 || round == 2 && got["FindItem"] > 0 {
			t.Errorf("%s: it took %v", subject, got)
		}
		state = next
	}
}
