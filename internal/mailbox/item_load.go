package mailbox

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/m365mail/m365mail/internal/content/shorten"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/when"
	"github.com/m365mail/m365mail/internal/state"
)

var errGone = mail.Errorf(mail.NotFound,
	"the message is no longer there: it was deleted for good, or moved where it cannot be told from others").
	WithHint("Search for it again.")

// Target is what a message's id stands for.
type Target struct {
	state.Message
	Mailbox *Mailbox
}

// Load gives the message for each id, in order, with one fetch from each mailbox.
func (s *Session) Load(ctx context.Context, ids []string, account string, detail mail.Detail) []mail.Result[Item] {
	results := make([]mail.Result[Item], len(ids))
	targets, places := map[*Mailbox][]Target{}, map[*Mailbox][]int{}
	for i, resolved := range s.ResolveAll(ctx, ids, account) {
		t := resolved.Value
		if results[i].Err = resolved.Err; resolved.Err != nil {
			continue
		}
		targets[t.Mailbox] = append(targets[t.Mailbox], t)
		places[t.Mailbox] = append(places[t.Mailbox], i)
	}
	for b, wanted := range targets {
		for i, result := range b.fetch(ctx, wanted, detail) {
			results[places[b][i]] = result
		}
	}
	return results
}

// LoadOne takes a short id.
func (s *Session) LoadOne(ctx context.Context, id string, detail mail.Detail) (Item, error) {
	result := s.Load(ctx, []string{id}, "", detail)[0]
	return result.Value, result.Err
}

// Resolve reads a short id, which needs no server, or a <Message-ID>, which is looked for in account.
func (s *Session) Resolve(ctx context.Context, id, account string) (Target, error) {
	resolved := s.ResolveAll(ctx, []string{id}, account)[0]
	return resolved.Value, resolved.Err
}

// ResolveAll is [Session.Resolve] for each id, with one query of the state.
func (s *Session) ResolveAll(ctx context.Context, ids []string, account string) []mail.Result[Target] {
	if len(ids) == 0 {
		return nil
	}
	results, short := make([]mail.Result[Target], len(ids)), make([]string, len(ids))
	for i, id := range ids {
		if short[i] = TidyID(id); IsMessageID(id) {
			found, err := s.findByMessageID(ctx, strings.TrimSpace(id), account)
			short[i], results[i].Err = found.ID, err
		}
	}
	stored, err := s.State.Messages(ctx, short...)
	for i := range results {
		switch r := &results[i]; {
		case r.Err != nil:
		case err != nil:
			r.Err = err
		case stored[i].ID == "":
			r.Err = UnknownID("a message", ids[i])
		default:
			r.Value.Message = stored[i]
			r.Value.Mailbox, r.Err = s.StoredMailbox(stored[i].Mailbox)
		}
	}
	return results
}

// findByMessageID prefers the received copy of a message to one in Sent, Drafts or Trash.
func (s *Session) findByMessageID(ctx context.Context, messageID, account string) (Item, error) {
	b, err := s.Mailbox(account)
	if err != nil {
		return Item{}, err
	}
	tree, copies, err := b.FindOrFail(ctx, mail.Query{MessageID: messageID})
	if len(copies) == 0 && (err == nil || mail.CodeOf(err) == mail.Incomplete) {
		b.ForgetFolders() // It may be in one that is new, or renamed.
		tree, copies, err = b.FindOrFail(ctx, mail.Query{MessageID: messageID})
	}
	if err != nil {
		return Item{}, err
	}
	if len(copies) == 0 {
		return Item{}, mail.Errorf(mail.NotFound, "%s has no message %s", b.Address, shorten.Text(messageID, shorten.LongestField)).
			WithHint("If it is in another mailbox, read_messages with that account gives its id.")
	}
	for _, role := range []mail.Role{mail.RoleTrash, mail.RoleDrafts, mail.RoleSent} {
		elsewhere := slices.DeleteFunc(slices.Clone(copies), func(it Item) bool { return tree.Within(it.InFolder, role) })
		if len(elsewhere) > 0 {
			copies = elsewhere
		}
	}
	if err := s.Identify(ctx, copies); err != nil {
		return Item{}, err
	}
	if len(copies) > 1 {
		return Item{}, ambiguousMessageID(copies)
	}
	return copies[0], nil
}

