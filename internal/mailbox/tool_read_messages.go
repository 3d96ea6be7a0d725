package mailbox

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

const (
	// mostReads bounds the ids of one reading call.
	mostReads = 100
	// leastText is the least text that each entry of a result gets; past that, ids are put off to another call.
	leastText = 300
	// longestSource bounds how far into a message's source format=raw can page, in bytes.
	longestSource = 32 << 20
)

// ReadFormats lists the formats of read_messages.
var ReadFormats = []string{"text", "full", "html", "headers", "raw"}

// ReadArgs are the arguments of read_messages.
type ReadArgs struct {
	IDs     []string `json:"ids"`
	Format  string   `json:"format"`
	Offset  int      `json:"offset"`
	Account string   `json:"account"`
}

// ReadResult is the result of read_messages.
type ReadResult struct {
	Messages []Message `json:"messages"`
	Failures
	Notes
}

// Message is a message that has been read.
type Message struct {
	Card
	Cc               []string           `json:"cc,omitempty"`
	Bcc              []string           `json:"bcc,omitempty"`
	ReplyTo          []string           `json:"reply_to,omitempty"`
	MessageID        string             `json:"message_id,omitempty"`
	Auth             render.AuthResults `json:"auth,omitzero"`
	FailedRecipients []string           `json:"failed_recipients,omitempty"`
	Reason           string             `json:"reason,omitempty"`
	Body             string             `json:"body,omitempty"`
	Link             string             `json:"link,omitempty"`
	NextOffset       int                `json:"next_offset,omitempty"`
}

// ReadMessages leaves messages unread.
func (s *Service) ReadMessages(ctx context.Context, args ReadArgs) (*ReadResult, error) {
	ids, err := checkIDs(args.IDs, mostReads)
	if err != nil {
		return nil, err
	}
	ctx, stop := working(ctx)
	defer stop()
	result := &ReadResult{}
	var texts []string
	room := resultRoom
	for i, loaded := range s.load(ctx, ids, args.Account, mail.DetailFull) {
		var message Message
		text, err := "", loaded.Err
		if err == nil {
			message, text, err = s.read(ctx, loaded.Value, args, &result.Notes)
		}
		if err == nil {
			err = reserve(&room, message, len(texts))
		}
		if err != nil {
			result.fail(ids[i], err)
			continue
		}
		result.Messages, texts = append(result.Messages, message), append(texts, text)
	}
	for i, page := range paginate(texts, args.Offset, resultRoom-sizeOf(result.Messages)-sizeOf(result.Failed), &result.Notes) {
		result.Messages[i].Body, result.Messages[i].NextOffset = page.text, page.next
	}
	result.distrust()
	return result, result.conclude(len(texts), &result.Notes)
}

// read gives a message without its body, and the text that is asked for, from the offset on.
func (s *Service) read(ctx context.Context, it item, args ReadArgs, notes *Notes) (Message, string, error) {
	message := Message{
		Card: s.card(it), Cc: names(it.Cc, mostRecipients), Bcc: names(it.Bcc, mostRecipients), ReplyTo: names(it.ReplyTo, cardRecipients),
		MessageID: field(it.MessageID), Auth: render.Auth(it.Header), Link: it.Link,
	}
	message.To = names(it.To, mostRecipients)
	var err error
	if message.Attachments, err = s.listAttachments(it, notes); err != nil {
		return message, "", err
	}
	if message.Kind == mail.KindBounce {
		s.explainBounce(ctx, it, &message, notes)
	}

	text, remarks, err := textOf(ctx, it, args)
	notes.remark(it.id, slices.Concat(remarks, it.Problems)...)
	if err == nil {
		text, err = skip(text, args.Offset)
	}
	return message, text, err
}

