package graph

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// maxPage keeps a page small enough not to time out at the server.
func maxPage(detail mail.Detail) int {
	switch detail {
	case mail.DetailEnvelope:
		return 500
	case mail.DetailHeaders:
		return 250
	}
	return 100
}

// list finds matches with a filter.
func (s search) list(ctx context.Context) findings { return s.pages(ctx, s.listing()) }

func (s search) listing() listing {
	if s.mostlySifts() {
		return s.siftingListing()
	}
	options := selection(s.Detail)
	if (s.HasAttachments != nil || s.TellWrapped) && s.Detail < mail.DetailPreview {
		options.expand += "," + expandAttachments // Only their list shows a winmail.dat, which is no file.
	}
	return listing{options: options, detail: s.Detail, maxSize: maxPage(s.Detail)}
}

// siftingListing is for where most of what comes will be dropped. Detail is then fetched for the matches alone.
func (s search) siftingListing() listing {
	return listing{options: s.siftingSelection(), detail: mail.DetailEnvelope, maxSize: maxPage(mail.DetailEnvelope)}
}

// mostlySifts reports whether the query asks for something that no filter can.
func (s search) mostlySifts() bool {
	return s.To != "" || s.Attachment != "" || value(s.HasAttachments) || s.wantsColleague()
}

// filtered is the query as a filter is given it.
func (s search) filtered() mail.Query {
	q := s.Query
	q.From = s.filterFrom
	return q
}

// listing is how to page through a filter.
type listing struct {
	options odata
	prefer  []string
	// detail is what options gives.
	detail  mail.Detail
	maxSize int
}

// pages asks for each page by date. The server's own next link counts messages, and so skips some
// when mail leaves the folder meanwhile. It is followed only through a second too crowded for one page.
func (s search) pages(ctx context.Context, l listing) findings {
	return func(yield func(found, error) bool) {
		next := s.firstQuery(l)
		position := position{order: s.Order}
		for {
			p, err := s.fetchPage(ctx, s.askPage(ctx, next))
			if isRejected(err) && next.simplify() {
				continue
			}
			if err != nil {
				yield(found{}, err)
				return
			}
			if next.asWritten != "" && position.seen == nil && !yield(found{}, mail.AccentGap(next.asWritten)) {
				return
			}
			fresh := position.advance(s.readMessages(p.GetValue()))
			next.link = value(p.GetOdataNextLink())
			matches := s.sift(fresh)
			if !yield(found{matches, next.detail}, nil) || next.link == "" {
				return
			}
			next.moveTo(position, len(fresh), len(p.GetValue()))
			s.spareBodies(&next, len(matches), len(fresh))
		}
	}
}

// spareBodies goes on with envelopes, and more at a time, after a page of which the filter let through mostly the wrong mail.
func (s search) spareBodies(next *pageQuery, matches, candidates int) {
	if next.detail >= mail.DetailPreview && next.link == "" && matches*pageGrowth < candidates {
		next.listing = s.siftingListing()
		next.size = next.maxSize / 2
	}
}

// moveTo drops the server's link for a date, after a page that listed some messages of which some were fresh.
func (q *pageQuery) moveTo(at position, fresh, listed int) {
	crowded := fresh == 0 || len(at.seen) > listed/2
	if len(at.seen) > 0 && (!crowded || q.size < q.maxSize) {
		if q.link = ""; at.order == mail.OldestFirst {
			q.since = at.second
		} else {
			q.before = at.second.Add(time.Second)
		}
		q.size = min(q.size*pageGrowth, q.maxSize)
	}
}

// pageGrowth is how much larger each page is than the last, once the reader has wanted more than it expected.
const pageGrowth = 4

// pageQuery is how the next page of a listing is asked for.
type pageQuery struct {
	listing
	clauses, exclusions []string
	since, before       time.Time
	size                int
	// shorter, if set, is clauses without the other spellings of name. asWritten is name once they are in use.
	shorter         []string
	name, asWritten string
	// link, if set, is the server's own, and takes the place of the rest.
	link string
}

