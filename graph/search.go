package graph

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// maxSeparateFolders is how many folders are asked one by one. More are one query of the whole mailbox.
	maxSeparateFolders = 3
	// maxExcludedFolders bounds the folders that a filter leaves out. Any others are sifted out here.
	maxExcludedFolders = 8
	// maxRecipientScan is how many messages are worth reading through to find one recipient.
	maxRecipientScan = 5000
	// indexLag is how recent mail must be for the index not to be trusted with it.
	indexLag = 48 * time.Hour
)

// search is a query of one folder, or of the whole mailbox.
type search struct {
	*backend
	mail.Query
	// only is the one folder, or empty.
	only mail.FolderID
	// wanted is the query's folders, and listed those that Folders last gave.
	wanted, listed map[mail.FolderID]bool
	// spellings has those of each term of Text, for the index.
	spellings [][]string
	// filterFrom is the part of From that a filter is given.
	filterFrom string
	// indexFrom is whether the index is asked for From.
	indexFrom bool
}

// found is matches in order, which may still lack detail.
type found struct {
	messages []mail.Message
	detail   mail.Detail
}

type findings = iter.Seq2[found, error]

func (b *backend) Search(ctx context.Context, q mail.Query) mail.Stream {
	if q.Attachment != "" {
		q.Detail = max(q.Detail, mail.DetailPreview)
	}
	return b.withDrafts(ctx, q, b.searchFolders(ctx, q))
}

func (b *backend) searchFolders(ctx context.Context, q mail.Query) mail.Stream {
	var streams []mail.Stream
	for _, s := range b.searchesFor(q) {
		streams = append(streams, s.stream(ctx))
	}
	return q.Order.Merge(streams...)
}

// searchesFor gives a search for each of q's folders, or one for them all.
func (b *backend) searchesFor(q mail.Query) []search {
	// Each read of a reply looks for its parent. In a shared mailbox, the person may be let into only a few folders.
	forParent := q.ParentOf != nil && b.own && len(q.Folders) > 1
	if forParent || len(q.Folders) > maxSeparateFolders {
		return []search{{backend: b, Query: q, wanted: folderSet(q.Folders), listed: folderSet(b.known.lastTree())}}
	}
	searches := make([]search, len(q.Folders))
	for i, folder := range q.Folders {
		searches[i] = search{backend: b, Query: q, only: folder.ID}
		searches[i].Query.Folders = q.Folders[i : i+1]
	}
	return searches
}

func (s search) stream(ctx context.Context) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		var err error
		if s.filterFrom, err = s.withoutColleagues(ctx, s.From); err != nil {
			yield(mail.Message{}, err)
			return
		}
		for f, err := range s.find(ctx) {
			more := true
			if err == nil {
				more, err = s.deliver(ctx, f, yield)
			}
			if !more || err != nil && !s.report(err, yield) {
				return
			}
		}
	}
}

// report yields an error, and says whether the search goes on.
func (s search) report(err error, yield func(mail.Message, error) bool) bool {
	if s.only != "" && isAbsent(err) {
		yield(mail.Message{}, mail.Errorf(mail.Incomplete, "the folder %q was not searched: %w", s.Query.Folders[0].Path, err))
		return false
	}
	return yield(mail.Message{}, err) && mail.CodeOf(err) == mail.Incomplete
}

// deliver yields what was found, fetching missing detail a batch at a time. It reports whether the reader wants more.
func (s search) deliver(ctx context.Context, f found, yield func(mail.Message, error) bool) (bool, error) {
	for messages := range slices.Chunk(f.messages, maxBatch) {
		var err error
		unmatched := map[mail.Ref]bool{}
		for _, m := range messages {
			unmatched[m.Ref] = m.Unmatched
		}
		if f.detail < s.Detail {
			messages, err = s.fetchPresent(ctx, refsOf(messages), s.Detail)
		}
		for _, m := range messages {
			m.Unmatched = unmatched[m.Ref]
			if !yield(m, nil) {
				return false, nil
			}
		}
		if err != nil {
			return true, err
		}
	}
	return true, nil
}

// find prefers a filter, which is exact and never lags, to the index.
func (s search) find(ctx context.Context) findings {
	if s.Respelling != nil {
		return s.respell(ctx)
	}
	if s.Unindexed {
		return s.scanText(ctx)
	}
	if len(s.Text) > 0 || s.Native != "" {
		return s.index(ctx)
	}
	cut := time.Now().Add(-indexLag)
	if !s.tooMuchToSift() || s.MessageID != "" || s.MarkerKey != "" || !s.ChangedSince.IsZero() {
		return s.listOrAskIndex(ctx)
	}
	s.indexFrom = s.wantsColleague()
	return func(yield func(found, error) bool) {
		var periods []findings
		if recent, ok := s.within(cut, time.Time{}); ok {
			periods = append(periods, recent.list(ctx))
		}
		if older, ok := s.within(time.Time{}, cut); ok {
			periods = append(periods, older.index(ctx))
		}
		if s.Order == mail.OldestFirst {
			slices.Reverse(periods)
		}
		for _, period := range periods {
			if !forward(period, yield) {
				return
			}
		}
	}
}

// tooMuchToSift reports whether the search is for a person whom no filter finds, among much mail.
func (s search) tooMuchToSift() bool {
	return mail.IsAddress(s.To) && s.total() > maxRecipientScan || s.wantsColleague() && s.total() > maxSenderScan
}

// total is how many messages the query's folders hold.
func (s search) total() (total int) {
	for _, f := range s.Query.Folders {
		total += f.Total
	}
	return total
}

// forward passes findings on, and reports whether the reader wants more.
func forward(from findings, yield func(found, error) bool) bool {
	for f, err := range from {
		if !yield(f, err) {
			return false
		}
	}
	return true
}

// within narrows the search to a period, whose zero ends are open. It reports whether any of it is left.
func (s search) within(since, before time.Time) (search, bool) {
	if since.After(s.Since) {
		s.Since = since
	}
	if !before.IsZero() && (s.Before.IsZero() || before.Before(s.Before)) {
		s.Before = before
	}
	return s, s.Before.IsZero() || s.Since.Before(s.Before)
}

func (s search) request(ctx context.Context, options odata) request {
	if s.only != "" {
		return get(ctx, s.folder(s.only).Messages(), options)
	}
	return get(ctx, s.user.Messages(), options)
}

// sift drops what the server could not rule out. The messages need their attachments, if the query names one.
func (s search) sift(messages []mail.Message) []mail.Message {
	return slices.DeleteFunc(messages, func(m mail.Message) bool {
		q := s.Query
		if m.From.Email == "" {
			q.From = "" // A colleague's address may be only in a property that the index left out.
		}
		if m.Size == 0 {
			q.MinSize = 0 // So is the size.
		}
		if m.Wrapped {
			q.Attachment = "" // Its files are inside the one that is listed.
		}
		return !s.covers(m.Folder) || !q.Matches(m)
	})
}

// covers lets a folder through that was made since the folders were listed, so that the caller learns of it.
func (s search) covers(folder mail.FolderID) bool {
	return s.only != "" || s.wanted[folder] || len(s.listed) > 0 && !s.listed[folder]
}

// siftingSelection asks for just what sift needs.
func (s search) siftingSelection() odata {
	options := selection(mail.DetailEnvelope)
	if s.Attachment != "" || s.HasAttachments != nil || s.TellWrapped || s.OrWrapped && s.Unindexed {
		options.expand += "," + expandAttachments
	}
	return options
}
