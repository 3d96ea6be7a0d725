package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

var searchLimits = pageLimits{usual: 25, most: 500}

// SearchArgs are the arguments of search_messages.
type SearchArgs struct {
	Filter
	GroupBy string `json:"group_by"`
	Limit   int    `json:"limit"`
	Cursor  string `json:"cursor"`
}

// SearchResult is the result of search_messages. It has messages or groups.
type SearchResult struct {
	Messages []Card  `json:"messages,omitzero"`
	Groups   []Group `json:"groups,omitzero"`
	Search   string  `json:"search,omitempty"`
	Total    *int    `json:"total,omitempty"`
	Cursor   string  `json:"cursor,omitempty"`
	Notes
}

// searchPage is a search with how far it has been shown. It is stored behind a cursor.
type searchPage struct {
	Search  search `json:"search"`
	Handle  string `json:"handle"`
	GroupBy string `json:"group_by,omitempty"`
	// Shown counts the messages or groups so far.
	Shown int                 `json:"shown"`
	At    map[string]position `json:"at,omitempty"`
	// Gaps is set once part of the search has failed, so that no total is claimed.
	Gaps bool `json:"gaps,omitempty"`
}

// SearchMessages gives one page of matches, or of groups of them.
func (s *Service) SearchMessages(ctx context.Context, args SearchArgs) (*SearchResult, error) {
	result := &SearchResult{}
	limit, err := searchLimits.read(args.Limit, &result.Notes)
	if err != nil {
		return nil, err
	}
	page, err := s.searchPage(args)
	if err != nil {
		return nil, err
	}
	boxes, err := s.boxesOf(page.Search.Filter.Account)
	if err != nil {
		return nil, err
	}
	s.noteWithheld(&result.Notes)
	args.noteOtherSpelling(&result.Notes)
	if page.GroupBy != "" {
		err = s.listGroups(ctx, boxes, page, limit, result)
	} else {
		err = s.listMatches(ctx, boxes, page, limit, result)
	}
	if result.Total != nil && *result.Total == 0 {
		page.Search.Filter.explainNoMatch(&result.Notes)
	}
	return result, err
}

func (s *Service) searchPage(args SearchArgs) (searchPage, error) {
	if args.Cursor == "" {
		se, err := s.newSearch(args.Filter)
		return searchPage{Search: se, GroupBy: args.GroupBy}, err
	}
	page, err := getCursor[searchPage](s, "search_messages", args.Cursor)
	if err != nil {
		return page, err
	}
	given, stored := args.Filter, page.Search.Filter
	given.Account, stored.Account = "", ""
	// Digests compare what the filters' pointers point at.
	if given != (Filter{}) && store.Digest(given) != store.Digest(stored) {
		return page, mail.Errorf(mail.InvalidArgument, "the cursor belongs to a search with other arguments").
			WithHint("Give the cursor alone, or leave it out to search afresh.")
	}
	return page, nil
}
