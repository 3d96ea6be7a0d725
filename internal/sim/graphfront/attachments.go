package graphfront

import (
	"cmp"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// attachmentOverhead is what Graph's size counts beyond the content.
const attachmentOverhead = 214

type attachmentInput struct {
	Type                         string `json:"@odata.type"`
	Name, ContentType, ContentID string
	IsInline                     bool
	ContentBytes                 []byte
	Item                         *messageInput
}

func (in attachmentInput) describe() mailstore.Attachment {
	kind, _, _ := strings.Cut(cmp.Or(in.ContentType, mime.TypeByExtension(path.Ext(in.Name)), "application/octet-stream"), ";")
	return mailstore.Attachment{Name: in.Name, ContentType: kind, ContentID: in.ContentID, Inline: in.IsInline, Data: in.ContentBytes}
}

func (in attachmentInput) attachment() (mailstore.Attachment, error) {
	a := in.describe()
	switch {
	case in.Name == "" || in.Type == "" || in.ContentBytes == nil && in.Item == nil:
		return a, invalid("ErrorRequiredPropertyMissing", "An attachment needs its @odata.type, a name and content.")
	case in.Item != nil:
		item := mailstore.Message{Draft: true}
		err := in.Item.apply(&item)
		a.ContentType, a.Data = "message/rfc822", item.MIME()
		return a, err
	}
	return a, nil
}

func (c *call) attachmentID(m *mailstore.Message, a mailstore.Attachment) string {
	return id{attachmentID, m.Number, a.ID}.text(c.box)
}

func (c *call) renderAttachment(m *mailstore.Message, a mailstore.Attachment) object {
	o := object{
		"id": c.attachmentID(m, a), "name": a.Name, "contentType": a.ContentType, "isInline": a.Inline,
		"size": len(a.Data) + attachmentOverhead, "lastModifiedDateTime": timestamp(m.Received),
	}
	kind := "fileAttachment"
	switch {
	case a.Reference:
		kind = "referenceAttachment"
	case a.IsMessage():
		kind = "itemAttachment"
	default:
		o["contentId"], o["contentLocation"], o["contentBytes"] = orNull(a.ContentID), nil, a.Data
	}
	o["@odata.type"] = "#" + namespace + kind
	return o
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (c *call) renderAttachments(m *mailstore.Message, s shape) []object {
	list := []object{}
	for _, a := range m.Attachments {
		list = append(list, s.trim(c.renderAttachment(m, a)))
	}
	return list
}

func (c *call) listAttachments() (reply, error) {
	m, err := c.message()
	if err != nil {
		return reply{}, err
	}
	s, err := parseShape("attachment", c.query)
	if err != nil {
		return reply{}, err
	}
	return ok(object{"value": c.renderAttachments(m, s)})
}

// attachment is the one that the path names, with its message.
func (c *call) attachment() (*mailstore.Message, mailstore.Attachment, error) {
	m, err := c.message()
	i, idErr := c.parseID(c.keys["attachment"], attachmentID)
	if err = cmp.Or(err, idErr); err != nil {
		return nil, mailstore.Attachment{}, err
	}
	for _, a := range m.Attachments {
		if a.ID == i.inner && m.Number == i.number {
			return m, a, nil
		}
	}
	return nil, mailstore.Attachment{}, mailstore.ErrNotFound
}

func (c *call) getAttachment() (reply, error) {
	m, a, err := c.attachment()
	if err != nil {
		return reply{}, err
	}
	o := c.renderAttachment(m, a)
	if a.IsMessage() && c.query.Has("$expand") {
		item := view{call: c}.render(&mailstore.Message{Content: mailstore.Parse(a.Data)})
		item["@odata.type"], item["id"] = cmp.Or(item["@odata.type"], any("#"+namespace+"message")), ""
		o["item"] = item
	}
	return c.entity("attachment", o)
}

func (c *call) getAttachmentContent() (reply, error) {
	_, a, err := c.attachment()
	if err != nil {
		return reply{}, err
	}
	if a.Reference {
		return reply{}, refuse(http.StatusMethodNotAllowed, "ErrorInvalidRequest", "A reference attachment has no content.")
	}
	return reply{status: http.StatusOK, header: http.Header{"Content-Type": {a.ContentType}}, body: a.Data}, nil
}

func (c *call) addAttachment() (reply, error) {
	m, err := c.message()
	var in attachmentInput
	if err = cmp.Or(err, c.decode("attachment", &in)); err != nil {
		return reply{}, err
	}
	a, err := in.attachment()
	if err != nil {
		return reply{}, err
	}
	if m, a, err = c.box.Attach(m.Number, a); err != nil {
		return reply{}, err
	}
	return created(c.renderAttachment(m, a))
}

func (c *call) deleteAttachment() (reply, error) {
	m, a, err := c.attachment()
	if err != nil {
		return reply{}, err
	}
	_, err = c.box.Detach(m.Number, a.ID)
	return noContent(err)
}
