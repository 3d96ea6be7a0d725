package mailbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/store"
	"github.com/m365mail/m365mail/internal/version"
)

// composition is a letter worked out in full, and not yet saved: a new draft, or an edit of one.
type composition struct {
	*letter
	sources *sources
	// parentItem is the message answered or forwarded, and existing the draft that is edited.
	parentItem, existing item
	made                 mail.Draft
	edit                 mail.DraftEdit
	warnings             []string
}

// compose reads the mail and files that a letter refers to. The caller releases its sources.
func (s *Service) compose(ctx context.Context, l *letter) (_ *composition, err error) {
	c := &composition{letter: l, sources: &sources{service: s, account: l.args.Account}}
	defer func() {
		if err != nil {
			c.sources.release()
		}
	}()
	if err := l.sender(ctx); err != nil {
		return nil, err
	}
	l.request.Embed = func(source string) (mail.File, error) { return c.sources.file(ctx, source) }
	var header mail.Header
	if s.policy.AgentHeader() {
		header = mail.Header{{Name: "X-Sent-By-Agent", Value: version.UserAgent()}}
	}
	if l.draft != "" {
		err = c.composeEdit(ctx)
		c.edit.Header = append(c.edit.Header, header...)
	} else {
		err = c.composeNew(ctx)
		c.made.Header = append(c.made.Header, header...)
	}
	return c, err
}

func (c *composition) composeNew(ctx context.Context) (err error) {
	s := c.box.service
	if c.parent != "" {
		if c.parentItem, err = s.loadOne(ctx, c.parent, "", mail.DetailFull); err != nil {
			return err
		}
		c.request.Parent = &c.parentItem.Message
		if home := c.parentItem.box; home != c.box {
			// Reply-all then drops the mailbox that the mail came to, as well as the one that answers.
			c.request.Self.Aliases = slices.Concat(c.request.Self.Aliases, home.configuredAddresses())
		}
	}
	if c.made, err = compose.New(c.request); err != nil {
		return err
	}
	if left := c.request.LeftOut(); len(left) > 0 {
		c.warnings = append(c.warnings, "the reply leaves out these, whose addresses are not valid: "+strings.Join(names(left, cardRecipients), "; "))
	}
	removed, err := c.removals(c.parentItem)
	if err != nil {
		return err
	}
	c.made.Carried = slices.DeleteFunc(slices.Clone(c.made.Carried), func(a mail.Attachment) bool { return slices.Contains(removed, a.ID) })
	files, err := c.sources.files(ctx, c.args.Attachments)
	c.made.Files = append(c.made.Files, files...)
	if err == nil && c.parent != "" && c.parentItem.box != c.box {
		err = c.detachFromParent(ctx)
	}
	return err
}

// detachFromParent makes the draft one that can be saved in another mailbox than its parent's. Its headers still thread it.
func (c *composition) detachFromParent(ctx context.Context) error {
	for _, a := range c.made.Carried {
		if a.Kind == mail.AttachedLink {
			c.warnings = append(c.warnings, "the cloud link "+field(a.Name)+" cannot be copied to another mailbox, and is left out")
			continue
		}
		file, err := c.sources.spool(ctx, part{Attachment: a, of: c.parentItem})
		if err != nil {
			return err
		}
		if a.Inline {
			file.ContentID = a.ContentID
		}
		c.made.Files = append(c.made.Files, file)
	}
	c.made.Parent, c.made.Carried = nil, nil
	return nil
}

func (c *composition) composeEdit(ctx context.Context) (err error) {
	if c.existing, err = c.box.service.loadOne(ctx, c.draft, "", mail.DetailFull); err != nil {
		return err
	}
	if err := refuseScheduled(c.existing); err != nil {
		return err
	}
	if !c.existing.Draft {
		return mail.Errorf(mail.InvalidArgument, "%s is not a draft: it has been sent, or was received", c.draft).WithHint("To pass it on, give it as forward.")
	}
	if c.existing.folder.Role != mail.RoleDrafts {
		return mail.Errorf(mail.InvalidArgument, "the draft %s is in %s", c.draft, field(c.existing.folder.Path)).WithHint("Move it to drafts first.")
	}
	if c.draftFrom != nil && !c.existing.From.Is(c.draftFrom.address) {
		return draftElsewhere(c.box, c.draftFrom)
	}
	if c.edit, err = compose.Edit(c.existing.Message, c.request); err != nil {
		return err
	}
	removed, err := c.removals(c.existing)
	if err != nil {
		return err
	}
	files, err := c.sources.files(ctx, c.args.Attachments)
	if err == nil {
		files, err = notYetAttached(ctx, files, c.existing, removed)
	}
	c.edit.Add, c.edit.Remove = append(c.edit.Add, files...), append(c.edit.Remove, removed...)
	slices.Sort(c.edit.Remove)
	c.edit.Remove = slices.Compact(c.edit.Remove)
	return err
}

func refuseScheduled(it item) error {
	if render.Kind(it.Message) != mail.KindScheduled {
		return nil
	}
	return mail.Errorf(mail.Conflict, "%s is scheduled to be sent, and cannot be changed", it.id).WithHint("Cancel it with undo and its action from list_actions.")
}