func textOf(ctx context.Context, it item, args ReadArgs) (text string, remarks []string, err error) {
	switch args.Format {
	case "html":
		text, remarks = render.HTML(it.Message)
		return text, remarks, nil
	case "headers":
		var lines strings.Builder
		for _, f := range it.Header {
			lines.WriteString(render.Line(f.Name+": "+f.Value) + "\n")
		}
		if len(it.Header) == 0 {
			remarks = []string{"the server keeps no Internet headers for this message"}
		}
		return lines.String(), remarks, nil
	case "raw":
		// A character is at most four bytes, so this holds the page and shows whether more follows.
		wanted := 4 * (int64(args.Offset) + MaxResult)
		if wanted > longestSource {
			return "", nil, mail.Errorf(mail.TooLarge, "the source cannot be read past this offset").WithHint("Save the message with save_attachments.")
		}
		source, err := it.head(ctx, "", wanted)
		return strings.ToValidUTF8(string(source), "\uFFFD"), []string{"this is the uncleaned source: it may hold hidden text and remote content"}, err
	}
	read := render.Read(it.Message)
	if args.Format == "full" || read.New == read.Full {
		return read.Full, read.Notes, nil
	}
	return read.New, append(read.Notes, "quoted history left out (format=full has it)"), nil
}

func (s *Service) explainBounce(ctx context.Context, it item, message *Message, notes *Notes) {
	source, err := it.open(ctx, "")
	if err != nil {
		notes.warn("%s: the bounce's report could not be read: %v", it.id, err)
		return
	}
	defer source.Close()
	report := render.Bounce(source)
	for _, recipient := range report.Recipients[:min(len(report.Recipients), mostRecipients)] {
		message.FailedRecipients = append(message.FailedRecipients, field(recipient))
	}
	message.Reason = clip(report.Reason, 2*longestField)
}

// open streams one of the item's attachments or, for "", its source.
func (it item) open(ctx context.Context, attachmentID string) (io.ReadCloser, error) {
	backend, err := it.box.reader(ctx)
	if err != nil {
		return nil, err
	}
	return backend.Open(ctx, it.Ref, attachmentID)
}

// head gives up to most bytes of what open streams.
func (it item) head(ctx context.Context, attachmentID string, most int64) ([]byte, error) {
	content, err := it.open(ctx, attachmentID)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, most))
}

// checkIDs gives ids without repeats.
func checkIDs(ids []string, most int) ([]string, error) {
	if len(ids) > most {
		return nil, mail.Errorf(mail.TooLarge, "%d ids were given, and one call takes %d", len(ids), most).WithHint("Give them in several calls.")
	}
	var distinct []string
	seen := map[string]bool{}
	for _, id := range ids {
		if id = strings.TrimSpace(id); !seen[id] {
			seen[id], distinct = true, append(distinct, id)
		}
	}
	if len(distinct) == 0 {
		return nil, mail.Errorf(mail.InvalidArgument, "ids is empty").WithHint("Give the ids from an earlier result.")
	}
	return distinct, nil
}

// reserve takes room for an entry and a little of its text, or fails if it is not the first and does not fit.
func reserve(room *int, entry any, placed int) error {
	needed := sizeOf(entry) + leastText
	if placed > 0 && needed > *room-mostFailures*100 {
		return errNoRoom
	}
	*room -= needed
	return nil
}

var errNoRoom = mail.Errorf(mail.TooLarge, "no room in this result; ask for it again")

// textPage is part of a text, with the offset of the rest, or 0.
type textPage struct {
	text string
	next int
}

// paginate shares room between texts that each begin at offset.
func paginate(texts []string, offset, room int, notes *Notes) []textPage {
	const fieldNames = len(`,"body":"","next_offset":10000000`)
	sizes := make([]int, len(texts))
	for i, text := range texts {
		text, _ = cut(text, MaxResult)
		sizes[i] = sizeOf(text)
	}
	pages := make([]textPage, len(texts))
	for i, size := range share(sizes, room-fieldNames*len(texts)) {
		var length int
		if pages[i].text, length = cut(texts[i], size); length > 0 {
			pages[i].next = offset + length
			notes.warn("long text was cut; give an entry's next_offset as offset for the rest")
		}
	}
	return pages
}
