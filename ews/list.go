package ews

import (
	"context"
	"encoding/xml"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// searchCap is the most that a restriction or AQS gives at once. AQS may give no more however it is paged.
	searchCap = 250
	// folderBatch is how many folders share a request for their first pages.
	folderBatch = 250
	// parallelFolders is how many folders are asked at once where each needs its own request. It leaves other calls a connection.
	parallelFolders = 6
)

type findItem struct {
	XMLName     xml.Name      `xml:"m:FindItem"`
	Traversal   string        `xml:"Traversal,attr"`
	Shape       itemShape     `xml:"m:ItemShape"`
	Page        *pageView     `xml:"m:IndexedPageItemView"`
	Period      *calendarView `xml:"m:CalendarView"`
	Restriction *restriction  `xml:"m:Restriction"`
	Order       *sortOrder    `xml:"m:SortOrder"`
	Folders     folderIDs     `xml:"m:ParentFolderIds"`
	AQS         string        `xml:"m:QueryString,omitempty"`
}

type sortOrder struct {
	Field struct {
		Order    string `xml:"Order,attr"`
		Property property
	} `xml:"t:FieldOrder"`
}

// list gives messages that have only a Ref and a Date.
func (b *backend) list(ctx context.Context, q mail.Query) mail.Stream {
	if tooCostly(q) {
		return notAsked(*q.Respelling)
	}
	start := cursor{query: q, indexed: needsIndex(q), size: searchCap}
	if q.Expect > 0 && !start.indexed {
		start.size = min(q.Expect, searchCap)
	}
	if q.OrWrapped && !q.Unindexed {
		return b.listWithWinmail(ctx, start)
	}
	return b.listFrom(ctx, start)
}

func (b *backend) listFrom(ctx context.Context, start cursor) mail.Stream {
	firstPages := b.firstPages(ctx, start)
	streams := make([]mail.Stream, len(firstPages))
	for i, folder := range start.query.Folders {
		streams[i] = b.listFolder(ctx, folder, start, firstPages[i])
	}
	return start.query.Order.Merge(streams...)
}

// firstPages gives a page for each folder. They share a request, unless that asks the index: Exchange refuses AQS over
// several folders (ecederstrand/exchangelib#567, #1022).
func (b *backend) firstPages(ctx context.Context, start cursor) []mail.Result[response] {
	folders, request := start.query.Folders, start.request
	pages, alone := make([]mail.Result[response], len(folders)), indexesOf(folders)
	if !start.indexed && len(folders) > 1 {
		pages = batch(ctx, b, reads, folderBatch, folders, func(part []mail.Folder) any { return request(part...) })
		alone = slices.DeleteFunc(alone, func(i int) bool { return !needsOwnRequest(pages[i]) })
	}
	slices.SortStableFunc(alone, func(i, j int) int { return mail.BySearchOrder(folders[i], folders[j]) })

	var group errgroup.Group
	group.SetLimit(parallelFolders)
	var fatal atomic.Pointer[error]
	for _, i := range alone {
		group.Go(func() error {
			defer jobs.RecoverInto(&pages[i].Err)
			if stopped := fatal.Load(); stopped != nil {
				pages[i].Err = *stopped
			} else if pages[i].Value, pages[i].Err = b.call(ctx, reads, request(folders[i])); pages[i].Err != nil && isFatal(pages[i].Err) {
				fatal.Store(&pages[i].Err)
			}
			return nil
		})
	}
	_ = group.Wait() // Each page has its own error.
	return pages
}

// listFolder goes on from a folder's first page.
func (b *backend) listFolder(ctx context.Context, folder mail.Folder, c cursor, first mail.Result[response]) mail.Stream {
	if c.indexed && c.query.Order == mail.OldestFirst {
		return b.listIndexFromOldest(ctx, folder, c, first)
	}
	return b.listPages(ctx, folder, &c, first)
}

func (b *backend) listPages(ctx context.Context, folder mail.Folder, c *cursor, first mail.Result[response]) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		r, err := first.Value, first.Err
		for err == nil {
			fresh := c.unseen(r.RootFolder.Items.List)
			for _, i := range fresh {
				if c.admits(i) && !yield(mail.Message{Ref: mail.Ref(i.ID.ID), Date: i.Received.Time}, nil) {
					return
				}
			}
			var more bool
			if more, err = c.advance(r.RootFolder, len(fresh)); !more {
				break
			}
			r, err = b.call(ctx, reads, c.request(folder))
		}
		if err != nil {
			yield(mail.Message{}, listingFailed(folder, err))
		}
	}
}

// needsOwnRequest reports whether a folder came off badly in a request for several. That can fail as a whole,
// or spend its page on the others.
func needsOwnRequest(shared mail.Result[response]) bool {
	if shared.Err != nil {
		return !isFatal(shared.Err)
	}
	v := shared.Value.RootFolder
	return len(v.Items.List) == 0 && (!v.Last || v.Total > 0)
}

// listingFailed makes one folder's failure a gap in the answer. A query that the server rejects stays an error.
func listingFailed(folder mail.Folder, err error) error {
	rejected := mail.CodeOf(err) == mail.InvalidArgument && !hasCode(err, "ErrorInvalidOperation")
	if rejected || isFatal(err) {
		return err
	}
	return incomplete(err, "the folder "+folder.Path+" was not searched to its end")
}
