package imap

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/content/mailparse"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// A message whose structure the server cannot describe is parsed here, up to these many bytes of it.
	rawPreviewLimit = 256 << 10
	rawFullLimit    = 50 << 20
	// rawPrefix begins the ids of such a message's attachments.
	rawPrefix = "raw"
	// maxGarbled is how many broken messages in a batch are singled out. Each costs a new connection.
	maxGarbled = 3
)

// reading is what a caller wants of some messages.
type reading struct {
	detail mail.Detail
	// start is when the caller began. The server's view of a folder must be no older.
	start time.Time
	// wanted, if set, says from its envelope whether a message's text is needed.
	wanted func(mail.Message) bool
}

func (r reading) needsText(m mail.Message) bool {
	return r.detail >= mail.DetailPreview && (r.wanted == nil || r.wanted(m))
}

func (b *backend) Fetch(ctx context.Context, refs []mail.Ref, detail mail.Detail) []mail.Result[mail.Message] {
	return b.load(ctx, refs, reading{detail: detail, start: time.Now()})
}

func (b *backend) fetchOne(ctx context.Context, ref mail.Ref, detail mail.Detail) (mail.Message, error) {
	result := b.Fetch(ctx, []mail.Ref{ref}, detail)[0]
	return result.Value, result.Err
}

func (b *backend) load(ctx context.Context, refs []mail.Ref, r reading) []mail.Result[mail.Message] {
	t, err := b.tree(ctx)
	if err != nil {
		return mail.Failed[mail.Message](len(refs), err)
	}
	drafts, _ := t.withRole(mail.RoleDrafts)
	results := make([]mail.Result[mail.Message], len(refs))
	groups := batches(refs, results)
	loaders := make([]*loader, len(groups))
	for i, group := range groups {
		loaders[i] = &loader{
			reading: r, uidSpace: group.uidSpace, uids: slices.Compact(slices.Sorted(slices.Values(group.uids))),
			pool: b.pool, shapes: &b.shapes, inDrafts: group.folder == drafts, loaded: outcomes[mail.Message]{},
		}
	}
	b.pool.describeAll(ctx, loaders)
	ended := jobs.Each(loaders, parallelFolders, func(l *loader) (*loader, error) { return l, l.load(ctx) })
	for i, l := range loaders {
		l.loaded.report(groups[i], ended[i].Err, results)
	}
	return results
}

// loader reads messages from one folder.
type loader struct {
	reading
	uidSpace
	uids     []goimap.UID
	pool     *pool
	shapes   *shapes
	inDrafts bool
	// described is nil unless describeAll has fetched it.
	described records
	loaded    outcomes[mail.Message]
}