func (s search) firstQuery(l listing) pageQuery {
	q := pageQuery{listing: l, exclusions: s.exclusions(), since: s.Since, before: s.Before, size: s.firstPage(l)}
	q.clauses = conditions(s.filtered(), mail.FragmentsInAnyWidth)
	// If the spellings make the filter too costly, a small mailbox is read through, but a large one cannot be.
	terms := slices.Concat(strings.Fields(s.filterFrom), s.Subject)
	isRespelt := func(term string) bool { return mail.TakesAccents(term) || len(mail.RareWidths(term)) > 0 }
	if i := slices.IndexFunc(terms, isRespelt); i >= 0 && s.total() > maxRecipientScan {
		q.shorter, q.name = conditions(s.filtered(), asWritten), terms[i]
	}
	return q
}

func (s search) askPage(ctx context.Context, q pageQuery) request {
	options := q.options
	options.filter = strings.Join(slices.Concat([]string{periodFilter(q.since, q.before)}, q.clauses, q.exclusions), " and ")
	options.orderBy, options.top = orderBy(s.Order), q.size
	r := s.request(ctx, options).preferring(q.prefer...)
	if q.link != "" {
		return r.follow(q.link)
	}
	return r
}

func orderBy(order mail.Order) string {
	if order == mail.OldestFirst {
		return "receivedDateTime asc"
	}
	return "receivedDateTime desc"
}

// simplify drops part of the filter, and reports whether there was any to drop. Which filters Graph takes,
// or finds too costly, is not documented. Sifting gives the same answer, unless only spellings are dropped.
func (q *pageQuery) simplify() bool {
	switch {
	case len(q.exclusions) > 0:
		q.exclusions = nil
	case q.shorter != nil:
		q.clauses, q.shorter, q.asWritten = q.shorter, nil, q.name
	case len(q.clauses) > 0:
		q.clauses, q.size, q.asWritten = nil, q.maxSize, ""
	default:
		return false
	}
	q.link = ""
	return true
}

func (s search) firstPage(l listing) int {
	size := s.Expect + 1
	switch {
	case s.Expect <= 0:
		return l.maxSize
	case s.mostlySifts():
		// Room for the mail that only sifting can rule out.
		size *= 8
	case s.only == "" && len(s.listed) == 0:
		// Room for mail in the folders that are not wanted.
		size *= 2
	}
	return min(size, l.maxSize)
}

// exclusions keeps the fullest of the unwanted folders, such as Junk and Trash, out of a query of the whole mailbox.
// A parent has too few copies to need that.
func (s search) exclusions() []string {
	if s.only != "" || s.ParentOf != nil {
		return nil
	}
	unwanted := slices.DeleteFunc(slices.Clone(s.known.lastTree()), func(f mail.Folder) bool { return s.wanted[f.ID] })
	slices.SortStableFunc(unwanted, func(a, b mail.Folder) int { return b.Total - a.Total })
	var clauses []string
	for _, f := range unwanted[:min(len(unwanted), maxExcludedFolders)] {
		clauses = append(clauses, "parentFolderId ne "+literal(string(f.ID)))
	}
	return clauses
}

// position is how far a listing has come: the last second so far, and what it held.
type position struct {
	order  mail.Order
	second time.Time
	seen   map[mail.Ref]bool
}

// advance gives the messages of a page that no earlier page had, in the page's own memory.
func (p *position) advance(messages []mail.Message) []mail.Message {
	fresh := messages[:0]
	for _, m := range messages {
		second := m.Date.Truncate(time.Second)
		if p.seen == nil || p.order.Precedes(p.second, second) {
			p.second, p.seen = second, map[mail.Ref]bool{}
		}
		if second.Equal(p.second) && !p.seen[m.Ref] {
			p.seen[m.Ref] = true
			fresh = append(fresh, m)
		}
	}
	return fresh
}
