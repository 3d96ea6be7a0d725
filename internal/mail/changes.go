package mail

import (
	"context"
	"time"
)

// ChangeFeed is a Backend that can tell what has arrived in a folder.
type ChangeFeed interface {
	// Changes gives the messages that appeared in folder since state, at DetailEnvelope, and the state to
	// ask with next. It may also give older messages that merely changed, and may give one twice. An empty
	// state starts a feed that need not cover mail received before since; its first answer may list
	// what is there. If nothing has appeared, it may wait up to wait for something to. A state that the
	// server no longer knows is [Conflict].
	Changes(ctx context.Context, folder Folder, state string, since time.Time, wait time.Duration) ([]Message, string, error)
}
