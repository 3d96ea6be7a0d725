package mailbox

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

var errGone = mail.Errorf(mail.NotFound,
	"the message is no longer there: it was deleted for good, or moved where it cannot be told from others").
	WithHint("Search for it again.")

// target is what a message's id stands for.
type target struct {
	store.Message
	box *box
}

// load gives the message for each id, in order, with one fetch from each mailbox.
func (s *Service) load(ctx context.Context, ids []string, account string, detail mail.Detail) []mail.Result[item] {
	results := make([]mail.Result[item], len(ids))
	targets, places := map[*box][]target{}, map[*box][]int{}
	for i, id := range ids {
		t, err := s.resolve(ctx, id, account)
		if err != nil {
			results[i].Err = err
			continue
		}
		targets[t.box] = append(targets[t.box], t)
		places[t.box] = append(places[t.box], i)
	}
	for _, b := range s.boxes {
		if len(targets[b]) > 0 {
			for i, result := range b.fetch(ctx, targets[b], detail) {
				results[places[b][i]] = result
			}
		}
	}
	return results
}

// loadOne takes a short id.
func (s *Service) loadOne(ctx context.Context, id string, detail mail.Detail) (item, error) {
	result := s.load(ctx, []string{id}, "", detail)[0]
	return result.Value, result.Err
}

// resolve reads a short id, which needs no server, or a <Message-ID>, which is looked for in account.
func (s *Service) resolve(ctx context.Context, id, account string) (target, error) {
	if isMessageID(id) {
		found, err := s.findByMessageID(ctx, strings.TrimSpace(id), account)
		if err != nil {
			return target{}, err
		}
		id = found.id
	}
	stored, err := store.Get(s.store, (*store.Tx).Message, tidyID(id))
	if err != nil {
		return target{}, err
	}
	if stored.ID == "" {
		return target{}, unknownID("a message", id)
	}
	b, err := s.storedBox(stored.Mailbox)
	return target{stored, b}, err
}

// findByMessageID prefers the received copy of a message to one in Sent, Drafts or Trash.
func (s *Service) findByMessageID(ctx context.Context, messageID, account string) (item, error) {
	b, err := s.box(account)
	if err != nil {
		return item{}, err
	}
	tree, copies, err := b.findSurely(ctx, mail.Query{MessageID: messageID})
	if len(copies) == 0 && (err == nil || mail.CodeOf(err) == mail.Incomplete) {
		b.forgetFolders() // It may be in one that is new, or renamed.
		tree, copies, err = b.findSurely(ctx, mail.Query{MessageID: messageID})
	}
	if err != nil {
		return item{}, err
	}
	if len(copies) == 0 {
		return item{}, mail.Errorf(mail.NotFound, "%s has no message %s", b.address, clip(messageID, longestField)).
			WithHint("If it is in another mailbox, read_messages with that account gives its id.")
	}
	for _, role := range []mail.Role{mail.RoleTrash, mail.RoleDrafts, mail.RoleSent} {
		elsewhere := slices.DeleteFunc(slices.Clone(copies), func(it item) bool { return tree.within(it.folder, role) })
		if len(elsewhere) > 0 {
			copies = elsewhere
		}
	}
	if err := s.identify(copies); err != nil {
		return item{}, err
	}
	if len(copies) > 1 {
		return item{}, ambiguousMessageID(copies)
	}
	return copies[0], nil
}

func ambiguousMessageID(copies []item) error {
	const mostNamed = 10
	places := firstOf(copies, mostNamed, mostNamed*usualPhrase, func(it item) string { return it.id + " in " + field(it.folder.Path) })
	return mail.Errorf(mail.Ambiguous, "%d messages have this Message-ID", len(copies)).
		WithHint("Give one id: %s.", strings.Join(places, ", "))
}

func (b *box) fetch(ctx context.Context, targets []target, detail mail.Detail) []mail.Result[item] {
	inspector, err := b.inspector(ctx)
	if err != nil {
		return mail.Failed[item](len(targets), err)
	}
	backend := inspector.backend
	detail = b.service.detailToInspect(detail)
	refs := make([]mail.Ref, len(targets))
	for i, t := range targets {
		refs[i] = t.Ref
	}

	// What is lost may be in a folder that is new, or renamed.
	forgetFolders := sync.OnceFunc(b.forgetFolders)
	results := make([]mail.Result[item], len(targets))
	for i, fetched := range backend.Fetch(ctx, refs, detail) {
		t := targets[i]
		if t.isLost(fetched) {
			forgetFolders()
			ref, err := b.findAgain(ctx, t.Message)
			if err != nil {
				results[i].Err = err
				continue
			}
			fetched = backend.Fetch(ctx, []mail.Ref{ref}, detail)[0]
		}
		if fetched.Err != nil {
			results[i].Err = fetched.Err
			continue
		}
		results[i].Value, results[i].Err = inspector.inspectAsked(ctx, fetched.Value)
		results[i].Value.id = t.ID
	}
	return results
}

// isLost reports whether t's Ref names nothing now, or another message. IMAP can give an old Ref to new mail,
// if a folder is made again under its old name.
func (t target) isLost(fetched mail.Result[mail.Message]) bool {
	if fetched.Err != nil {
		return mail.CodeOf(fetched.Err) == mail.NotFound
	}
	return t.Likeness != "" && t.MessageID != fetched.Value.MessageID
}

// findAgain follows a message that was moved elsewhere, if exactly one message can be it.
func (b *box) findAgain(ctx context.Context, lost store.Message) (mail.Ref, error) {
	q := mail.Query{MessageID: lost.MessageID}
	switch {
	case lost.Likeness != "":
		q.Since, q.Before = secondOf(lost.Date)
	case lost.MessageID == "":
		return "", errGone
	}
	candidates, err := b.findAll(ctx, q)
	if err != nil {
		return "", err
	}
	candidates = slices.DeleteFunc(candidates, func(it item) bool { return !it.couldBe(lost) })

	return store.Change(b.service.store, func(tx *store.Tx) (mail.Ref, error) {
		if len(candidates) > 1 || lost.HasTwin {
			// A copy that has an id of its own is not the one that was lost.
			candidates = slices.DeleteFunc(candidates, func(it item) bool {
				id, err := tx.IDOf(b.address, it.Ref)
				return id != "" && err == nil
			})
		}
		if len(candidates) != 1 {
			return "", errGone
		}
		return candidates[0].Ref, tx.Repoint(lost.ID, candidates[0].Ref)
	})
}

func (it item) couldBe(lost store.Message) bool {
	if lost.Likeness == "" {
		return it.outgoing() // It was a draft, and may have been sent since.
	}
	// Mail to oneself is there twice, and looks the same at both ends.
	otherEnd := mail.RoleSent
	if lost.Outgoing {
		otherEnd = mail.RoleInbox
	}
	return it.folder.Role != otherEnd && likeness(it.Message) == lost.Likeness
}
