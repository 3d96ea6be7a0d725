package mailstore

import (
	"testing"
	"time"
)

func TestSentCopySwitches(t *testing.T) {
	marker := Named("String", "00020329-0000-0000-C000-000000000046", "Marker")
	type outcome struct{ Drafts, SentAtOnce, SameID, SameMessageID, Marked bool }
	for name, want := range map[string]outcome{
		"none":                {false, true, true, true, true},
		SentCopyLate:          {true, false, true, true, true},
		SentCopyInLimbo:       {false, false, true, true, true},
		SentCopyNewID:         {false, true, false, true, true},
		SendRewritesMessageID: {false, true, true, false, true},
		SentCopyDropsMarker:   {false, true, true, true, false},
	} {
		b := newMailbox(t, name)
		m := Message{Draft: true, Content: Content{To: []Address{{Address: "pat@fabrikam.example"}}, MessageID: "<mine@contoso.example>"}}
		m.SetProperty(marker, "1")
		draft := add(t, b, Drafts, m)
		if err := b.SendDraft(draft.Number, SendOptions{}); err != nil || len(b.store.Outbound()) != 1 {
			t.Fatalf("%s: nothing left: %v", name, err)
		}
		got := outcome{Drafts: len(b.Messages(draft.Folder)) == 1, SentAtOnce: len(b.Messages(b.WithRole(Sent))) == 1}
		b.store.Advance(time.Minute)
		all := b.AllMessages()
		got.SameID, got.SameMessageID = all[0].Number == draft.Number, all[0].MessageID == m.MessageID
		got.Marked = all[0].Properties[marker] == "1"
		if got != want || len(all) != 1 || all[0].Folder != b.WithRole(Sent) {
			t.Errorf("%s: got %+v and %d messages, want %+v", name, got, len(all), want)
		}
	}
}
