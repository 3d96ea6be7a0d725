package mailbox

import (
	"context"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	mostThreads = 25
	// strayParents bounds the look-ups for parents that the server put in another conversation.
	strayParents = 3
	// leastThreadText is what each message of a long thread gets before the thread is paged.
	leastThreadText = 2_000
)

// ThreadsArgs are the arguments of read_threads.
type ThreadsArgs struct {
	IDs     []string `json:"ids"`
	Cursor  string   `json:"cursor"`
	Account string   `json:"account"`
}

// ThreadsResult is the result of read_threads.
type ThreadsResult struct {
	Threads []Thread `json:"threads"`
	Cursor  string   `json:"cursor,omitempty"`
	Failures
	Notes
}

// Thread is a conversation, oldest first.
type Thread struct {
	Subject  string          `json:"subject,omitempty"`
	Messages []ThreadMessage `json:"messages"`
	// Omitted counts the newer messages that the cursor gives.
	Omitted int `json:"omitted,omitempty"`
}

// ThreadMessage is a message with its own new text.
type ThreadMessage struct {
	Card
	Cc   []string `json:"cc,omitempty"`
	Body string   `json:"body,omitempty"`
	// NextOffset is for read_messages.
	NextOffset int `json:"next_offset,omitempty"`
}

type threadsCursor struct {
	IDs     []string `json:"ids"`
	Account string   `json:"account"`
	// Shown is how many messages of the first thread have been given.
	Shown int `json:"shown"`
}

// ReadThreads gives the conversation of each id, across folders, with each text once.
func (s *Service) ReadThreads(ctx context.Context, args ThreadsArgs) (*ThreadsResult, error) {
	page := threadsCursor{Account: args.Account}
	var err error
	if args.Cursor != "" {
		page, err = getCursor[threadsCursor](s, "read_threads", args.Cursor)
	} else {
		page.IDs, err = checkIDs(args.IDs, mostThreads)
	}
	if err != nil {
		return nil, err
	}
	limited, stop := working(ctx)
	defer stop()

	result := &ThreadsResult{Threads: []Thread{}}
	s.noteWithheld(&result.Notes)
	room, covered := resultRoom-mostThreads*100, map[string]bool{}
	loaded := s.load(limited, page.IDs, page.Account, mail.DetailHeaders)
	for ; len(page.IDs) > 0; page.IDs, loaded, page.Shown = page.IDs[1:], loaded[1:], 0 {
		if covered[loaded[0].Value.id] {
			continue
		}
		var items []item
		if err = loaded[0].Err; err == nil {
			items, err = s.conversation(limited, loaded[0].Value, &result.Notes)
		}
		if len(result.Threads) > 0 && (limited.Err() != nil || room < 2*leastThreadText) {
			break
		}
		var thread Thread
		if err == nil {
			thread, err = s.thread(items, page.Shown, room, &result.Notes)
		}
		if err != nil {
			result.fail(page.IDs[0], err)
			continue
		}
		for _, it := range items {
			covered[it.id] = true
		}
		result.Threads, room = append(result.Threads, thread), room-sizeOf(thread)
		if thread.Omitted > 0 {
			page.Shown += len(thread.Messages)
			break
		}
	}

	if len(page.IDs) > 0 {
		page.IDs = append(page.IDs[:1], slices.DeleteFunc(page.IDs[1:], func(id string) bool { return covered[tidyID(id)] })...)
		result.warn("not everything fits in one result; the cursor gives the rest")
		if result.Cursor, err = putCursor(s, "read_threads", page); err != nil {
			return nil, err
		}
	}
	result.distrust()
	return result, result.conclude(len(result.Threads), &result.Notes)
}

// conversation gives the identified messages of start's thread, oldest first, without copies.
func (s *Service) conversation(ctx context.Context, start item, notes *Notes) ([]item, error) {
	items, err := start.box.threadOf(ctx, start, notes)
	// Exchange sometimes starts a new conversation with a reply: Microsoft Q&A 5629315.
	for range strayParents {
		if err != nil || len(items) == 0 || !orphaned(items[0], items) {
			break
		}
		_, parents, _ := start.box.findAll(ctx, mail.Query{MessageID: items[0].InReplyTo, Detail: mail.DetailHeaders})
		if len(parents) == 0 {
			break
		}
		var older []item
		older, err = start.box.threadOf(ctx, parents[0], notes)
		items = byDate(append(older, items...))
	}
	if err != nil {
		return nil, err
	}

	// Mail to oneself, and mail that was copied, is there twice. A copy in Trash gives way.
	slices.SortStableFunc(items, func(a, b item) int { return trashed(a) - trashed(b) })
	seen := map[string]bool{}
	items = slices.DeleteFunc(items, func(it item) bool {
		key := store.Digest(it.MessageID, strings.ToLower(it.From.Email), it.Draft, strings.Fields(render.Preview(it.Message)))
		repeated := seen[string(it.Ref)] || it.MessageID != "" && seen[key]
		seen[string(it.Ref)], seen[key] = true, true
		return repeated
	})
	return byDate(items), s.identify(items)
}

