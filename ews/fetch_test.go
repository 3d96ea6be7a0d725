package ews_test

import (
	"fmt"
	"testing"
)

func TestIllegalCharactersDoNotSpoilAMessage(t *testing.T) {
	t.Parallel()
	b, _ := play(t, answer(found("a", "<t:Subject>a&#x0;b&#26;c\x01d&#xFFFE;e\xff &amp;#x0; &#xE9;&#x9;</t:Subject>"+
		"<t:DateTimeReceived>never</t:DateTimeReceived>")))
	if m, err := fetchOne(t.Context(), b, "a"); err != nil || m.Subject != "abcde\uFFFD &#x0; é\t" {
		t.Errorf("subject %q, error %v", m.Subject, err)
	}
}

func TestLegacyAddressesAreResolvedOnce(t *testing.T) {
	t.Parallel()
	legacy := func(name string) string {
		return `<t:Mailbox><t:Name>` + name + `</t:Name><t:EmailAddress>/O=PLANT/CN=` + name + `</t:EmailAddress>` +
			`<t:RoutingType>EX</t:RoutingType></t:Mailbox>`
	}
	message := answer(found("a", "<t:ToRecipients>"+legacy("Kim")+legacy("Gone")+"</t:ToRecipients><t:From>"+legacy("Kim")+"</t:From>"))
	kim := success(`<m:ResolutionSet><t:Resolution><t:Mailbox><t:EmailAddress>kim@plant.example</t:EmailAddress>` +
		`</t:Mailbox></t:Resolution></m:ResolutionSet>`)
	b, server := play(t, message, answer(kim), answer(failure("ErrorNameResolutionNoResults", 0)), message)
	for range 2 {
		m, err := fetchOne(t.Context(), b, "a")
		if got := fmt.Sprint(m.From, m.To); err != nil || got != "Kim <kim@plant.example> [Kim <kim@plant.example> Gone]" {
			t.Fatalf("got %s, %v", got, err)
		}
	}
	if n := len(server.seen()); n != 4 {
		t.Errorf("%d requests, want 4", n)
	}
}
