package graph

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
)

var _ mail.Prefetcher = (*backend)(nil)

// FoldersBeside puts the first page of a list in the first batch of folders.
func (b *backend) FoldersBeside(ctx context.Context, likely mail.Query) ([]mail.Folder, *mail.Prefetched, error) {
	searches := b.likelyLists(ctx, likely)
	requests := make([]request, len(searches))
	for i, s := range searches {
		requests[i] = s.askFirstPage(ctx)
	}
	tree, answers, err := b.readFolders(ctx, requests)
	if err != nil {
		return nil, nil, err
	}
	pages := &mail.Prefetched{}
	for i, s := range searches {
		if id := b.known.id(s.only); id != "" {
			s.only = id // The search will ask by id, and not by the well-known name.
		}
		pages.Keep(s.askFirstPage(ctx).key(), answers[i])
	}
	return tree, pages, nil
}

// likelyLists gives the searches that q is made of, if they begin with a filter that can be written without a request.
func (b *backend) likelyLists(ctx context.Context, q mail.Query) (lists []search) {
	if q.From != "" && b.identity.Load() == nil || q.Attachment != "" {
		return nil
	}
	filterFrom, _ := b.withoutColleagues(ctx, q.From) // It needs no request, and so cannot fail.
	for _, s := range b.searchesFor(q) {
		if len(q.Folders) == 1 && s.only == "" {
			if s.only = wellKnownName(q.Folders[0].Role); s.only == "" {
				return nil
			}
		}
		if s.filterFrom = filterFrom; s.Respelling == nil && !s.Unindexed && len(s.Text) == 0 && s.Native == "" && !s.tooMuchToSift() {
			lists = append(lists, s)
		}
	}
	return lists
}

func wellKnownName(role mail.Role) mail.FolderID {
	for name, its := range wellKnownRoles() {
		if its == role {
			return name
		}
	}
	return ""
}

func (s search) askFirstPage(ctx context.Context) request {
	return s.askPage(ctx, s.firstQuery(s.listing()))
}

// key tells a GET from any that could have another answer.
func (r request) key() string { return r.url + " " + r.preferences() }

// fetchPage makes a request, unless its answer came beside the folders.
func (s search) fetchPage(ctx context.Context, r request) (page[wireMessage], error) {
	if a, kept := s.Prefetched.Take(r.key()); kept {
		return decodeWirePage[wireMessage](a)
	}
	a, release := s.callBriefly(ctx, r)
	defer release()
	return decodeWirePage[wireMessage](a)
}