// load reads by structure, and reads a message raw only if that fails.
func (l *loader) load(ctx context.Context) error {
	if l.described != nil && l.loadDescribed(ctx) {
		return nil
	}
	broken, err := l.loadByStructure(ctx, l.uids)
	if err != nil {
		return err
	}
	for _, uid := range broken {
		err := l.pool.do(ctx, l.folder, func(c *conn) error { return l.loadRaw(c, uid) })
		if isIsolated(err) {
			l.loaded[uid] = mail.Result[mail.Message]{Err: err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// loadByStructure gives the messages that it could not read. One such makes go-imap drop the connection,
// so it is singled out, and the rest are asked for again.
func (l *loader) loadByStructure(ctx context.Context, uids []goimap.UID) (broken []goimap.UID, err error) {
	for len(uids) > 0 {
		var described records
		var texts textsAhead
		var partless []goimap.UID
		reached := false
		err := l.pool.do(ctx, l.folder, func(c *conn) (err error) {
			errFolder := c.readInSpace(l.uidSpace, l.start, func() { described, texts, err = l.describe(c, uids) })
			reached = errFolder == nil
			if errFolder != nil || err != nil {
				return cmp.Or(errFolder, err)
			}
			partless, err = l.fill(ctx, c, described, texts)
			return err
		})
		if err == nil {
			return append(broken, partless...), nil
		}
		if !reached || !isIsolated(err) {
			return nil, err
		}
		culprit := slices.IndexFunc(uids, func(uid goimap.UID) bool { return described[uid] == nil })
		if culprit < 0 || len(broken) == maxGarbled {
			return append(broken, uids...), nil
		}
		broken = append(broken, uids[culprit])
		uids = slices.Delete(uids, culprit, culprit+1)
	}
	return broken, nil
}

func (l *loader) items() goimap.FetchOptions {
	items := headerItems()
	if l.detail == mail.DetailEnvelope && !l.inDrafts {
		items = headerItems(envelopeFields...)
	}
	items.BodyStructure = &goimap.FetchItemBodyStructure{Extended: true}
	return items
}

// fill makes messages of records, with their text if that is wanted. It gives those whose parts the server did not find.
func (l *loader) fill(ctx context.Context, c *conn, described records, texts textsAhead) (partless []goimap.UID, err error) {
	kinds, err := c.kinds(described.visible())
	if err != nil {
		return nil, err
	}
	messages, layouts := map[goimap.UID]mail.Message{}, map[goimap.UID]*layout{}
	for uid, r := range described.visible() {
		m, parts := l.envelope(r), newLayout(r.BodyStructure)
		l.shapes.keep(location{l.uidSpace, uid}, parts)
		m.ServerKind, m.HasAttachments = kinds[uid], parts.hasFiles()
		m.Wrapped = slices.ContainsFunc(parts.attachments(), mail.Attachment.IsWrapper)
		m.HidesText = m.Wrapped
		m.Generated = m.Generated || parts.generated
		switch {
		case !l.needsText(m):
			messages[uid] = m
		case parts.partless() && r.RFC822Size > int64(len(content(r))):
			partless = append(partless, uid)
		default:
			messages[uid], layouts[uid] = m, parts
		}
	}
	gone, err := c.readTexts(ctx, layouts, texts, l.detail)
	if err != nil {
		return nil, err
	}
	for _, uid := range gone {
		delete(messages, uid)
	}
	for uid, m := range messages {
		if parts := layouts[uid]; parts != nil {
			parts.complete(&m, l.detail)
		}
		l.loaded[uid] = mail.Result[mail.Message]{Value: m}
	}
	return partless, nil
}

func (l *loader) envelope(r *record) mail.Message {
	m := l.message(r)
	// Not every client flags its drafts. Mail that was received and then filed in Drafts is none.
	received := m.Header.Get("Received") != "" || m.Header.Get("Return-Path") != ""
	m.Draft = m.Draft || l.inDrafts && !received
	if l.detail == mail.DetailEnvelope {
		m.Header = nil
	}
	return m
}

func (l *loader) loadRaw(c *conn, uid goimap.UID) error {
	limit := int64(rawPreviewLimit)
	if l.detail == mail.DetailFull {
		limit = rawFullLimit
	}
	items := sectionItems(nil, 0, limit)
	items.Flags, items.InternalDate = true, true
	r, err := c.fetchAt(location{l.uidSpace, uid}, l.start, items)
	if err != nil {
		return err
	}
	source := content(r)
	r.BodySection[0].Bytes = source[:mailparse.HeaderLength(source)]
	m := l.envelope(r)
	parsed, err := mailparse.Parse(bytes.NewReader(source))
	if err != nil {
		return mail.AsError(err)
	}
	m.HasAttachments, m.Generated, m.ServerKind = parsed.HasAttachments, parsed.Generated, parsed.ServerKind
	m.Wrapped = slices.ContainsFunc(parsed.Attachments, mail.Attachment.IsWrapper)
	m.HidesText = m.Wrapped
	if l.detail >= mail.DetailPreview {
		m.Body, m.Attachments, m.Problems = parsed.Body, parsed.Attachments, parsed.Problems
		for i := range m.Attachments {
			m.Attachments[i].ID = rawPrefix + strconv.Itoa(i)
		}
		if int64(len(source)) >= limit {
			m.Problems = append(m.Problems, "the server could not describe the message, and only its start was read")
		}
	}
	l.loaded[uid] = mail.Result[mail.Message]{Value: m}
	return nil
}

// fetchAt gives items of one message, as the server has had it since start.
func (c *conn) fetchAt(at location, start time.Time, items goimap.FetchOptions) (*record, error) {
	var found records
	var errFetch error
	err := c.readInSpace(at.uidSpace, start, func() { found, errFetch = c.fetch([]goimap.UID{at.uid}, items) })
	if err := cmp.Or(err, errFetch); err != nil {
		return nil, err
	}
	if r := found.visible()[at.uid]; r != nil {
		return r, nil
	}
	return nil, messageGone()
}
