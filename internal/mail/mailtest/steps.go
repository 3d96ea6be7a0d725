package mailtest

import (
	"io"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
)

// These steps go through the backend. What the server itself holds is asked for in contract.go.

func (c *contract) folders() []mail.Folder {
	c.Helper()
	folders, err := c.backend.Folders(c.Context())
	c.ok(err)
	return folders
}

func (c *contract) folderWhere(what any, is func(mail.Folder) bool) mail.Folder {
	c.Helper()
	folders := c.folders()
	at := slices.IndexFunc(folders, is)
	if at < 0 {
		c.Fatalf("no folder %q among %+v", what, folders)
	}
	return folders[at]
}

func (c *contract) folder(role mail.Role) mail.Folder {
	c.Helper()
	return c.folderWhere(role, func(f mail.Folder) bool { return f.Role == role })
}

func (c *contract) folderAt(path string) mail.Folder {
	c.Helper()
	return c.folderWhere(path, func(f mail.Folder) bool { return f.Path == path })
}

func (c *contract) makeFolder(parent mail.FolderID, name string) mail.FolderID {
	c.Helper()
	id, err := c.backend.ChangeFolder(c.Context(), mail.FolderChange{Parent: parent, Name: name})
	c.ok(err)
	return id
}

func (c *contract) withRoles(roles ...mail.Role) []mail.Folder {
	c.Helper()
	return slices.DeleteFunc(c.folders(), func(f mail.Folder) bool { return !slices.Contains(roles, f.Role) })
}

func (c *contract) everywhere() []mail.Folder {
	c.Helper()
	return slices.DeleteFunc(c.folders(), func(f mail.Folder) bool { return f.NoSelect })
}

// search gives a query's matches, dropping the rest as a caller must. Without folders, it covers all.
func (c *contract) search(q mail.Query) []mail.Message {
	c.Helper()
	if q.Folders == nil {
		q.Folders = c.everywhere()
	}
	var matches []mail.Message
	for m, err := range c.backend.Search(c.Context(), q) {
		if err != nil {
			c.Fatalf("searching %+v: %v", q, err)
		}
		if q.Matches(m) {
			matches = append(matches, m)
		}
	}
	return matches
}

// searchAndFetch gives the mailbox's one message by both routes.
func (c *contract) searchAndFetch(detail mail.Detail) []mail.Message {
	c.Helper()
	found := c.search(mail.Query{Detail: detail})
	if len(found) != 1 {
		c.Fatalf("found %d messages, want 1", len(found))
	}
	fetched := c.backend.Fetch(c.Context(), refs(found), detail)[0]
	c.ok(fetched.Err)
	return append(found, fetched.Value)
}

// receive delivers a letter to the inbox, and gives it at DetailFull.
func (c *contract) receive(l letter) mail.Message {
	c.Helper()
	c.deliver(l)
	found := c.search(mail.Query{Folders: c.withRoles(l.role()), MessageID: l.id()})
	if len(found) != 1 {
		c.Fatalf("found %d messages with the Message-ID %s, want 1", len(found), l.id())
	}
	return c.fetch(found[0].Ref)
}

func (c *contract) deliver(letters ...letter) {
	for _, l := range letters {
		c.Deliver(l.role(), l.date(), l.raw(c.Address))
	}
}

func (c *contract) fetch(ref mail.Ref) mail.Message {
	c.Helper()
	result := c.backend.Fetch(c.Context(), []mail.Ref{ref}, mail.DetailFull)[0]
	c.ok(result.Err)
	return result.Value
}

func (c *contract) content(ref mail.Ref, attachmentID string) []byte {
	c.Helper()
	stream, err := c.backend.Open(c.Context(), ref, attachmentID)
	c.ok(err)
	defer stream.Close()
	content, err := io.ReadAll(stream)
	c.ok(err)
	return content
}

func (c *contract) attachment(m mail.Message, name string) mail.Attachment {
	c.Helper()
	at := slices.IndexFunc(m.Attachments, func(a mail.Attachment) bool { return a.Name == name })
	if at < 0 {
		c.Fatalf("no attachment %q among %+v", name, m.Attachments)
	}
	return m.Attachments[at]
}

// goneRef gives a Ref that once named a message.
func (c *contract) goneRef() mail.Ref {
	c.Helper()
	ref := c.create(c.draft("Gone"))
	c.ok(c.backend.Discard(c.Context(), ref))
	return ref
}

func subjects(messages []mail.Message) []string {
	list := make([]string, len(messages))
	for i, m := range messages {
		list[i] = m.Subject
	}
	return list
}

func refs(messages []mail.Message) []mail.Ref {
	list := make([]mail.Ref, len(messages))
	for i, m := range messages {
		list[i] = m.Ref
	}
	return list
}

func bodyOf(m mail.Message) string { return m.Body.HTML + m.Body.Text }
