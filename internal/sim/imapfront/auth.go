package imapfront

import (
	"bytes"
	"errors"
	"strings"

	"github.com/emersion/go-sasl"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

var mechanisms = []string{sasl.Plain, "XOAUTH2"}

func (f *Front) withPassword(username, password string) *mailstore.Mailbox {
	for _, mailbox := range f.Store.Mailboxes() {
		if mailbox.Protocol == mailstore.IMAP && strings.EqualFold(mailbox.Username, username) && mailbox.Password == password {
			return mailbox
		}
	}
	return nil
}

// authenticator runs a mechanism. admit is told the mailbox, or nil for a refusal, and gives the protocol's verdict.
func (f *Front) authenticator(protocol, mechanism string, admit func(*mailstore.Mailbox) error) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain:
		return sasl.NewPlainServer(func(_, username, password string) error { return admit(f.withPassword(username, password)) }), nil
	case "XOAUTH2":
		return &xoauth2{front: f, protocol: protocol, admit: admit}, nil
	}
	return nil, errors.New("unknown mechanism")
}

// xoauth2 refuses a token as Google does: with a challenge first.
type xoauth2 struct {
	front    *Front
	protocol string
	admit    func(*mailstore.Mailbox) error
	refused  bool
}

func (x *xoauth2) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case x.refused:
		return nil, true, x.admit(nil)
	case response == nil:
		return nil, false, nil
	}
	user, rest, _ := bytes.Cut(bytes.TrimPrefix(response, []byte("user=")), []byte("\x01auth=Bearer "))
	if token, whole := bytes.CutSuffix(rest, []byte("\x01\x01")); whole && x.front.Bearer != nil {
		if mailbox := x.front.Bearer(string(token), x.protocol); mailbox != nil && mailbox.Owns(string(user)) {
			return nil, true, x.admit(mailbox)
		}
	}
	x.refused = true
	return []byte(`{"status":"401","schemes":"bearer"}`), false, nil
}
