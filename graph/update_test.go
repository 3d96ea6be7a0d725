package graph

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestMarkingReadSendsNoReceipt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		switches []string
		want     mail.Code
	}{
		{nil, ""},
		{[]string{graphfront.ReceiptRequestFixed}, ""},
		{[]string{graphfront.MailAdvancedEnforced}, ""},
		{[]string{graphfront.MailAdvancedEnforced, graphfront.ReceiptRequestFixed}, mail.PermissionDenied},
	} {
		n := start(t, c.switches...)
		n.fill(mailstore.Inbox, 1, 0, func(_ int, m *mailstore.Message) { m.ReadReceiptRequested = true })
		m := n.newest()
		err := n.Update(t.Context(), []mail.Change{{Ref: m.Ref, Read: new(true), ReceiptAsked: m.ReceiptAsked}})[0]
		equal(t, "code, read and mail that left with "+strings.Join(c.switches, ", "),
			[]any{mail.CodeOf(err), !n.newest().Unread, len(n.sim.Store.Outbound())}, []any{c.want, c.want == "", 0})
	}
}
