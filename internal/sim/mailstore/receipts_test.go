package mailstore

import (
	"slices"
	"testing"
)

func TestReadReceiptLeavesOnceUnlessSuppressed(t *testing.T) {
	b := newMailbox(t)
	asking := Message{Content: Parse([]byte("From: pat@fabrikam.example\r\nDisposition-Notification-To: pat@fabrikam.example\r\n\r\nHello"))}
	for want, suppress := range []bool{true, false} {
		m := add(t, b, Inbox, asking)
		b.SettleReceipt(m.Number, suppress)
		b.SettleReceipt(m.Number, false)
		if got := len(b.store.Outbound()); got != want {
			t.Errorf("with suppress %v, %d receipts left", suppress, got)
		}
	}
}

func TestListsShowThatAReceiptIsSettled(t *testing.T) {
	b := newMailbox(t)
	m := add(t, b, Inbox, Message{Content: Content{From: Address{Address: "pat@fabrikam.example"}, ReadReceiptRequested: true}})
	b.SettleReceipt(m.Number, true)
	for _, listed := range slices.Concat(b.Messages(m.Folder), b.MessagesByUID(m.Folder), b.AllMessages()) {
		if flags, _ := listed.Property(MessageFlags); flags != "0" {
			t.Errorf("the flags are %s", flags)
		}
	}
}
