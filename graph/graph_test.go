package graph

import (
	"errors"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/graphfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestNewRefusesBadOptions(t *testing.T) {
	for _, options := range []Options{
		{URL: "http://graph.test", Mailbox: "sam@contoso.example", Tokens: fixedToken("")},
		{URL: "graph.test", Mailbox: "sam@contoso.example", Tokens: fixedToken("")},
		{URL: "https://graph.test", Tokens: fixedToken("")},
	} {
		_, err := New(options)
		equal(t, options.URL, mail.CodeOf(err), mail.InvalidArgument)
	}
}

func TestIdentity(t *testing.T) {
	t.Parallel()
	n := start(t, graphfront.ProfileLacksMail)
	own, err := n.Identity(t.Context())
	n.ok(err)
	equal(t, "own", own, mail.Identity{Address: mail.Address{Name: n.box.DisplayName, Email: n.box.Address}, Aliases: n.box.Aliases})
	n.use(sharedAddress)
	shared, err := n.Identity(t.Context())
	n.ok(err)
	equal(t, "shared", shared, mail.Identity{Address: mail.Address{Email: sharedAddress}})
}

func TestMailboxElsewhere(t *testing.T) {
	t.Parallel()
	n := start(t)
	n.tokens = fixedToken(n.sim.Entra.Issue("onprem", entra.Graph, "User.Read", "Mail.Read"))
	if _, err := n.Folders(t.Context()); !errors.Is(err, mail.ErrMailboxElsewhere) {
		t.Errorf("Folders gave %v", err)
	}
}

func TestSharedMailboxDoesItsOwnWork(t *testing.T) {
	t.Parallel()
	n := start(t)
	personal := n.box
	n.use(sharedAddress)
	n.fill(mailstore.Inbox, 2, time.Minute, func(_ int, m *mailstore.Message) {
		m.Attachments = []mailstore.Attachment{{Name: "terms.pdf", Data: []byte("terms")}}
	})
	found := n.take(mail.Query{Folders: n.only(mail.RoleInbox), Text: []string{"walnut"}, Detail: mail.DetailFull}, 0)
	d := offer()
	d.From.Email, d.Parent, d.Relation, d.Carried = sharedAddress, &found[0], mail.Reply, found[0].Attachments
	n.ok(n.Submit(t.Context(), n.draft(d)))
	equal(t, "moves", codes(n.Move(t.Context(), refsOf(found), n.only(mail.RoleArchive)[0].ID)), map[mail.Code]int{"": 2})

	left := mailstore.Parse(n.sim.Store.Outbound()[0].Raw)
	equal(t, "sender and file", []string{left.From.Address, string(left.Attachments[0].Data)}, []string{sharedAddress, "terms"})
	equal(t, "in its Sent, in its Archive, and in the person's mailbox",
		[]int{len(n.box.Messages(n.box.WithRole(mailstore.Sent))), n.archived(), len(personal.AllMessages())}, []int{1, 2, 0})
}
