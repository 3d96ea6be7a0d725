package mailbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
	"github.com/m365mail/m365mail/internal/when"
)

// Filter is the arguments of search_messages that choose messages.
type Filter struct {
	Account        string    `json:"account,omitempty"`
	Folder         string    `json:"folder,omitempty"`
	Text           string    `json:"text,omitempty"`
	From           string    `json:"from,omitempty"`
	To             string    `json:"to,omitempty"`
	Subject        string    `json:"subject,omitempty"`
	Attachment     string    `json:"attachment,omitempty"`
	Since          string    `json:"since,omitempty"`
	Before         string    `json:"before,omitempty"`
	Unread         *bool     `json:"unread,omitempty"`
	Flagged        *bool     `json:"flagged,omitempty"`
	Focused        *bool     `json:"focused,omitempty"`
	HasAttachments *bool     `json:"has_attachments,omitempty"`
	Category       string    `json:"category,omitempty"`
	Kind           mail.Kind `json:"kind,omitempty"`
	NativeQuery    string    `json:"native_query,omitempty"`
}

// search is a filter as it was understood at one moment. It is stored behind a search handle.
type search struct {
	Filter Filter    `json:"filter"`
	Since  time.Time `json:"since,omitzero"`
	Before time.Time `json:"before,omitzero"`
	// GroupBy and GroupKey narrow the search to one group of its results.
	GroupBy  string `json:"group_by,omitempty"`
	GroupKey string `json:"group_key,omitempty"`

	// Newest is, for each mailbox with matches, the last that had arrived. With no Passed, all of that date had.
	Newest map[string]position `json:"newest,omitempty"`
	// Reached is how far the handle's set has been collected, and Frozen whether that is done.
	Reached map[string]position `json:"reached,omitempty"`
	Frozen  bool                `json:"frozen,omitempty"`
}

func (s *Service) newSearch(f Filter) (search, error) {
	if err := f.checkTerms(); err != nil {
		return search{}, err
	}
	period, err := s.readPeriod(f.Since, f.Before, when.Parse)
	if err != nil {
		return search{}, err
	}
	if !period.End.IsZero() && !period.End.After(period.Start) {
		return search{}, s.emptyPeriod(period).WithHint("before is exclusive: for one day, give the next day as before.")
	}
	return search{Filter: f, Since: period.Start, Before: period.End, Newest: map[string]position{}}, nil
}

// query is what one mailbox's server is asked, at no less than detail. It may select too much: see sieve.
func (se search) query(ctx context.Context, b *box, detail mail.Detail) (mail.Query, error) {
	f := se.Filter
	q := mail.Query{
		Text:       mail.Terms(f.Text),
		Native:     strings.TrimSpace(f.NativeQuery),
		From:       cmp.Or(loosePerson(personIn(b, f.From)), se.groupSender()),
		To:         loosePerson(personIn(b, f.To)),
		Subject:    aroundApostrophes(mail.Terms(f.Subject)...),
		Attachment: strings.TrimSpace(f.Attachment),
		Category:   strings.TrimSpace(f.Category),
		Detail:     detail,

		Since: se.Since, Before: se.Before,
		Unread: f.Unread, Flagged: f.Flagged, Focused: f.Focused, HasAttachments: f.HasAttachments,
	}
	if f.Kind != "" {
		q.Detail = max(q.Detail, mail.DetailHeaders)
	}
	if q.Attachment != "" {
		q.Detail = max(q.Detail, mail.DetailPreview)
	}
	backend, err := b.reader(ctx)
	if err != nil {
		return q, err
	}
	if f.Focused != nil && !backend.Traits().Focused {
		return q, mail.Errorf(mail.Unsupported, "%s has no Focused Inbox", b.name()).WithHint("Leave focused out.")
	}
	q.Folders, err = se.folders(ctx, b)
	return q, err
}

// groupSender is the address or domain of the group that the search is narrowed to, if it has one.
func (se search) groupSender() string {
	_, isDomain := mail.AsDomain(se.GroupKey)
	if se.GroupBy != groupByFolder && (isDomain || mail.IsAddress(se.GroupKey)) {
		return se.GroupKey
	}
	return ""
}

// sieve gives the test for the parts of the search that query leaves out or loosens.
func (se search) sieve(b *box) func(item) bool {
	f := se.Filter
	exact := mail.Query{From: personIn(b, f.From), To: personIn(b, f.To), Subject: mail.Terms(f.Subject)}
	return func(it item) bool {
		return exact.MatchesEnvelope(it.Message) &&
			(f.Kind == "" || render.Kind(it.Message) == f.Kind) &&
			(se.GroupBy == "" || groupKey(se.GroupBy, it) == se.GroupKey)
	}
}

func (se search) folders(ctx context.Context, b *box) ([]mail.Folder, error) {
	name := tidyPath(se.Filter.Folder)
	if se.namesFolder() {
		_, folder, err := b.folder(ctx, name, known)
		if err == nil && folder.NoSelect {
			err = holdsNoMail(folder)
		}
		return []mail.Folder{folder}, err
	}
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, err
	}
	if name != "" { // It is "all".
		return tree.searchable(), nil
	}
	folders := tree.searchable(mail.RoleJunk, mail.RoleTrash)
	if se.wantsUnsent() {
		folders = slices.DeleteFunc(folders, func(f mail.Folder) bool { return !tree.within(f, mail.RoleDrafts, mail.RoleOutbox) })
	}
	return folders, nil
}

func (se search) namesFolder() bool {
	name := tidyPath(se.Filter.Folder)
	return name != "" && !strings.EqualFold(name, "all")
}

func (se search) wantsUnsent() bool {
	return se.Filter.Kind == mail.KindDraft || se.Filter.Kind == mail.KindScheduled
}
