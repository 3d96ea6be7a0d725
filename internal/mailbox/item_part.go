package mailbox

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

const messageType = "message/rfc822"

// part is content that the server holds: an attachment, or a whole message as a file.
type part struct {
	mail.Attachment
	of item
	// id is the attachment's short id, or the message's.
	id string
}

func (p part) open(ctx context.Context) (io.ReadCloser, error) {
	if p.Kind == mail.AttachedLink {
		return nil, mail.Errorf(mail.Unsupported,
			"%q is a link to a file in cloud storage, and the mail holds none of its content", field(p.Name)).
			WithHint("The person can open it from the mail in Outlook.")
	}
	return p.of.open(ctx, p.ID)
}

// fileName adds the ending that Exchange leaves off an attached message.
func (p part) fileName() string {
	name := cmp.Or(render.Line(p.Name), "attachment")
	isMessage := p.Kind == mail.AttachedItem && (p.Type == "" || p.Type == messageType)
	if isMessage && !strings.HasSuffix(strings.ToLower(name), ".eml") {
		return name + ".eml"
	}
	return name
}

// part finds what the id of an attachment or a message stands for.
func (s *Service) part(ctx context.Context, id, account string) (part, error) {
	found := s.parts(ctx, []string{id}, account, mail.DetailEnvelope)[0]
	return found.Value, found.Err
}

// parts gives the part for each id, in order, and fetches each message once, with no less than detail.
func (s *Service) parts(ctx context.Context, ids []string, account string, detail mail.Detail) []mail.Result[part] {
	results := make([]mail.Result[part], len(ids))
	wanted := make([]store.Name, len(ids))
	var owners []string
	for i, id := range ids {
		if namesMessage(id) {
			wanted[i].Owner = id
		} else {
			wanted[i], results[i].Err = s.attachmentName(id)
			detail = max(detail, mail.DetailPreview)
		}
		if results[i].Err == nil {
			owners = appendNew(owners, wanted[i].Owner)
		}
	}
	loaded := s.load(ctx, owners, account, detail)
	for i, name := range wanted {
		if results[i].Err != nil {
			continue
		}
		switch owner := loaded[slices.Index(owners, name.Owner)]; {
		case owner.Err != nil:
			results[i].Err = owner.Err
		case name.Name == "":
			results[i].Value = owner.Value.asPart()
		default:
			results[i].Value, results[i].Err = owner.Value.attachment(name.Name, tidyID(ids[i]))
		}
	}
	return results
}

func (it item) asPart() part {
	whole := mail.Attachment{Name: cmp.Or(field(it.Subject), "message"), Type: messageType, Kind: mail.AttachedItem}
	return part{Attachment: whole, of: it, id: it.id}
}

// attachment finds the one with a name from attachmentNames.
func (it item) attachment(name, id string) (part, error) {
	i := slices.Index(attachmentNames(it.Attachments), name)
	if i < 0 {
		return part{}, mail.Errorf(mail.NotFound, "the attachment %s has been removed from its message", id)
	}
	return part{Attachment: it.Attachments[i], of: it, id: id}, nil
}

func (s *Service) attachmentName(id string) (store.Name, error) {
	name, err := store.Get(s.store, (*store.Tx).Name, tidyID(id))
	if err == nil && (name.Owner == "" || !isID(id, store.AttachmentID)) {
		err = unknownID("an attachment", id)
	}
	return name, err
}
