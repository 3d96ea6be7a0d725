package imapfront

import (
	"errors"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// folder is a folder of the store or, with Labels, a view of the mail in others.
type folder struct {
	mailstore.Folder
	attr imap.MailboxAttr
	// shows is nil for a folder of the store. A view's ID is the archive, where mail that is put in it goes.
	shows func(*mailstore.Message) bool
}

func (s *session) folders() (list []folder) {
	roleAttrs := map[mailstore.Role]imap.MailboxAttr{
		mailstore.Sent: imap.MailboxAttrSent, mailstore.Drafts: imap.MailboxAttrDrafts, mailstore.Trash: imap.MailboxAttrTrash,
		mailstore.Junk: imap.MailboxAttrJunk, mailstore.Archive: imap.MailboxAttrArchive,
	}
	for _, f := range s.mailbox.Folders() {
		if f.Role == mailstore.Inbox {
			f.Path = "INBOX"
		}
		if !f.Hidden {
			list = append(list, folder{Folder: f, attr: roleAttrs[f.Role]})
		}
	}
	if !s.on(Labels) {
		return list
	}
	archive, trash, junk := s.mailbox.WithRole(mailstore.Archive), s.mailbox.WithRole(mailstore.Trash), s.mailbox.WithRole(mailstore.Junk)
	kept := func(m *mailstore.Message) bool { return m.Folder != trash && m.Folder != junk }
	starred := func(m *mailstore.Message) bool { return kept(m) && m.Flag == mailstore.Flagged }
	return append(list,
		folder{mailstore.Folder{ID: archive, Path: "[Gmail]/All Mail", UIDValidity: 1}, imap.MailboxAttrAll, kept},
		folder{mailstore.Folder{ID: archive, Path: "[Gmail]/Starred", UIDValidity: 1}, imap.MailboxAttrFlagged, starred})
}

func (s *session) find(name string, missing imap.ResponseCode) (folder, error) {
	for _, f := range s.folders() {
		if f.Path == name {
			return f, nil
		}
	}
	return folder{}, no(missing, "Mailbox doesn't exist")
}

// messages lists a folder in order of UID.
func (s *session) messages(f folder) []*mailstore.Message {
	if f.shows == nil {
		return s.mailbox.MessagesByUID(f.ID)
	}
	return s.front.labels.number(s.mailbox, f)
}

func (s *session) nextUID(f folder, messages []*mailstore.Message) imap.UID {
	if len(messages) == 0 {
		return imap.UID(max(f.UIDNext, 1))
	}
	return imap.UID(max(f.UIDNext, messages[len(messages)-1].UID+1))
}

func (s *session) Namespace() (*imap.NamespaceData, error) {
	return &imap.NamespaceData{Personal: []imap.NamespaceDescriptor{{Delim: '/'}}}, nil
}

func (s *session) List(w *imapserver.ListWriter, reference string, patterns []string, options *imap.ListOptions) error {
	if err := s.begin(mailstore.OnRead); err != nil {
		return err
	}
	if len(patterns) == 0 {
		return w.WriteList(&imap.ListData{Attrs: []imap.MailboxAttr{imap.MailboxAttrNoSelect}, Delim: '/'})
	}
	for _, f := range s.folders() {
		listed := slices.ContainsFunc(patterns, func(pattern string) bool { return imapserver.MatchList(f.Path, '/', reference, pattern) })
		if !listed || options.SelectSpecialUse && f.attr == "" {
			continue
		}
		data := &imap.ListData{Mailbox: f.Path, Delim: '/'}
		if f.attr != "" {
			data.Attrs = []imap.MailboxAttr{f.attr}
		}
		if options.ReturnStatus != nil {
			data.Status = s.status(f)
		}
		if err := w.WriteList(data); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Status(name string, _ *imap.StatusOptions) (*imap.StatusData, error) {
	if err := s.begin(mailstore.OnRead); err != nil {
		return nil, err
	}
	f, err := s.find(name, imap.ResponseCodeNonExistent)
	if err != nil {
		return nil, err
	}
	return s.status(f), nil
}

func (s *session) status(f folder) *imap.StatusData {
	messages := s.messages(f)
	var unseen, deleted uint32
	var size int64
	for _, m := range messages {
		size += int64(m.Size())
		if !m.Read {
			unseen++
		}
		if m.Deleted {
			deleted++
		}
	}
	return &imap.StatusData{
		Mailbox: f.Path, NumMessages: new(uint32(len(messages))), NumUnseen: &unseen, NumDeleted: &deleted, NumRecent: new(uint32),
		Size: &size, DeletedStorage: new(int64), UIDNext: s.nextUID(f, messages), UIDValidity: f.UIDValidity,
	}
}

// split gives a path's last name and its parent, which it creates if need be (RFC 9051 section 6.3.4).
func (s *session) split(path string) (mailstore.FolderID, string) {
	parent := s.mailbox.WithRole(mailstore.Root)
	names := strings.Split(strings.Trim(path, "/"), "/")
	for _, name := range names[:len(names)-1] {
		above, _ := s.mailbox.CreateFolder(parent, name) // It gives the folder also if that exists.
		parent = above.ID
	}
	return parent, names[len(names)-1]
}

func refuse(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, mailstore.ErrExists):
		return no(imap.ResponseCodeAlreadyExists, "Mailbox already exists")
	case errors.Is(err, mailstore.ErrNotFound):
		return no(imap.ResponseCodeNonExistent, "No such mailbox or message")
	}
	return no(imap.ResponseCodeCannot, err.Error())
}

func (s *session) Create(name string, _ *imap.CreateOptions) error {
	if err := s.begin(mailstore.OnUpdate); err != nil {
		return err
	}
	_, err := s.mailbox.CreateFolder(s.split(name))
	return refuse(err)
}

func (s *session) Rename(name, newName string, _ *imap.RenameOptions) error {
	if err := s.begin(mailstore.OnMove); err != nil {
		return err
	}
	f, err := s.find(name, imap.ResponseCodeNonExistent)
	if err != nil {
		return err
	}
	parent, last := s.split(newName)
	if _, err = s.mailbox.MoveFolder(f.ID, parent, last); err == nil && s.open != nil && s.open.shows == nil {
		s.open.Folder, _ = s.mailbox.Folder(s.open.ID) // Its path may be another now.
	}
	return refuse(err)
}

func (s *session) Delete(name string) error {
	if err := s.begin(mailstore.OnMove); err != nil {
		return err
	}
	f, err := s.find(name, imap.ResponseCodeNonExistent)
	if err != nil {
		return err
	}
	if f.Children > 0 {
		return no(imap.ResponseCodeHasChildren, "Mailbox has children")
	}
	return refuse(s.mailbox.DeleteFolder(f.ID))
}

// Every folder is subscribed to.
func (s *session) Subscribe(string) error   { return nil }
func (s *session) Unsubscribe(string) error { return nil }
