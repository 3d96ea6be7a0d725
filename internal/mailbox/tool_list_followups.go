package mailbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
	"github.com/m365mail/m365mail/internal/when"
)

const (
	toAnswer      = "to_answer"
	awaitingReply = "awaiting_reply"

	defaultFollowupPeriod = "7d"
	// mostWeighed bounds the mail that one list of follow-ups is worked out from.
	mostWeighed = 5000
)

var followupLimits = pageLimits{usual: 25, most: 100}

// FollowupKinds are the values of list_followups' kind, the default first.
var FollowupKinds = []string{toAnswer, awaitingReply}

// FollowupArgs are the arguments of list_followups.
type FollowupArgs struct {
	Account string `json:"account"`
	Kind    string `json:"kind"`
	Since   string `json:"since"`
	Limit   int    `json:"limit"`
	Cursor  string `json:"cursor"`
}

// Followup is the newest message of a conversation that still lacks an answer.
type Followup struct {
	Card
	// OnlyCc is set where the person was merely copied in.
	OnlyCc bool `json:"only_cc,omitempty"`
	// Draft is the id of a reply, or a reminder, that waits in Drafts.
	Draft string `json:"draft,omitempty"`
}

// FollowupResult is the result of list_followups.
type FollowupResult struct {
	Messages []Followup `json:"messages"`
	Since    string     `json:"since"`
	Total    *int       `json:"total,omitempty"`
	Cursor   string     `json:"cursor,omitempty"`
	Notes
}

// followupPage is stored behind a cursor. Each page is worked out afresh, so it knows of replies made since the last.
type followupPage struct {
	Mailbox string `json:"mailbox"`
	Kind    string `json:"kind"`
	// Period is since as it was written.
	Period string    `json:"period"`
	Since  time.Time `json:"since"`
	At     position  `json:"at"`
}

// ListFollowups lists the mail that the person has not answered, or that others have not, newest first.
func (s *Service) ListFollowups(ctx context.Context, args FollowupArgs) (*FollowupResult, error) {
	result := &FollowupResult{Messages: []Followup{}}
	limit, err := followupLimits.read(args.Limit, &result.Notes)
	if err != nil {
		return nil, err
	}
	page, err := s.followupPage(args)
	if err != nil {
		return nil, err
	}
	b, err := s.storedBox(page.Mailbox)
	if err != nil {
		return nil, err
	}
	s.noteWithheld(&result.Notes)
	turns, whole, err := b.turnsSince(ctx, page.Since, &result.Notes)
	if err != nil {
		return nil, err
	}
	open := looseEnds(turns, page.Kind)
	result.Since = s.stamp(page.Since)
	if whole {
		result.Total = new(len(open))
	}
	behind := page.At.behind()
	open = slices.DeleteFunc(open, func(end looseEnd) bool { return behind(end.Message) })
	done, err := s.describeFollowups(ctx, open[:min(limit, len(open))], result)
	if err == nil && done < len(open) {
		for _, end := range open[:done] {
			page.At.pass(end.Message)
		}
		result.Cursor, err = putCursor(s, "list_followups", page)
	}
	return result, err
}

func (s *Service) followupPage(args FollowupArgs) (followupPage, error) {
	b, err := s.box(args.Account)
	if err != nil {
		return followupPage{}, err
	}
	period := strings.TrimSpace(args.Since)
	if args.Cursor == "" {
		period = cmp.Or(period, defaultFollowupPeriod)
		since, err := s.readTime("since", period, when.Parse)
		return followupPage{Mailbox: b.address, Kind: cmp.Or(args.Kind, toAnswer), Period: period, Since: since}, err
	}
	page, err := getCursor[followupPage](s, "list_followups", args.Cursor)
	if err != nil {
		return page, err
	}
	otherAccount := args.Account != "" && b.address != page.Mailbox
	otherKind := args.Kind != "" && args.Kind != page.Kind
	otherPeriod := period != "" && period != page.Period
	if otherAccount || otherKind || otherPeriod {
		return page, mail.Errorf(mail.InvalidArgument, "the cursor belongs to a list with other arguments").
			WithHint("Give the cursor alone, or leave it out to list afresh.")
	}
	return page, nil
}

// turnsSince reads the headers of a period's mail in one search. An answer is newer than its question,
// so whatever part of the period is reached is judged rightly. It reports whether that was all of it.
func (b *box) turnsSince(ctx context.Context, since time.Time, notes *Notes) (turns []*turn, whole bool, _ error) {
	self, err := b.self(ctx)
	if err != nil {
		return nil, false, err
	}
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, false, err
	}
	if sent, ok := tree.withRole(mail.RoleSent); !ok || tree.withheld[sent.ID] {
		notes.warn("there is no Sent folder to look in, so the person's own mail may be overlooked")
	}
	own := append([]string{self.Email}, self.Aliases...)
	// Trash is read too, because an answer that was deleted was still given.
	q := mail.Query{Folders: tree.searchable(mail.RoleJunk), Since: since, Detail: mail.DetailHeaders}
	whole, reached, err := b.skim(ctx, q, mostWeighed, notes, func(it item) { turns = append(turns, newTurn(it, tree, own)) })
	if !reached.IsZero() {
		notes.warn("the period holds too much mail: the list goes back only to %s; search_messages finds what is older",
			b.service.stamp(reached))
	}
	return turns, whole, err
}

// describeFollowups fetches previews for one page alone, and gives how many of ends it has dealt with.
func (s *Service) describeFollowups(ctx context.Context, ends []looseEnd, result *FollowupResult) (int, error) {
	ids, drafts := make([]string, len(ends)), make([]string, len(ends))
	err := s.store.Update(func(tx *store.Tx) (err error) {
		for i, end := range ends {
			if ids[i], err = tx.Identify(end.stored()); err != nil {
				return err
			}
			if end.draft == nil {
				continue
			}
			if drafts[i], err = tx.Identify(end.draft.stored()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return s.previews(ctx, ids, &result.Notes, func(i int, card Card) {
		result.Messages = append(result.Messages, Followup{Card: card, OnlyCc: ends[i].onlyCc, Draft: drafts[i]})
	})
}
