package store

import (
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// Message is what a short id stands for, with enough to find the message again after a move made elsewhere.
type Message struct {
	ID        string
	Mailbox   string
	Ref       mail.Ref
	MessageID string
	Date      time.Time
	// Likeness is a digest of what a move leaves alone. It is empty for a draft, which can change.
	Likeness string
	// Outgoing tells the Sent copy of a mail to oneself from the received one.
	Outgoing bool
	// HasTwin is set once another message with the same Likeness is known to exist. See [Tx.NoteTwins].
	HasTwin bool
}

// Message gives the zero value for an unknown id.
func (tx *Tx) Message(id string) (Message, error) {
	return first(queryAll(tx, func(m *Message) []any {
		return []any{&m.ID, &m.Mailbox, &m.Ref, &m.MessageID, timeColumn{&m.Date}, &m.Likeness, &m.Outgoing, &m.HasTwin}
	}, `SELECT id, mailbox, ref, message_id, date, likeness, outgoing, has_twin FROM messages WHERE id = ?`, id))
}

// IDOf gives the id of a message, or "" if it has none yet.
func (tx *Tx) IDOf(mailbox string, ref mail.Ref) (string, error) {
	return queryOne[string](tx, `SELECT id FROM messages WHERE mailbox = ? AND ref = ? ORDER BY rowid LIMIT 1`, mailbox, ref)
}

// Identify gives the id of m, making one if it has none. The Message-ID is compared too, in case a server uses a Ref again.
func (tx *Tx) Identify(m Message) (string, error) {
	id, err := queryOne[string](tx, `SELECT id FROM messages WHERE mailbox = ? AND ref = ? AND (message_id = ? OR likeness = '')
		ORDER BY rowid LIMIT 1`, m.Mailbox, m.Ref, m.MessageID)
	if id != "" || err != nil {
		return id, err
	}
	id = NewID(MessageID)
	return id, tx.exec(`INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, 0)`,
		id, m.Mailbox, m.Ref, m.MessageID, millis(m.Date), m.Likeness, m.Outgoing)
}

// Moved makes the ids of a message follow it to its new Ref.
func (tx *Tx) Moved(mailbox string, from, to mail.Ref) error {
	if from == to || to == "" {
		return nil
	}
	return tx.exec(`UPDATE messages SET ref = ? WHERE mailbox = ? AND ref = ?`, to, mailbox, from)
}

// NoteTwins records that two ids stand for separate messages that look alike.
func (tx *Tx) NoteTwins(one, other string) error {
	return tx.exec(`UPDATE messages SET has_twin = 1 WHERE id IN (?1, ?2) AND ?1 != ?2`, one, other)
}

// Refs lists the Refs of a mailbox's messages that have ids.
func (tx *Tx) Refs(mailbox string) ([]mail.Ref, error) {
	return queryAll(tx, single[mail.Ref], `SELECT DISTINCT ref FROM messages WHERE mailbox = ?`, mailbox)
}

// Repoint makes one id stand for the message that was found in place of its own.
func (tx *Tx) Repoint(id string, ref mail.Ref) error {
	return tx.exec(`UPDATE messages SET ref = ? WHERE id = ?`, ref, id)
}

// Name is what the id of an attachment or event stands for: something with a name that is unique for its owner,
// which is a message's id or a mailbox.
type Name struct {
	Owner, Name string
}

// NameID gives the id of name, making one if it has none.
func (tx *Tx) NameID(kind IDKind, name Name) (string, error) {
	err := tx.exec(`INSERT INTO names VALUES (?, ?, ?) ON CONFLICT (owner, name) DO NOTHING`, NewID(kind), name.Owner, name.Name)
	if err != nil {
		return "", err
	}
	return queryOne[string](tx, `SELECT id FROM names WHERE owner = ? AND name = ?`, name.Owner, name.Name)
}

// Name gives the zero value for an unknown id.
func (tx *Tx) Name(id string) (Name, error) {
	return first(queryAll(tx, func(n *Name) []any { return []any{&n.Owner, &n.Name} },
		`SELECT owner, name FROM names WHERE id = ?`, id))
}
