package imapfront

import (
	"slices"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-sasl"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// session is one IMAP connection.
type session struct {
	front   *Front
	conn    *imapserver.Conn
	wire    *wire
	mailbox *mailstore.Mailbox

	// open is the selected folder, and shown its messages as the client has been told of them.
	open     *folder
	readOnly bool
	shown    []*mailstore.Message
	// changed closes when shown may be out of date.
	changed <-chan struct{}
	section cachedSection
}

var (
	_ imapserver.SessionSASL        = (*session)(nil)
	_ imapserver.SessionIMAP4rev2   = (*session)(nil)
	_ imapserver.SessionAppendLimit = (*session)(nil)
)

func no(code imap.ResponseCode, text string) error {
	return &imap.Error{Type: imap.StatusResponseTypeNo, Code: code, Text: text}
}

func (s *session) on(name string) bool { return s.front.Store.On(name) }

// begin takes the command's fault. It gives an error if the work is not to be done.
func (s *session) begin(kind string) error {
	fault := s.front.Store.TakeFault(s.mailbox.Name, kind)
	s.wire.locked(func() { s.wire.fault = fault })
	switch {
	case fault.Accepts():
		return nil
	case fault.Do == mailstore.Throttle:
		return no(imap.ResponseCodeLimit, "Too many requests; try again shortly")
	}
	return no(imap.ResponseCodeUnavailable, "Temporary system problem")
}

func (s *session) Close() error { return nil }

func (s *session) admit(mailbox *mailstore.Mailbox) error {
	if mailbox == nil {
		return imapserver.ErrAuthFailed
	}
	s.mailbox = mailbox
	s.wire.locked(func() { s.wire.account = mailbox.Name })
	return nil
}

func (s *session) Login(username, password string) error {
	return s.admit(s.front.withPassword(username, password))
}

func (s *session) AuthenticateMechanisms() []string { return mechanisms }

func (s *session) Authenticate(mechanism string) (sasl.Server, error) {
	server, err := s.front.authenticator("IMAP", mechanism, s.admit)
	if err != nil {
		return nil, no("", "Unsupported mechanism")
	}
	return server, nil
}

func (s *session) AppendLimit() uint32 {
	if s.mailbox == nil {
		return 0
	}
	return uint32(encodedLimit(s.mailbox))
}

func (s *session) Select(name string, options *imap.SelectOptions) (*imap.SelectData, error) {
	if err := s.begin(mailstore.OnRead); err != nil {
		return nil, err
	}
	var identified bool
	s.wire.locked(func() { identified = s.wire.identified })
	if s.on(NeedsID) && !identified {
		return nil, no("", "SELECT Unsafe Login. Please contact support for help")
	}
	s.changed = s.mailbox.Changed()
	f, err := s.find(name, imap.ResponseCodeNonExistent)
	if err != nil {
		return nil, err
	}
	s.open, s.readOnly, s.shown = &f, options.ReadOnly, s.messages(f)
	flags := []imap.Flag{imap.FlagSeen, imap.FlagAnswered, imap.FlagFlagged, imap.FlagDeleted, imap.FlagDraft, imap.FlagForwarded}
	return &imap.SelectData{
		Flags: flags, PermanentFlags: append(slices.Clone(flags), imap.FlagWildcard),
		NumMessages: uint32(len(s.shown)), UIDValidity: f.UIDValidity, UIDNext: s.nextUID(f, s.shown),
	}, nil
}

func (s *session) Unselect() error {
	s.open, s.shown, s.section = nil, nil, cachedSection{}
	return nil
}

func (s *session) Poll(w *imapserver.UpdateWriter, allowExpunge bool) error {
	if s.open == nil || !allowExpunge {
		return nil
	}
	select {
	case <-s.changed:
		s.changed = s.mailbox.Changed()
	default:
		return nil
	}
	// Dovecot, too, ends a session whose folder has gone or been renumbered.
	if f, err := s.find(s.open.Path, ""); err != nil || f.UIDValidity != s.open.UIDValidity {
		return s.conn.Bye("The selected mailbox has changed")
	}
	now := s.messages(*s.open)
	left := len(s.shown)
	for i, m := range slices.Backward(s.shown) {
		if _, there := indexOf(now, m.UID); !there {
			if err := w.WriteExpunge(uint32(i + 1)); err != nil {
				return err
			}
			left--
		}
	}
	s.shown = now
	if len(now) > left {
		return w.WriteNumMessages(uint32(len(now)))
	}
	return nil
}

func (s *session) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	for s.open != nil {
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-s.changed:
		case <-stop:
			return nil
		}
	}
	<-stop
	return nil
}
