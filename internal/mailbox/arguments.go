package mailbox

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

const (
	// longestQuotedID bounds a wrong id, where an error repeats it.
	longestQuotedID = 60
	// longestName is Exchange's limit for the name of a folder or category.
	longestName = 255
)

// tidyID forgives the letter case and white space of a short id.
func tidyID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// isID reports whether text is spelt like a short id of this kind.
func isID(text string, kind store.IDKind) bool { return store.KindOf(tidyID(text)) == kind }

// isMessageID reports whether id is spelt like a <Message-ID>.
func isMessageID(id string) bool {
	id = strings.TrimSpace(id)
	return strings.HasPrefix(id, "<") && strings.HasSuffix(id, ">")
}

// namesMessage reports whether id is spelt like a message's, in either form.
func namesMessage(id string) bool { return isMessageID(id) || isID(id, store.MessageID) }

func unknownID(what, id string) error {
	return mail.Errorf(mail.NotFound, "%q is not the id of %s", clip(id, longestQuotedID), what).
		WithHint("Copy it exactly from an earlier result, or look it up again.")
}

// checkIDs gives ids without repeats.
func checkIDs(ids []string, most int) ([]string, error) {
	switch {
	case len(ids) == 0:
		return nil, mail.Errorf(mail.InvalidArgument, "ids is empty").WithHint("Give the ids from an earlier result.")
	case len(ids) > most:
		return nil, mail.Errorf(mail.TooLarge, "%d ids were given, and one call takes %d", len(ids), most).
			WithHint("Give them in several calls.")
	}
	var distinct []string
	for _, id := range ids {
		distinct = appendNew(distinct, strings.TrimSpace(id))
	}
	return distinct, nil
}

func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

// pageLimits are the default and the ceiling of a tool's limit argument.
type pageLimits struct{ usual, most int }

func (p pageLimits) read(limit int, notes *Notes) (int, error) {
	switch {
	case limit < 0:
		return 0, mail.Errorf(mail.InvalidArgument, "limit is %d", limit).WithHint("Give 1 to %d, or leave it out for %d.", p.most, p.usual)
	case limit == 0:
		return p.usual, nil
	case limit > p.most:
		notes.warn("limit is at most %d", p.most)
	}
	return min(limit, p.most), nil
}

func checkName(what, name string) error {
	if strings.TrimSpace(name) == "" || len([]rune(name)) > longestName {
		return mail.Errorf(mail.InvalidArgument, "the name of %s must have 1 to %d characters", what, longestName)
	}
	return compose.CheckLine(what, name)
}
