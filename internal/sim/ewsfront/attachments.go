package ewsfront

import (
	"cmp"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// attachmentOverhead is what Exchange's Size counts beside the content.
const attachmentOverhead = 236

func (i item) attachmentID(a mailstore.Attachment) attr {
	return attr{"Id", id{attachmentKind, i.box.Address, i.Placement, a.ID}.String()}
}

func attachmentElement(a mailstore.Attachment) string {
	switch {
	case a.Reference:
		return "t:ReferenceAttachment"
	case a.IsMessage():
		return "t:ItemAttachment"
	}
	return "t:FileAttachment"
}

// attachmentNode describes an attachment without its content.
func (i item) attachmentNode(a mailstore.Attachment) *node {
	return el(attachmentElement(a), el("t:AttachmentId", i.attachmentID(a)), el("t:Name", a.Name), optional("t:ContentType", a.ContentType),
		optional("t:ContentId", a.ContentID), el("t:Size", len(a.Data)+attachmentOverhead), el("t:IsInline", a.Inline))
}

func (w writer) readAttachment(n *node) (mailstore.Attachment, error) {
	a := mailstore.Attachment{
		Name: n.value("Name"), ContentType: cmp.Or(n.value("ContentType"), "application/octet-stream"),
		ContentID: n.value("ContentId"), Inline: isTrue(n.value("IsInline")), Data: toBytes(n.value("Content")),
	}
	if n.name == "FileAttachment" {
		if n.child("Content") == nil || n.child("Name") == nil {
			return a, refuse("ErrorRequiredPropertyMissing", "A file attachment needs a Name and Content.")
		}
		return a, nil
	}
	attached := cmp.Or(n.child("Message"), n.child("Item"))
	if attached == nil {
		return a, refuse("ErrorMissingItemForCreateItemAttachment", "An item attachment needs an item.")
	}
	var m mailstore.Message
	err := w.setAll(&m, attached.children)
	a.ContentType, a.Data = "message/rfc822", m.MIME()
	return a, err
}

func (c *call) createAttachment() (*node, error) {
	return c.forEach(c.op.child("Attachments").all(), func(n *node) ([]*node, error) {
		parent, err := c.item(c.op.child("ParentItemId"))
		if err != nil {
			return nil, err
		}
		a, err := c.writer().readAttachment(n)
		if err != nil {
			return nil, err
		}
		if parent.Message, a, err = parent.box.Attach(parent.Number, a); err != nil {
			return nil, err
		}
		created := el(attachmentElement(a), el("t:AttachmentId", parent.attachmentID(a), c.written(parent).rootAttributes()))
		return []*node{el("m:Attachments", created)}, nil
	})
}

func (i item) rootAttributes() []attr {
	return []attr{{"RootItemId", i.id()}, {"RootItemChangeKey", changeKey(i.Version)}}
}

// attachment finds what an AttachmentId names. Like its message's id, it does not survive a move.
func (c *call) attachment(n *node) (item, mailstore.Attachment, error) {
	i, box, err := c.open(n.attr("Id"), string(attachmentKind), "ErrorInvalidIdNotAnItemAttachmentId")
	if err != nil {
		return item{}, mailstore.Attachment{}, err
	}
	if m := box.Placed(i.number); m != nil {
		for _, a := range m.Attachments {
			if a.ID == i.part {
				return item{box: box, Message: m}, a, nil
			}
		}
	}
	return item{}, mailstore.Attachment{}, mailstore.ErrNotFound
}

func (c *call) getAttachment() (*node, error) {
	return c.forEach(c.op.child("AttachmentIds").all(), func(n *node) ([]*node, error) {
		parent, a, err := c.attachment(n)
		if err != nil {
			return nil, err
		}
		s, err := c.shape(c.op.child("AttachmentShape"))
		if err != nil {
			return nil, err
		}
		out := parent.attachmentNode(a)
		switch {
		case a.IsMessage():
			s.base = inAll
			attached := &mailstore.Message{Content: mailstore.Parse(a.Data), Read: true}
			attached.Received, attached.Created, attached.Modified = attached.Date, parent.Created, parent.Created
			out.children = append(out.children, c.itemNode(item{box: parent.box, Message: attached}, s))
		case !a.Reference:
			out.children = append(out.children, el("t:Content", a.Data))
		}
		return []*node{el("m:Attachments", out)}, nil
	})
}

func (c *call) deleteAttachment() (*node, error) {
	return c.forEach(c.op.child("AttachmentIds").all(), func(n *node) ([]*node, error) {
		parent, a, err := c.attachment(n)
		if err != nil {
			return nil, err
		}
		if parent.Message, err = parent.box.Detach(parent.Number, a.ID); err != nil {
			return nil, err
		}
		return []*node{el("m:RootItemId", c.written(parent).rootAttributes())}, nil
	})
}
