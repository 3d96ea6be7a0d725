package graph

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/microsoftgraph/msgraph-sdk-go/models"

	"github.com/m365mail/m365mail/internal/content/mailparse"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/microsoft/outlook"
)

const (
	envelopeFields = "id,parentFolderId,receivedDateTime,internetMessageId,conversationId,from,toRecipients," +
		"ccRecipients,bccRecipients,replyTo,subject,isRead,isDraft,flag,hasAttachments,inferenceClassification," +
		"importance,categories,isReadReceiptRequested,changeKey,lastModifiedDateTime"
	// Without a selection, the content of every file comes too.
	attachmentFields  = "id,name,contentType,size,isInline,microsoft.graph.fileAttachment/contentId"
	expandAttachments = "attachments($select=" + attachmentFields + ")"
)

// selection asks for a level of detail. A preview takes the whole body, because bodyPreview is plain text
// in which what was hidden can no longer be told from what was shown.
func selection(detail mail.Detail) odata {
	options := odata{fields: envelopeFields}
	properties := []string{
		propertyClass, propertyAutoForwarded, propertyLastVerb, propertyDeferredSend, propertyFromSMTP, propertyMarkerKey, propertyFingerprint,
		propertySize,
	}
	if detail >= mail.DetailHeaders {
		// Without the headers in the selection, a list would also cut the labels to 255 characters.
		options.fields += ",sender,internetMessageHeaders"
		properties = append(properties, propertyInReplyTo, propertyReferences, propertySensitivity, propertyLabels)
	}
	options.expand = expandProperties(properties...)
	if detail >= mail.DetailPreview {
		options.fields += ",body,webLink"
		options.expand += "," + expandAttachments
	}
	return options
}

func (b *backend) readMessage(wire *wireMessage) mail.Message {
	class := wire.property(propertyClass)
	m := mail.Message{
		Ref:            mail.Ref(wire.ID),
		Folder:         mail.FolderID(wire.ParentFolderID),
		Date:           wire.ReceivedDateTime,
		MessageID:      firstMessageID(wire.InternetMessageID),
		ThreadID:       wire.ConversationID,
		From:           wire.From.address(),
		Sender:         wire.Sender.address(),
		Recipients:     mail.Recipients{To: addressesOf(wire.To), Cc: addressesOf(wire.Cc), Bcc: addressesOf(wire.Bcc)},
		ReplyTo:        addressesOf(wire.ReplyTo),
		Subject:        wire.Subject,
		Unread:         is(wire.IsRead, false),
		Flagged:        wire.Flag.Status == "flagged",
		FollowUp:       readFollowUp(wire.Flag),
		Answered:       outlook.IsAnswered(wire.property(propertyLastVerb)),
		Draft:          wire.IsDraft,
		ReceiptAsked:   wire.IsReadReceiptRequested,
		HasAttachments: wire.HasAttachments,
		Categories:     wire.Categories,
		ServerKind:     readKind(wire.Type, class),
		Generated:      outlook.IsGenerated(class, wire.property(propertyAutoForwarded)),
		Marker:         mail.Marker{Key: wire.property(propertyMarkerKey), Fingerprint: wire.property(propertyFingerprint)},
		Version:        wire.ChangeKey,
		Link:           wire.WebLink,
		Body:           wire.Body.body(),
		Attachments:    readAttachments(wire.Attachments),
	}
	if focus := wire.InferenceClassification; focus == "focused" || focus == "other" {
		m.Focused = new(focus == "focused")
	}
	if wire.Importance == "low" || wire.Importance == "high" {
		m.Importance = mail.Importance(wire.Importance)
	}
	if smtp := wire.property(propertyFromSMTP); m.From.Email == "" && mail.IsAddress(smtp) {
		m.From = mail.Address{Name: m.From.Name, Email: smtp}
	}
	if m.Draft && m.From == (mail.Address{}) {
		// The server names a draft's sender only when it sends it.
		m.From.Email = b.mailbox
	}
	// hasAttachments overlooks a document that its sender marked as inline.
	m.HasAttachments = m.HasAttachments || slices.ContainsFunc(m.Attachments, func(a mail.Attachment) bool { return !a.Inline })
	m.HidesText = outlook.IsOpaque(class) || !m.Draft && slices.ContainsFunc(m.Attachments, mail.Attachment.IsWinmail)
	m.Wrapped = outlook.IsSMIME(class) || slices.ContainsFunc(m.Attachments, mail.Attachment.IsWrapper)
	m.Size, _ = strconv.ParseInt(wire.property(propertySize), 10, 64)
	if !wire.LastModifiedDateTime.IsZero() {
		m.UnchangedFrom = wire.LastModifiedDateTime.Add(time.Second) // Graph gives whole seconds.
	}
	m.SendAt = b.readDeferral(m, wire)
	readHeader(&m, wire)
	return m
}

