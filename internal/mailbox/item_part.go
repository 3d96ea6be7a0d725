package mailbox

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

// part is content that the server holds: an attachment, or a whole message as a file.
type part struct {
	mail.Attachment
	of item
	// id is the attachment's short id, or the message's.
	id string
}

func (p part) open(ctx context.Context) (io.ReadCloser, error) {
	if p.Kind == mail.AttachedLink {
		return nil, mail.Errorf(mail.Unsupported, "%q is a link to a file in cloud storage, and the mail holds none of its content", field(p.Name)).
			WithHint("The person can open it from the mail in Outlook.")
	}
	return p.of.open(ctx, p.ID)
}

// fileName adds the ending that Exchange leaves off an attached message.
func (p part) fileName() string {
	name := cmp.Or(render.Line(p.Name), "attachment")
	if p.Kind == mail.AttachedItem && (p.Type == "" || p.Type == "message/rfc822") && !hasSuffixFold(name, ".eml") {
		return name + ".eml"
	}
	return name
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && sameName(text[len(text)-len(suffix):], suffix)
}

// namesMessage reports whether id is spelt like a message's.
func namesMessage(id string) bool {
	return isMessageID(id) || store.KindOf(tidyID(id)) == store.MessageID
}

// part finds what the id of an attachment or a message stands for.
func (s *Service) part(ctx context.Context, id, account string) (part, error) {
	if namesMessage(id) {
		it, err := s.loadOne(ctx, id, account, mail.DetailEnvelope)
		whole := mail.Attachment{Name: cmp.Or(field(it.Subject), "message"), Type: "message/rfc822", Kind: mail.AttachedItem}
		return part{Attachment: whole, of: it, id: it.id}, err
	}
	name, err := s.attachmentName(id)
	if err != nil {
		return part{}, err
	}
	it, err := s.loadOne(ctx, name.Owner, "", mail.DetailPreview)
	if err != nil {
		return part{}, err
	}
	i := slices.Index(attachmentNames(it.Attachments), name.Name)
	if i < 0 {
		return part{}, mail.Errorf(mail.NotFound, "the attachment %s has been removed from its message", tidyID(id))
	}
	return part{Attachment: it.Attachments[i], of: it, id: tidyID(id)}, nil
}

func (s *Service) attachmentName(id string) (store.Name, error) {
	name, err := store.Get(s.store, (*store.Tx).Name, tidyID(id))
	if err == nil && (name.Owner == "" || store.KindOf(tidyID(id)) != store.AttachmentID) {
		err = unknownID("an attachment", id)
	}
	return name, err
}

// attachedTo gives a message's attachments, without the images in its body if it has others.
func (s *Service) attachedTo(ctx context.Context, id string, notes *Notes) ([]part, error) {
	it, err := s.loadOne(ctx, id, "", mail.DetailPreview)
	if err != nil {
		return nil, err
	}
	listed, err := s.listAttachments(it, notes)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, mail.Errorf(mail.NotFound, "the message %s has no attachment", it.id).WithHint("read_messages gives its text.")
	}
	hasFiles := slices.ContainsFunc(listed, func(a Attachment) bool { return !a.Inline })
	var parts []part
	for i, a := range listed {
		if !a.Inline || !hasFiles {
			parts = append(parts, part{Attachment: it.Attachments[i], of: it, id: a.ID})
		}
	}
	return parts, nil
}