// removals gives the backend's ids for what remove_attachments names in a message, by id or by file name.
func (c *composition) removals(of item) ([]string, error) {
	var ids []string
	unique := attachmentNames(of.Attachments)
	for _, wanted := range c.args.RemoveAttachments {
		name, err := store.Get(c.box.service.store, (*store.Tx).Name, tidyID(wanted))
		if err != nil {
			return nil, err
		}
		var matches []string
		for i, a := range of.Attachments {
			if name == (store.Name{Owner: of.id, Name: unique[i]}) || sameName(a.Name, wanted) {
				matches = append(matches, a.ID)
			}
		}
		switch len(matches) {
		case 0:
			return nil, mail.Errorf(mail.NotFound, "remove_attachments: %s has no attachment %q", of.id, clip(wanted, 200)).WithHint("read_messages lists its attachments.")
		case 1:
			ids = append(ids, matches[0])
		default:
			return nil, mail.Errorf(mail.Ambiguous, "remove_attachments: %d attachments are called %q", len(matches), clip(wanted, 200)).WithHint("Give the attachment's id.")
		}
	}
	return ids, nil
}

// expected is the mail as it should come out.
func (c *composition) expected() mail.Message {
	var m mail.Message
	files := c.made.Files
	if d := c.made; c.draft == "" {
		m = mail.Message{
			From: d.From, Recipients: d.Recipients, Subject: d.Subject, Body: d.Body, MessageID: d.MessageID,
			InReplyTo: d.InReplyTo, References: d.References, Attachments: slices.Clone(d.Carried),
		}
	} else {
		m, files = c.existing.Message, c.edit.Add
		m.From, m.Subject, m.Body = valueOr(c.edit.From, m.From), valueOr(c.edit.Subject, m.Subject), valueOr(c.edit.Body, m.Body)
		m.To, m.Cc, m.Bcc = valueOr(c.edit.To, m.To), valueOr(c.edit.Cc, m.Cc), valueOr(c.edit.Bcc, m.Bcc)
		m.Attachments = slices.DeleteFunc(slices.Clone(m.Attachments), func(a mail.Attachment) bool { return slices.Contains(c.edit.Remove, a.ID) })
	}
	for _, file := range files {
		m.Attachments = append(m.Attachments, mail.Attachment{Name: file.Name, Size: file.Size, Inline: file.ContentID != ""})
	}
	return m
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// save writes the composition to the server. placed is told where the draft is, whenever that changes;
// after an error, a new draft that it was told of is the caller's to discard.
func (c *composition) save(ctx context.Context, p permit, placed func(*box, mail.Ref)) error {
	backend, err := p.backend(ctx, c.box)
	if err != nil {
		return err
	}
	c.made.Files, c.edit.Add = withProgress(callOf(ctx), c.made.Files), withProgress(callOf(ctx), c.edit.Add)
	if c.draft != "" {
		ref, err := backend.EditDraft(ctx, c.existing.Ref, c.edit)
		if errors.Is(err, mail.ErrSharedUploadRefused) {
			err = mail.AsError(err).WithHint("Write a new draft with the file among its attachments, which is then kept in %s.", c.box.owner.address)
		}
		if ref == "" {
			return err
		}
		placed(c.box, ref)
		return errors.Join(err, c.box.service.store.Update(func(tx *store.Tx) error { return tx.Moved(c.box.address, c.existing.Ref, ref) }))
	}

	partial, err := create(ctx, backend, c.box, c.made, placed)
	if !errors.Is(err, mail.ErrSharedUploadRefused) {
		return err
	}
	if err := discard(ctx, backend, partial); err != nil {
		return err
	}
	placed(c.box.owner, "")
	if c.made.Parent != nil {
		if err := c.detachFromParent(ctx); err != nil {
			return err
		}
	}
	if backend, err = p.backend(ctx, c.box.owner); err != nil {
		return err
	}
	c.warnings = append(c.warnings, "the server takes no large file in "+c.box.address+", so the mail is still from that address, but its draft and Sent copy are in "+c.box.owner.address)
	_, err = create(ctx, backend, c.box.owner, c.made, placed)
	return err
}

// create gives the Ref of whatever draft it has made, whole or not.
func create(ctx context.Context, backend mail.Backend, b *box, d mail.Draft, placed func(*box, mail.Ref)) (latest mail.Ref, _ error) {
	d.Created = func(ref mail.Ref) {
		if ref != latest {
			latest = ref
			placed(b, ref)
		}
	}
	ref, err := backend.CreateDraft(ctx, d)
	if err == nil {
		d.Created(ref)
	}
	return latest, err
}

// discard removes a partial draft, even if the call has been cancelled.
func discard(ctx context.Context, backend mail.Backend, ref mail.Ref) error {
	if ref == "" {
		return nil
	}
	ctx, stop := cleaningUp(ctx)
	defer stop()
	return backend.Discard(ctx, ref)
}

// cleaningUp gives a short context that cancellation does not reach.
func cleaningUp(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
}
