package read

import (
	"context"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/content/render"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// parentSearches is how many parents are looked for at once.
	parentSearches = 4
	// mostParentFolders bounds the folders of one search for a parent, since IMAP takes a request for each.
	mostParentFolders = 30
)

// messageTexts gives the text of each loaded message, by its id. Where a quote is left out, it is first compared
// with the message that it quotes, so that answers which were typed into it stay.
func messageTexts(ctx context.Context, loaded []mail.Result[mailbox.Item], format string) map[string]render.Text {
	texts := map[string]render.Text{}
	if format == "html" || format == "headers" || format == "raw" {
		return texts
	}
	var items, replies []mailbox.Item
	for _, l := range loaded {
		if l.Err != nil {
			continue
		}
		text := render.Interpret(l.Value.Message)
		items, texts[l.Value.ID] = append(items, l.Value), text
		if format != "full" && text.New != text.Full {
			replies = append(replies, l.Value)
		}
	}
	for i, parent := range findParents(ctx, replies, items) {
		text := texts[replies[i].ID]
		if render.IsHeavy(parent.Value.Body) {
			parent.Err = jobs.TakeTurn(ctx)
		}
		switch {
		case parent.Err != nil:
			text.Notes = append(text.Notes, "its quote could not be checked for answers typed into it")
		case parent.Value.Ref != "":
			text = render.WithAnswers(text, parent.Value)
		default:
			text = render.WithoutParent(text, replies[i].Message)
		}
		texts[replies[i].ID] = text
	}
	return texts
}

func parentID(it mailbox.Item) string {
	if it.InReplyTo == "" && len(it.References) > 0 {
		return it.References[len(it.References)-1]
	}
	return it.InReplyTo
}

// findParents gives the zero value for a parent that is not there, or is withheld. It looks first among the items at hand.
func findParents(ctx context.Context, replies, atHand []mailbox.Item) []mail.Result[mail.Message] {
	ctx, stop := mailbox.WithMargin(ctx) // The messages are worth giving without.
	defer stop()
	return jobs.Each(replies, parentSearches, func(reply mailbox.Item) (mail.Message, error) {
		if parentID(reply) == "" {
			return mail.Message{}, nil
		}
		if at := slices.IndexFunc(atHand, func(it mailbox.Item) bool { return it.MessageID == parentID(reply) }); at >= 0 {
			return atHand[at].Message, nil
		}
		return findParent(ctx, reply)
	})
}

// findParent looks first where a parent usually is. Only for the other folders does it need a recent list.
func findParent(ctx context.Context, reply mailbox.Item) (mail.Message, error) {
	usual := func(f mail.Folder) bool {
		return f.ID == reply.Folder || f.Role == mail.RoleSent || f.Role == mail.RoleInbox || f.Role == mail.RoleArchive
	}
	parent, err := findParentIn(ctx, reply, mailbox.KnownFolders, usual)
	if err != nil || parent.Ref != "" {
		return parent, err
	}
	return findParentIn(ctx, reply, mailbox.RecentFolders, func(f mail.Folder) bool { return !usual(f) })
}

func findParentIn(ctx context.Context, reply mailbox.Item, maxAge time.Duration, wanted func(mail.Folder) bool) (mail.Message, error) {
	tree, err := reply.Mailbox.Folders(ctx, maxAge)
	if err != nil {
		return mail.Message{}, err
	}
	folders := slices.DeleteFunc(tree.Searchable(), func(f mail.Folder) bool { return !wanted(f) })
	if len(folders) == 0 || len(folders) > mostParentFolders {
		return mail.Message{}, nil
	}
	q := mail.Query{Folders: folders, MessageID: parentID(reply), ParentOf: &reply.Message, Detail: mail.DetailFull}
	_, found, err := reply.Mailbox.FindOrFail(ctx, q)
	if len(found) == 0 {
		return mail.Message{}, err
	}
	return found[0].Message, nil
}
