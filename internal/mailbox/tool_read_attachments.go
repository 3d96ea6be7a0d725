package mailbox

import (
	"context"
	"encoding/base64"
	"io"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	largestBase64 = 256 << 10
	// binaryRoom bounds the images and base64 in one result, in bytes before encoding. Claude Desktop refuses a result over 1 MB.
	binaryRoom = 700_000
)

// AttachmentFormats lists the formats of read_attachments.
var AttachmentFormats = []string{"text", "base64"}

// ReadAttachmentsArgs are the arguments of read_attachments.
type ReadAttachmentsArgs struct {
	IDs    []string `json:"ids"`
	Format string   `json:"format"`
	Offset int      `json:"offset"`
}

// AttachmentsResult is the result of read_attachments.
type AttachmentsResult struct {
	Attachments []AttachmentContent `json:"attachments"`
	Failures
	Notes
}

// AttachmentContent is an attachment that has been read.
type AttachmentContent struct {
	ID         string `json:"id"`
	Name       string `json:"name,omitempty"`
	Text       string `json:"text,omitempty"`
	Base64     string `json:"base64,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
	// ImageType is set for an image, which follows the result as content of its own.
	ImageType string `json:"image,omitempty"`
	Image     []byte `json:"-"`
}

// ReadAttachments takes the ids of attachments, or that of a message for all of its own.
func (s *Service) ReadAttachments(ctx context.Context, args ReadAttachmentsArgs) (*AttachmentsResult, error) {
	ids, err := checkIDs(args.IDs, mostReads)
	if err != nil {
		return nil, err
	}
	ctx, stop := working(ctx)
	defer stop()
	result := &AttachmentsResult{}
	var parts []part
	for _, id := range ids {
		found := make([]part, 1)
		if namesMessage(id) {
			found, err = s.attachedTo(ctx, id, &result.Notes)
		} else {
			found[0], err = s.part(ctx, id, "")
		}
		if err != nil {
			result.fail(id, err)
			continue
		}
		parts = append(parts, found...)
	}

	var texts []string
	room, binary := resultRoom, 0
	for i, p := range parts {
		callOf(ctx).progress(i, len(parts))
		entry := AttachmentContent{ID: p.id, Name: field(p.Name)}
		err := reserve(&room, entry, len(texts))
		var text string
		var size int
		if err == nil {
			text, size, err = s.readPart(ctx, p, args, &entry, &result.Notes)
		}
		if err == nil && size > 0 && binary > 0 && binary+size > binaryRoom {
			err = errNoRoom
		}
		if err != nil {
			result.fail(p.id, err)
			continue
		}
		result.Attachments, texts, binary = append(result.Attachments, entry), append(texts, text), binary+size
	}
	for i, page := range paginate(texts, args.Offset, room+leastText*len(texts)-sizeOf(result.Failed), &result.Notes) {
		result.Attachments[i].Text, result.Attachments[i].NextOffset = page.text, page.next
	}
	result.distrust()
	return result, result.conclude(len(texts), &result.Notes)
}

// readPart gives a part's text from the offset on. Other content goes in entry, and binary is how much room that takes.
func (s *Service) readPart(ctx context.Context, p part, args ReadAttachmentsArgs, entry *AttachmentContent, notes *Notes) (text string, binary int, _ error) {
	content, err := p.open(ctx)
	if err != nil {
		return "", 0, err
	}
	defer content.Close()

	if args.Format == "base64" {
		data, err := io.ReadAll(io.LimitReader(content, largestBase64+1))
		if err == nil && len(data) > largestBase64 {
			err = mail.Errorf(mail.TooLarge, "%q is over 256 KiB, the most that is given as base64", entry.Name).
				WithHint("Read it as text, save it with save_attachments, or attach it by its id.")
		}
		entry.Base64 = base64.StdEncoding.EncodeToString(data)
		return "", 2 * len(data), err // A result holds its JSON twice.
	}

	read, err := s.extractor.Read(ctx, p.Attachment, content)
	if err != nil {
		return "", 0, err
	}
	notes.remark(p.id, read.Notes...)
	if read.Image != nil {
		entry.Image, entry.ImageType = read.Image, read.ImageType
		return "", len(read.Image), nil
	}
	text, err = skip(read.Text, args.Offset)
	return text, 0, err
}
