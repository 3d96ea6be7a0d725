package mailbox

import (
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// handleLife is how long a search handle or a paging cursor works.
const handleLife = 7 * 24 * time.Hour

// tagged keeps one tool's cursor from being read as another's.
type tagged[T any] struct {
	For   string `json:"for"`
	Value T      `json:"value"`
}

// putCursor stores where a tool's next page begins, and gives a short id for it.
func putCursor[T any](s *Service, tool string, value T) (string, error) {
	id := store.NewID(store.CursorID)
	return id, keepCursor(s, tool, id, value)
}

func keepCursor[T any](s *Service, tool, id string, value T) error {
	return s.store.Update(func(tx *store.Tx) error {
		return tx.PutHandle(id, tagged[T]{tool, value}, s.now().Add(handleLife))
	})
}

func getCursor[T any](s *Service, tool, id string) (T, error) {
	var stored tagged[T]
	found := false
	err := s.store.View(func(tx *store.Tx) (err error) {
		if id = tidyID(id); store.KindOf(id) != store.CursorID {
			return nil
		}
		var tag tagged[any]
		if found, err = tx.Handle(id, &tag, s.now()); found && tag.For == tool {
			_, err = tx.Handle(id, &stored, s.now())
		}
		return err
	})
	if err == nil && stored.For != tool {
		err = mail.Errorf(mail.NotFound, "%q is not a cursor of %s, or has expired", clip(id, 40), tool).WithHint("Call it again without a cursor.")
	}
	return stored.Value, err
}

// tidyID forgives the letter case and white space of a short id.
func tidyID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }
