package mailstore

import (
	"testing"
	"time"
)

func newMailbox(t *testing.T, switches ...string) *Mailbox {
	s := New(switches...)
	t.Cleanup(s.Close)
	return s.AddMailbox(Account{Name: "cloud", Address: "sam@contoso.example", Protocol: Graph})
}

func add(t *testing.T, b *Mailbox, role Role, m Message) *Message {
	t.Helper()
	stored, err := b.Add(b.WithRole(role), m)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func TestSnapshotsDoNotChange(t *testing.T) {
	b := newMailbox(t)
	m := add(t, b, Inbox, Message{})
	before, changed := b.Messages(m.Folder), b.Changed()
	older := add(t, b, Inbox, Message{Received: m.Received.Add(-time.Hour), Read: true})
	<-changed
	if got := b.Messages(m.Folder); got[0] != older || b.MessagesByUID(m.Folder)[0] != m {
		t.Error("the orders by date and by UID are wrong")
	}
	moved, err := b.Move(m.Number, b.WithRole(Archive))
	inbox, _ := b.FindFolder("inbox")
	if err != nil || moved.Number != m.Number || b.Placed(m.Placement) != nil || inbox.Total != 1 || inbox.Unread != 0 {
		t.Errorf("after the move: %v, inbox %+v", err, inbox)
	}
	if len(before) != 1 || before[0].Folder != inbox.ID {
		t.Error("an earlier snapshot changed")
	}
}
