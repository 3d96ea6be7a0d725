package mailbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
)

// DraftArgs are the arguments of save_draft, which send_message has too.
type DraftArgs struct {
	Account           string   `json:"account"`
	Draft             string   `json:"draft"`
	Reply             string   `json:"reply"`
	ReplyAll          bool     `json:"reply_all"`
	Forward           string   `json:"forward"`
	To                []string `json:"to"`
	Cc                []string `json:"cc"`
	Bcc               []string `json:"bcc"`
	From              string   `json:"from"`
	Subject           *string  `json:"subject"`
	Body              *string  `json:"body"`
	BodyFormat        string   `json:"body_format"`
	Importance        string   `json:"importance"`
	Attachments       []string `json:"attachments"`
	RemoveAttachments []string `json:"remove_attachments"`
}

// letter is the arguments of a draft or a send, checked as far as they can be without reading mail or files.
type letter struct {
	args DraftArgs
	// box is the mailbox that the mail is from.
	box *box
	// draft and parent are short ids, and empty where there is none.
	draft, parent string
	// draftFrom is a shared mailbox that was named for a draft in the person's own, which must then be from it.
	draftFrom *box
	request   compose.Request
}

func (s *Service) newLetter(ctx context.Context, args DraftArgs) (*letter, error) {
	l := &letter{args: args}
	args.Draft, args.Reply, args.Forward = strings.TrimSpace(args.Draft), strings.TrimSpace(args.Reply), strings.TrimSpace(args.Forward)
	if err := checkCombination(args); err != nil {
		return nil, err
	}
	if err := l.readFields(args.Draft != ""); err != nil {
		return nil, err
	}

	var home *box
	if id := cmp.Or(args.Draft, args.Reply, args.Forward); id != "" {
		t, err := s.resolve(ctx, id, args.Account)
		if err != nil {
			return nil, err
		}
		switch home = t.box; {
		case args.Draft != "":
			l.draft = t.ID
		case args.Forward != "":
			l.parent, l.request.Relation = t.ID, mail.Forward
		case args.ReplyAll:
			l.parent, l.request.Relation = t.ID, mail.ReplyAll
		default:
			l.parent, l.request.Relation = t.ID, mail.Reply
		}
	}
	return l, s.chooseSender(l, home)
}

func checkCombination(args DraftArgs) error {
	switch {
	case args.Draft != "" && args.Reply+args.Forward != "" || args.Reply != "" && args.Forward != "":
		return mail.Errorf(mail.InvalidArgument, "draft, reply and forward exclude each other").
			WithHint("Give one. A draft of a reply stays a reply, so its id alone is enough.")
	case args.ReplyAll && args.Reply == "":
		return mail.Errorf(mail.InvalidArgument, "reply_all needs reply").WithHint("Give the message's id as reply.")
	case len(args.RemoveAttachments) > 0 && args.Draft+args.Forward == "":
		return mail.Errorf(mail.InvalidArgument, "remove_attachments needs draft or forward").WithHint("Give the draft's id as draft, or leave it out.")
	}
	return nil
}

// readFields takes an empty list or subject as "clear it" in an edit, and elsewhere as left out.
func (l *letter) readFields(editing bool) error {
	args, r := l.args, &l.request
	for _, list := range []struct {
		name   string
		values []string
		into   **[]mail.Address
	}{{"to", args.To, &r.To}, {"cc", args.Cc, &r.Cc}, {"bcc", args.Bcc, &r.Bcc}} {
		addresses, err := compose.Addresses(list.name, list.values)
		if err != nil {
			return err
		}
		if len(addresses) > 0 || editing && list.values != nil {
			*list.into = &addresses
		}
	}
	if args.Subject != nil && (editing || *args.Subject != "") {
		r.Subject = args.Subject
	}
	r.Body, r.Format = args.Body, args.BodyFormat
	if args.Importance != "" {
		r.Importance = new(mail.Importance(strings.TrimPrefix(args.Importance, "normal")))
	}
	var err error
	r.From, err = oneAddress(args.From)
	return err
}

// oneAddress gives nil for a from that is left out.
func oneAddress(from string) (*mail.Address, error) {
	if strings.TrimSpace(from) == "" {
		return nil, nil
	}
	addresses, err := compose.Addresses("from", []string{from})
	if err != nil {
		return nil, err
	}
	if len(addresses) != 1 {
		return nil, mail.Errorf(mail.InvalidArgument, "from takes one address").WithHint("Give one of the account's addresses, or a shared mailbox.")
	}
	return &addresses[0], nil
}

func (b *box) configuredFrom() (*mail.Address, error) { return oneAddress(b.account.From) }

// chooseSender finds the sending mailbox: the one that from names, else account, else home, where the draft or parent is.
func (s *Service) chooseSender(l *letter, home *box) (err error) {
	if l.box, err = s.box(l.args.Account); err != nil {
		return err
	}
	// An account's name covers its shared mailboxes, so it does not pull a reply out of one.
	if home != nil && (l.args.Account == "" || l.box == home.owner) {
		l.box = home
	}
	if l.request.From == nil && l.draft == "" && !l.box.shared() {
		if l.request.From, err = l.box.configuredFrom(); err != nil {
			return err
		}
	}
	if from := l.request.From; from != nil {
		l.box = cmp.Or(s.boxAt(from.Email), l.box.owner)
	}
	switch {
	case l.draft == "" || l.box == home:
	case l.box.owner == home:
		// A shared mailbox's draft with a large file is kept in the person's own.
		l.draftFrom, l.box, l.request.From = l.box, home, nil
	default:
		return draftElsewhere(home, l.box)
	}
	return nil
}

func draftElsewhere(home, wanted *box) error {
	return mail.Errorf(mail.InvalidArgument, "the draft is in %s, and cannot be moved to %s", home.address, wanted.address).
		WithHint("Leave from and account out, or write a new draft.")
}

// sender completes the request with who is writing, and refuses a from that is not theirs.
func (l *letter) sender(ctx context.Context) error {
	self, err := l.box.self(ctx)
	if err != nil {
		return err
	}
	r := &l.request
	if r.From != nil {
		own := append([]string{self.Email}, self.Aliases...)
		i := slices.IndexFunc(own, r.From.Is)
		if i < 0 {
			return mail.Errorf(mail.InvalidArgument, "from: %s is neither an address of %s nor a configured shared mailbox", r.From.Email, l.box.name()).
				WithHint("Leave from out, or use one from list_accounts. The person can add aliases and shared_mailboxes in the config.")
		}
		r.From = &mail.Address{Name: cmp.Or(r.From.Name, self.Name), Email: own[i]}
	}
	r.Self, r.Zone = self, l.box.service.config.Zone
	r.Signature, r.SignatureIsHTML = l.box.account.Signature, l.box.account.SignatureIsHTML
	return nil
}
