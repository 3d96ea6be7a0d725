package imap

import (
	"cmp"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
)

// scope is where one search looks. Where folders are labels, as on Gmail, a message shows in several.
// It then counts as being in the first of them, so All Mail holds only what is in no other folder.
type scope struct {
	// folders is in order of their claim to a message.
	folders []mail.Folder
	// outside holds those that were not asked for, and are searched only to tell their mail in All Mail.
	outside map[mail.FolderID]bool
	// met holds the folder that each message was first met in. It is nil where folders are not labels.
	met map[likeness]mail.FolderID
}

type likeness struct {
	messageID, subject string
	from               mail.Address
	date               int64
}

func (t *tree) scope(asked []mail.Folder) *scope {
	s := &scope{folders: slices.Clone(asked), outside: map[mail.FolderID]bool{}}
	if len(t.virtual) > 0 {
		s.met = map[likeness]mail.FolderID{}
	}
	if slices.ContainsFunc(asked, func(f mail.Folder) bool { return t.virtual[f.ID] == allMail }) {
		for _, f := range t.folders {
			if t.virtual[f.ID] == 0 && !slices.ContainsFunc(asked, func(a mail.Folder) bool { return a.ID == f.ID }) {
				s.folders, s.outside[f.ID] = append(s.folders, f), true
			}
		}
	}
	rank := func(f mail.Folder) claim {
		switch {
		case s.outside[f.ID]:
			return unasked
		case t.virtual[f.ID] != 0:
			return t.virtual[f.ID]
		case f.Role == "":
			return label
		}
		return 0
	}
	s.folders = slices.DeleteFunc(s.folders, func(f mail.Folder) bool { return f.NoSelect })
	slices.SortStableFunc(s.folders, func(a, b mail.Folder) int { return cmp.Compare(rank(a), rank(b)) })
	return s
}

// claim is a folder's claim to a message that is in others too, strongest first. One with a role has 0.
type claim int

const (
	label claim = iota + 1
	unasked
	allMail
	// selection is a view such as Starred or Important.
	selection
)

// admits reports whether m is to be shown. It must be given a message's copies in the order of folders.
func (s *scope) admits(m mail.Message) bool {
	if s.met == nil {
		return true
	}
	id := likeness{m.MessageID, m.Subject, m.From, m.Date.Unix()}
	s.met[id] = cmp.Or(s.met[id], m.Folder)
	return s.met[id] == m.Folder && !s.outside[m.Folder]
}
