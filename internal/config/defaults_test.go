package config

import (
	"strings"
	"testing"
)

func TestProviderPresets(t *testing.T) {
	for _, c := range []struct{ keys, want string }{
		{"address = 'Sam@GMail.com'",
			"imap imaps://imap.gmail.com:993 smtps://smtp.gmail.com:465 password Sam@GMail.com Sam@GMail.com never"},
		{"address = 'sam@gmail.com'\nsave_sent = 'always'",
			"imap imaps://imap.gmail.com:993 smtps://smtp.gmail.com:465 password sam@gmail.com sam@gmail.com always"},
		{"address = 'sam@me.com'",
			"imap imaps://imap.mail.me.com:993 smtp://smtp.mail.me.com:587 password sam sam@me.com auto"},
		{"address = 'sam@yahoo.co.uk'",
			"imap imaps://imap.mail.yahoo.com:993 smtps://smtp.mail.yahoo.com:465 password sam@yahoo.co.uk sam@yahoo.co.uk auto"},
		{"address = 'sam@126.com'",
			"imap imaps://imap.126.com:993 smtps://smtp.126.com:465 password sam@126.com sam@126.com never"},
		{"address = 'sam@hotmail.de'",
			"auto password sam@hotmail.de sam@hotmail.de auto consumers"},
		{"address = 'sam@outlook.com'\nbackend = 'imap'",
			"imap imaps://outlook.office365.com:993 smtp://smtp-mail.outlook.com:587 oauth sam@outlook.com sam@outlook.com never consumers"},
		{"address = 's@f.example'\nimap_url = 'imaps://imappro.zoho.eu'",
			"imap imaps://imappro.zoho.eu smtps://smtppro.zoho.eu:465 password s@f.example s@f.example auto"},
		{"address = 's@f.example'\nbackend = 'imap'\nimap_auth = 'oauth'",
			"imap imaps://outlook.office365.com:993 smtp://smtp.office365.com:587 oauth s@f.example s@f.example never"},
		{"address = 's@gmail.com'\nsmtp_url = 'smtp://relay.example:587'",
			"imap imaps://imap.gmail.com:993 smtp://relay.example:587 password s@gmail.com s@gmail.com auto"},
	} {
		a := newComputer(t, "[accounts.a]\n"+c.keys).load().Accounts[0]
		got := strings.Fields(strings.Join([]string{a.Backend, a.IMAPURL, a.SMTPURL, a.IMAPAuth, a.Username, a.SMTPUsername, a.SaveSent}, " "))
		if a.Tenant == "consumers" {
			got = append(got, a.Tenant)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.keys, strings.Join(got, " "), c.want)
		}
	}
}
