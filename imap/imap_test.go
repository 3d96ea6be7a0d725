package imap

import (
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestBadOptions(t *testing.T) {
	t.Parallel()
	for word, spoil := range map[string]func(*Options){
		"imap_url":  func(o *Options) { o.IMAPURL = "https://mail.example" },
		"no name":   func(o *Options) { o.IMAPURL = "imaps://sam:hunter2@mail.example" },
		"smtp_url":  func(o *Options) { o.SMTPURL = "mail.example:587" },
		"save_sent": func(o *Options) { o.SaveSent = "sometimes" },
		"password":  func(o *Options) { o.Passwords = nil },
	} {
		o := Options{Address: "sam@mail.example", IMAPURL: "imaps://mail.example", SMTPURL: "smtp://mail.example", Passwords: password(secret)}
		spoil(&o)
		_, err := New(o)
		fails(t, err, mail.InvalidArgument, word)
	}
}