func ambiguousMessageID(copies []Item) error {
	const mostNamed = 10
	places := shorten.List(copies, mostNamed, mostNamed*shorten.UsualPhrase, func(it Item) string {
		return it.ID + " in " + shorten.Field(it.InFolder.Path)
	})
	return mail.Errorf(mail.Ambiguous, "%d messages have this Message-ID", len(copies)).
		WithHint("Give one id: %s.", strings.Join(places, ", "))
}

func (b *Mailbox) fetch(ctx context.Context, targets []Target, detail mail.Detail) []mail.Result[Item] {
	inspector, err := b.inspector(ctx)
	if err != nil {
		return mail.Failed[Item](len(targets), err)
	}
	backend := inspector.backend
	inspector.lastOpened, inspector.whole = &lastOpened{}, detail == mail.DetailFull
	detail = b.Session.detailToInspect(detail)
	refs := make([]mail.Ref, len(targets))
	for i, t := range targets {
		refs[i] = t.Ref
	}

	// What is lost may be in a folder that is new, or renamed.
	forgetFolders := sync.OnceFunc(b.ForgetFolders)
	destinations := sync.OnceValue(func() map[string]mail.FolderID { return b.Session.destinations(ctx) })
	results := make([]mail.Result[Item], len(targets))
	for i, fetched := range backend.fetchInTurn(ctx, refs, detail) {
		t := targets[i]
		if t.isLost(fetched) {
			forgetFolders()
			ref, err := b.findMoved(ctx, t.Message, destinations()[t.ID])
			if err != nil {
				results[i].Err = err
				continue
			}
			fetched = backend.fetchInTurn(ctx, []mail.Ref{ref}, detail)[0]
		}
		if fetched.Err != nil {
			results[i].Err = fetched.Err
			continue
		}
		results[i].Value, results[i].Err = inspector.inspect(ctx, fetched.Value)
		results[i].Value.ID = t.ID
	}
	return results
}

// isLost reports whether t's Ref names nothing now, or another message. IMAP can give an old Ref to new mail,
// if a folder is made again under its old name.
func (t Target) isLost(fetched mail.Result[mail.Message]) bool {
	if fetched.Err != nil {
		return mail.CodeOf(fetched.Err) == mail.NotFound
	}
	return t.Fingerprint != "" && t.MessageID != fetched.Value.MessageID
}

// findAgain follows a message that was moved elsewhere, if exactly one message can be it. Without folders, it looks in all.
func (b *Mailbox) findAgain(ctx context.Context, lost state.Message, folders []mail.Folder) (mail.Ref, error) {
	q := mail.Query{MessageID: lost.MessageID, Folders: folders}
	switch {
	case lost.Fingerprint != "":
		q.Since, q.Before = when.SecondOf(lost.Date)
	case lost.MessageID == "":
		return "", errGone
	}
	candidates, err := b.FindAll(ctx, q)
	if err != nil {
		return "", err
	}
	candidates = slices.DeleteFunc(candidates, func(it Item) bool { return !it.couldBe(lost) })

	refs := make([]mail.Ref, len(candidates))
	for i, it := range candidates {
		refs[i] = it.Ref
	}
	ref, err := b.Session.State.Repoint(ctx, lost, refs)
	if err == nil && ref == "" {
		err = errGone
	}
	return ref, err
}

func (it Item) couldBe(lost state.Message) bool {
	if lost.Fingerprint == "" {
		return it.IsOutgoing() // It was a draft, and may have been sent since.
	}
	// Mail to oneself is there twice, and looks the same at both ends.
	otherEnd := mail.RoleSent
	if lost.Outgoing {
		otherEnd = mail.RoleInbox
	}
	return it.InFolder.Role != otherEnd && Fingerprint(it.Message) == lost.Fingerprint
}
