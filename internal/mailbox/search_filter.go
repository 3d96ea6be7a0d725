package mailbox

import (
	"context"
	"iter"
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
	for name, value := range map[string]string{
		"text": f.Text, "from": f.From, "to": f.To, "subject": f.Subject, "attachment": f.Attachment, "category": f.Category, "native_query": f.NativeQuery,
	} {
		if err := checkTerm(name, value); err != nil {
			return search{}, err
		}
	}
	since, before, err := s.period(f.Since, f.Before)
	return search{Filter: f, Since: since, Before: before, Newest: map[string]position{}}, err
}

// period reads a since and a before argument. One that is left out gives the zero time.
func (s *Service) period(sinceArg, beforeArg string) (since, before time.Time, err error) {
	if since, err = s.readTime("since", sinceArg, when.Parse); err != nil {
		return since, before, err
	}
	if before, err = s.readTime("before", beforeArg, when.Parse); err != nil {
		return since, before, err
	}
	if !before.IsZero() && !before.After(since) {
		err = mail.Errorf(mail.InvalidArgument, "before (%s) is not after since (%s)", s.stamp(before), s.stamp(since)).
			WithHint("before is exclusive: for one day, give the next day as before.")
	}
	return since, before, err
}

func (s *Service) readTime(name, text string, parse func(string, time.Time) (time.Time, error)) (time.Time, error) {
	if strings.TrimSpace(text) == "" {
		return time.Time{}, nil
	}
	t, err := parse(text, s.now())
	if err != nil {
		return t, mail.Errorf(mail.InvalidArgument, "%s: %w", name, err).WithHint("It is now %s %s.", s.now().Weekday(), s.stamp(s.now()))
	}
	return t.Truncate(time.Second), nil
}

// query is the search for one mailbox, at no less than detail.
func (se search) query(ctx context.Context, b *box, detail mail.Detail) (mail.Query, error) {
	f := se.Filter
	q := mail.Query{
		Text: mail.Terms(f.Text), Native: strings.TrimSpace(f.NativeQuery),
		From: loosePerson(personIn(b, f.From)), To: loosePerson(personIn(b, f.To)), Subject: aroundApostrophes(mail.Terms(f.Subject)...),
		Attachment: strings.TrimSpace(f.Attachment), Category: strings.TrimSpace(f.Category), Since: se.Since, Before: se.Before,
		Unread: f.Unread, Flagged: f.Flagged, Focused: f.Focused, HasAttachments: f.HasAttachments, Detail: detail,
	}
	if f.Kind != "" {
		q.Detail = max(q.Detail, mail.DetailHeaders)
	}
	if q.Attachment != "" {
		q.Detail = max(q.Detail, mail.DetailPreview)
	}
	if _, isDomain := mail.AsDomain(se.GroupKey); q.From == "" && se.GroupBy != groupByFolder && (isDomain || mail.IsAddress(se.GroupKey)) {
		q.From = se.GroupKey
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

func (se search) folders(ctx context.Context, b *box) ([]mail.Folder, error) {
	name := tidyPath(se.Filter.Folder)
	if se.namesFolder() {
		_, folder, err := b.folder(ctx, name, known)
		if err == nil && folder.NoSelect {
			err = mail.Errorf(mail.InvalidArgument, "%q holds only other folders", folder.Path).WithHint("list_folders shows them.")
		}
		return []mail.Folder{folder}, err
	}
	tree, err := b.folders(ctx, recent)
	if err != nil {
		return nil, err
	}
	if name != "" {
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

// run streams the matches of q, which query gave, that also pass the parts of the search that only we can judge.
func (se search) run(ctx context.Context, b *box, q mail.Query, at *position) iter.Seq2[item, error] {
	return func(yield func(item, error) bool) {
		exact := mail.Query{From: personIn(b, se.Filter.From), To: personIn(b, se.Filter.To), Subject: mail.Terms(se.Filter.Subject)}
		for it, err := range b.matches(ctx, q, at) {
			if err == nil && (!exact.MatchesEnvelope(it.Message) ||
				se.Filter.Kind != "" && render.Kind(it.Message) != se.Filter.Kind || se.GroupBy != "" && groupKey(se.GroupBy, it) != se.GroupKey) {
				continue
			}
			if !yield(it, err) {
				return
			}
		}
	}
}
