package ews

import (
	"context"
	"encoding/xml"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// searchCap is the most that a restriction or AQS gives at once. AQS may give no more however it is paged.
	searchCap = 250
	// folderBatch is how many folders share a request for their first pages.
	folderBatch = 250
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
	start := cursor{query: q, indexed: needsIndex(q), size: searchCap}
	if q.Expect > 0 && !start.indexed {
		start.size = min(q.Expect, searchCap)
	}
	firstPages := batch(ctx, b, reads, folderBatch, q.Folders, func(part []mail.Folder) any { return start.request(part...) })
	streams := make([]mail.Stream, len(q.Folders))
	for i, folder := range q.Folders {
		streams[i] = b.listFolder(ctx, folder, start, firstPages[i])
	}
	return mail.MergeNewest(streams...)
}

// listFolder goes on from a folder's first page, which came in one request with those of the query's other folders.
func (b *backend) listFolder(ctx context.Context, folder mail.Folder, c cursor, first mail.Result[response]) mail.Stream {
	return func(yield func(mail.Message, error) bool) {
		r, err := first.Value, first.Err
		if len(c.query.Folders) > 1 && needsOwnRequest(first) {
			r, err = b.call(ctx, reads, c.request(folder))
		}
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

// needsOwnRequest reports whether a folder came off badly in a request for several. That can fail as a whole
// (ecederstrand/exchangelib#567), or spend its page on the others.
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