// readDeferral passes over the time that stays on a Sent copy, where it no longer means anything.
func (b *backend) readDeferral(m mail.Message, wire *wireMessage) time.Time {
	at, err := time.Parse(time.RFC3339, wire.property(propertyDeferredSend))
	stillWaits := m.Draft || at.After(time.Now()) && m.Folder != b.known.id(wellKnownSent)
	if err != nil || !at.After(noDeferral()) || !stillWaits {
		return time.Time{}
	}
	return at
}

func readHeader(m *mail.Message, wire *wireMessage) {
	m.Header = slices.Grow(m.Header, len(wire.Headers))
	for _, field := range wire.Headers {
		if field != nil {
			unfolded := strings.ReplaceAll(strings.ReplaceAll(field.Value, "\r", ""), "\n", "")
			m.Header = append(m.Header, mail.Field{Name: field.Name, Value: strings.TrimSpace(unfolded)})
		}
	}
	// Drafts and Sent copies have no Internet headers, only the properties.
	threading := func(name, id string) string {
		if text := m.Header.Get(name); text != "" {
			return text
		}
		return wire.property(id)
	}
	m.InReplyTo = firstMessageID(threading("In-Reply-To", propertyInReplyTo))
	m.References = mail.MessageIDs(threading("References", propertyReferences))
	outlook.ReadSensitivity(m, wire.property(propertySensitivity), wire.property(propertyLabels))
}

func firstMessageID(text string) string {
	if ids := mail.MessageIDs(text); len(ids) > 0 {
		return ids[0]
	}
	if words := strings.Fields(text); len(words) == 1 && !strings.ContainsAny(text, "<>") {
		return "<" + words[0] + ">"
	}
	return ""
}

func readKind(odataType, class string) mail.Kind {
	if odataType == "#microsoft.graph.eventMessageRequest" {
		return mail.KindInvitation
	}
	return outlook.KindOf(class)
}

func (b wireBody) body() mail.Body {
	if b.ContentType == "html" {
		return mail.Body{HTML: string(b.Content)}
	}
	return mail.Body{Text: string(b.Content)}
}

func readBody(body models.ItemBodyable) mail.Body {
	switch {
	case body == nil:
		return mail.Body{}
	case is(body.GetContentType(), models.HTML_BODYTYPE):
		return mail.Body{HTML: value(body.GetContent())}
	}
	return mail.Body{Text: value(body.GetContent())}
}

func writeBody(body mail.Body) models.ItemBodyable {
	kind, content := models.HTML_BODYTYPE, body.HTML
	if content == "" {
		kind, content = models.TEXT_BODYTYPE, body.Text
	}
	wire := models.NewItemBody()
	wire.SetContentType(&kind)
	wire.SetContent(&content)
	return wire
}

func readAttachments(list []wireAttachment) []mail.Attachment {
	var attachments []mail.Attachment
	for _, wire := range list {
		a := mail.Attachment{ID: wire.ID, Name: wire.Name, Size: wire.Size}
		mediaType, parameters := mailparse.MediaType(wire.ContentType)
		a.Type, a.Charset = mediaType, parameters["charset"]
		switch wire.Type {
		case "#microsoft.graph.fileAttachment":
			a.ContentID = strings.Trim(wire.ContentID, "<>")
			a.Displayed = wire.IsInline
			a.Inline = a.Displayed && a.ContentID != "" && mailparse.IsLikelyImage(a) // Apple Mail marks documents as inline too.
		case "#microsoft.graph.itemAttachment":
			a.Kind = mail.AttachedItem
		case "#microsoft.graph.referenceAttachment":
			a.Kind = mail.AttachedLink
		}
		attachments = append(attachments, a)
	}
	return attachments
}
