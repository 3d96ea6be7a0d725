package policy

import (
	"fmt"
	"testing"
)

func TestAllowRecipients(t *testing.T) {
	p := only(Layer{AllowRecipients: patterns("example.com", "*.corp.example", "kim@partner.example", "bücher.example")})
	for _, address := range []string{"x@example.com", "X@EXAMPLE.COM", "Pat <x@example.com>", "x@a.b.corp.example", "KIM@partner.example",
		"x@xn--bcher-kva.example", "x@BÜCHER.example"} {
		if _, err := p.CheckSend(sam, "", []string{address}); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, address := range []string{
		"x@example.com.evil.test", "x@evilexample.com", "x@sub.example.com", "x@corp.example", "x@evilcorp.example",
		"x@ex\u0430mple.com", "x@bucher.example", "\u212Aim@partner.example", "kim+x@partner.example", `"x@example.com" <x@evil.test>`,
		`"x@evil.test"@example.com`, "x%evil.test@example.com", "evil.test!x@example.com", "x@evil.test, y@example.com",
		"x@evil.test@example.com", "example.com", "/o=Contoso/cn=Recipients/cn=x", "x@[192.0.2.1]", "",
	} {
		_, err := p.CheckSend(sam, "", []string{"ok@example.com", address})
		wantRefusal(t, err, "allow_recipients", "the test's layer", fmt.Sprintf("%q", address))
	}
	wantRefusal(t, only(Layer{AllowRecipients: patterns()}).CheckRecipients(sam, []string{sam}), "allow_recipients")
}

func TestDenyRecipients(t *testing.T) {
	denied := patterns("@rival.example", "ceo@contoso.example", "xn--bcher-kva.example")
	p := only(Layer{AllowRecipients: patterns("*"), DenyRecipients: denied})
	for _, address := range []string{
		"x@RIVAL.example", "x@rival.example.", "x@\uFF52ival.example", "x@rival\u3002example", "x@ri\u00ADval.example",
		"Friend <x@rival.example>", "CEO+news@contoso.example", `"ceo"@contoso.example`, "x@bücher.example",
		"x%rival.example@relay.example", "nobody",
	} {
		wantRefusal(t, p.CheckRecipients(sam, []string{address}), "deny_recipients")
	}
	if err := p.CheckRecipients(sam, []string{"ceo.office@contoso.example", "x@notrival.example"}); err != nil {
		t.Error(err)
	}
}

func TestRecipientCapGivesTheCounts(t *testing.T) {
	var to []string
	for i := range 24 {
		to = append(to, fmt.Sprintf("p%d@%s", i, []string{"contoso.example", "out.example", "out.example"}[i%3]))
	}
	p := only(Layer{MaxRecipients: new(10)})
	wantRefusal(t, p.CheckRecipients(sam, to), "max_recipients", "24 recipients, 16 of them external", "10")
	if err := p.CheckRecipients(sam, append(to[:10:10], "P0@contoso.example")); err != nil {
		t.Errorf("an address counts once: %v", err)
	}
}

func TestApproval(t *testing.T) {
	external := only(Layer{Approve: ApproveExternal})
	group := only(Layer{Approve: ApproveExternal, InternalDomains: patterns("contoso.example", "*.contoso.example")})
	widened := New(Places{}, Layer{Approve: ApproveExternal}, Layer{Approve: ApproveNever, InternalDomains: patterns("*")})
	for i, c := range []struct {
		policy      Policy
		account, to string
		want        bool
	}{
		{Policy{}, sam, "x@out.example", false},
		{only(Layer{Approve: ApproveAlways}), sam, sam, true},
		{external, sam, "pat@CONTOSO.example", false},
		{external, sam, "pat@eu.contoso.example", true},
		{external, sam, "pat@c\u043Entoso.example", true},
		{external, "sam@gmail.com", "pat@gmail.com", true},
		{external, "sam@hotmail.co.uk", "pat@hotmail.co.uk", true},
		{external, "sam@gmail.com", "Sam@gmail.com", false},
		{external, "sam@live.contoso.example", "pat@live.contoso.example", false},
		{group, sam, "pat@eu.contoso.example", false},
		{widened, sam, "x@out.example", true},
	} {
		if got, err := c.policy.CheckSend(c.account, "", []string{c.account, c.to}); got != c.want || err != nil {
			t.Errorf("case %d, to %s: got %v, %v", i, c.to, got, err)
		}
	}
}

func TestAccountsAndOutsiders(t *testing.T) {
	p := only(Layer{AllowAccounts: patterns(sam), Approve: ApproveExternal})
	_, err := p.CheckSend(sam, "ceo@contoso.example", []string{sam})
	wantRefusal(t, err, "allow_accounts", "ceo@")
	_, err = p.CheckOutsiders("sam@home.example")
	wantRefusal(t, err, "allow_accounts")
	if ask, err := p.CheckOutsiders(sam); !ask || err != nil {
		t.Errorf("got %v, %v", ask, err)
	}
	_, err = only(Layer{AllowRecipients: patterns("contoso.example")}).CheckOutsiders(sam)
	wantRefusal(t, err, "allow_recipients")
	_, err = only(Layer{DenyRecipients: patterns("rival.example")}).CheckOutsiders(sam)
	wantRefusal(t, err, "deny_recipients")
}