func trashed(it item) int {
	if it.folder.Role == mail.RoleTrash {
		return 1
	}
	return 0
}

// threadOf includes Trash, since a deleted message is still part of what was said.
func (b *box) threadOf(ctx context.Context, start item, notes *Notes) ([]item, error) {
	backend, err := b.reader(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, err
	}
	folders := tree.searchable(mail.RoleJunk)
	if tree.within(start.folder, mail.RoleJunk) {
		folders = tree.searchable()
	}
	messages, err := backend.Thread(ctx, start.Message, folders, mail.DetailFull)
	if mail.CodeOf(err) == mail.Incomplete && len(messages) > 0 {
		notes.warn("the conversation is not complete: %v", err)
	} else if err != nil {
		return nil, err
	}
	inspector := &inspector{box: b, tree: tree}
	var items []item
	for _, m := range messages {
		it, err := inspector.inspect(ctx, m)
		if err == nil {
			items = append(items, it)
		} else if !leftOut(err) {
			return nil, err
		}
	}
	if len(items) == 0 {
		return nil, errGone
	}
	return byDate(items), nil
}

// byDate puts the oldest first and, within one second, a reply after what it answers.
func byDate(items []item) []item {
	slices.SortStableFunc(items, func(a, b item) int {
		if order := a.Date.Compare(b.Date); order != 0 {
			return order
		}
		return len(a.References) - len(b.References)
	})
	return items
}

// orphaned reports whether it answers a message that is not among items.
func orphaned(it item, items []item) bool {
	return it.InReplyTo != "" && !slices.ContainsFunc(items, func(other item) bool { return other.MessageID == it.InReplyTo })
}

// thread gives as many messages after the first shown as fit in room.
func (s *Service) thread(items []item, shown, room int, notes *Notes) (Thread, error) {
	thread := Thread{Subject: field(items[0].Subject), Messages: []ThreadMessage{}}
	var texts []string
	var said render.Thread
	left := room
	for i, it := range items {
		read := said.Read(it.Message)
		if i < shown {
			continue
		}
		notes.remark(it.id, slices.Concat(read.Notes, it.Problems)...)
		text := read.New
		message, err := s.threadMessage(it, items[:i], notes)
		if err != nil {
			return thread, err
		}
		if left -= sizeOf(message) + sizeOf(clip(text, leastThreadText)) + 40; left < 0 && len(texts) > 0 {
			thread.Omitted = len(items) - i
			break
		}
		thread.Messages, texts = append(thread.Messages, message), append(texts, text)
	}
	var ignored Notes
	for i, page := range paginate(texts, 0, room-sizeOf(thread), &ignored) {
		message := &thread.Messages[i]
		switch message.Body = page.text; {
		case page.next == 0:
		case texts[i] == render.Read(items[shown+i].Message).New:
			message.NextOffset = page.next
			notes.warn("long text was cut; read_messages gives the rest, from next_offset")
		default:
			// Alone, the message has other new text, so no offset would fit.
			message.Body += "…"
			notes.remark(message.ID, "the text was cut; read_messages with format=full has all of it")
		}
	}
	return thread, nil
}

// threadMessage leaves out what the thread has said already: the subject, and recipients who are all known.
func (s *Service) threadMessage(it item, before []item, notes *Notes) (ThreadMessage, error) {
	message := ThreadMessage{Card: s.card(it)}
	message.To = nil
	if len(before) == 0 || !slices.Equal(participants(it), participants(before[len(before)-1])) {
		message.To, message.Cc = names(it.To, 4*cardRecipients), names(it.Cc, 4*cardRecipients)
	}
	if len(before) == 0 || compose.BareSubject(it.Subject) == compose.BareSubject(before[0].Subject) {
		message.Subject = ""
	}
	attachments, err := s.listAttachments(it, notes)
	message.Attachments = slices.DeleteFunc(attachments, func(a Attachment) bool { return a.Inline })
	return message, err
}

func participants(it item) []string { return foldedEmails(append(it.All(), it.From)) }

// foldedEmails gives a set of addresses, sorted and in lower case.
func foldedEmails(addresses []mail.Address) []string {
	emails := mail.Emails(addresses)
	for i := range emails {
		emails[i] = strings.ToLower(emails[i])
	}
	slices.Sort(emails)
	return slices.Compact(emails)
}
