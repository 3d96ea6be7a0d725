package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// Retention is how long actions, and with them keys and undo, are kept.
const Retention = 30 * 24 * time.Hour

// migrations[n] takes the format from version n to n+1. A released entry never changes, and nor do
// the JSON names of the values that are stored.
var migrations = []string{`
CREATE TABLE messages (
	id         TEXT PRIMARY KEY,
	mailbox    TEXT NOT NULL,
	ref        TEXT NOT NULL,
	message_id TEXT NOT NULL,
	date       INTEGER NOT NULL,
	likeness   TEXT NOT NULL,
	outgoing   INTEGER NOT NULL,
	has_twin   INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX messages_by_ref ON messages (mailbox, ref);

CREATE TABLE names (
	id    TEXT PRIMARY KEY,
	owner TEXT NOT NULL,
	name  TEXT NOT NULL,
	UNIQUE (owner, name)
) WITHOUT ROWID;

CREATE TABLE actions (
	id      TEXT PRIMARY KEY,
	mailbox TEXT NOT NULL,
	tool    TEXT NOT NULL,
	time    INTEGER NOT NULL,
	status  TEXT NOT NULL,
	summary TEXT NOT NULL,
	request TEXT NOT NULL
);
CREATE INDEX actions_by_request ON actions (request);
CREATE INDEX actions_by_status ON actions (status);

CREATE TABLE sends (
	action   TEXT PRIMARY KEY REFERENCES actions ON DELETE CASCADE,
	revision INTEGER NOT NULL,
	guard    TEXT NOT NULL,
	litter   INTEGER NOT NULL,
	details  TEXT NOT NULL
);
CREATE INDEX sends_by_guard ON sends (guard);
CREATE INDEX sends_with_litter ON sends (litter) WHERE litter;

CREATE TABLE send_keys (
	mailbox TEXT NOT NULL,
	key     TEXT NOT NULL,
	action  TEXT NOT NULL REFERENCES actions ON DELETE CASCADE,
	PRIMARY KEY (mailbox, key)
) WITHOUT ROWID;
CREATE INDEX send_keys_by_action ON send_keys (action);

CREATE TABLE steps (
	action  TEXT NOT NULL REFERENCES actions ON DELETE CASCADE,
	seq     INTEGER NOT NULL,
	state   TEXT NOT NULL,
	target  TEXT NOT NULL,
	details TEXT NOT NULL,
	PRIMARY KEY (action, seq)
) WITHOUT ROWID;

CREATE TABLE counters (
	name   TEXT NOT NULL,
	action TEXT NOT NULL,
	time   INTEGER NOT NULL,
	count  INTEGER NOT NULL
);

CREATE TABLE handles (
	id      TEXT PRIMARY KEY,
	expires INTEGER NOT NULL,
	value   TEXT NOT NULL
);
CREATE INDEX handles_by_expiry ON handles (expires);

CREATE TABLE members (
	handle TEXT NOT NULL REFERENCES handles ON DELETE CASCADE,
	member TEXT NOT NULL,
	UNIQUE (handle, member)
);
`}

func (s *Store) upgrade(tx *Tx) error {
	version, err := queryOne[int](tx, `PRAGMA user_version`)
	switch {
	case err != nil:
		return err
	case version == 0:
		return s.damaged(errors.New("it is empty"))
	case version > len(migrations):
		return mail.Errorf(mail.Unavailable, "the database %s has format %d, and this m365mail knows only %d",
			s.path(), version, len(migrations)).
			WithHint("Upgrade m365mail.")
	}
	if err := tx.migrate(version, migrations); err != nil {
		return err
	}
	return s.prune(tx, time.Now())
}

func (tx *Tx) migrate(from int, steps []string) error {
	for version := from; version < len(steps); version++ {
		if err := tx.exec(fmt.Sprintf("%s; PRAGMA user_version = %d", steps[version], version+1)); err != nil {
			return err
		}
	}
	return nil
}

// prune forgets what has expired. A scheduled send stays until it has been seen to leave, so that it can be cancelled.
func (s *Store) prune(tx *Tx, now time.Time) error {
	old, err := queryAll(tx, single[string], `DELETE FROM actions WHERE time < ? AND status != ? RETURNING id`,
		millis(now.Add(-Retention)), Scheduled)
	for _, action := range old {
		s.removeLock(action)
	}
	return errors.Join(err,
		tx.exec(`DELETE FROM handles WHERE expires < ?`, millis(now)),
		tx.exec(`DELETE FROM counters WHERE time < ?`, millis(now.Add(-time.Hour))))
}
