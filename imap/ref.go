package imap

import (
	"fmt"
	"strconv"
	"strings"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// uidSpace is a folder under one numbering of its messages (RFC 9051 section 2.3.1.1).
type uidSpace struct {
	folder   mail.FolderID
	validity uint32
}

// location is what a mail.Ref says: UIDVALIDITY, UID and folder, joined with colons.
type location struct {
	uidSpace
	uid goimap.UID
}

func (s uidSpace) ref(uid goimap.UID) mail.Ref {
	return mail.Ref(fmt.Sprintf("%d:%d:%s", s.validity, uid, s.folder))
}

func parseRef(ref mail.Ref) (location, error) {
	if parts := strings.SplitN(string(ref), ":", 3); len(parts) == 3 {
		validity, errValidity := strconv.ParseUint(parts[0], 10, 32)
		uid, errUID := strconv.ParseUint(parts[1], 10, 32)
		if errValidity == nil && errUID == nil && uid != 0 && parts[2] != "" {
			return location{uidSpace{mail.FolderID(parts[2]), uint32(validity)}, goimap.UID(uid)}, nil
		}
	}
	return location{}, mail.Errorf(mail.NotFound, "the id does not name a message in this mailbox").
		WithHint("Search for the message again.")
}

func (*backend) RenamedRef(ref mail.Ref, renamed map[mail.FolderID]mail.FolderID) mail.Ref {
	at, err := parseRef(ref)
	if err != nil || renamed[at.folder] == "" {
		return ref
	}
	at.folder = renamed[at.folder]
	return at.ref(at.uid)
}
