package store

import "time"

// PutHandle keeps value, as JSON, under id until it expires. Members that the handle has stay.
func (tx *Tx) PutHandle(id string, value any, expires time.Time) error {
	return tx.exec(`INSERT INTO handles VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET expires = ?2, value = ?3`,
		id, millis(expires), toJSON(value))
}

// Handle reads a handle that has not expired into value, and reports whether there was one.
func (tx *Tx) Handle(id string, value any, now time.Time) (bool, error) {
	text, err := queryOne[string](tx, `SELECT value FROM handles WHERE id = ? AND expires > ?`, id, millis(now))
	if text == "" || err != nil {
		return false, err
	}
	return true, jsonColumn{value}.Scan(text)
}

// DropHandle forgets a handle and its members.
func (tx *Tx) DropHandle(id string) error { return tx.exec(`DELETE FROM handles WHERE id = ?`, id) }

// AddMember puts member at the end of a handle's set, unless it is there.
func (tx *Tx) AddMember(handle, member string) error {
	return tx.exec(`INSERT OR IGNORE INTO members VALUES (?, ?)`, handle, member)
}

// CountMembers gives the size of a handle's set.
func (tx *Tx) CountMembers(handle string) (int, error) {
	return queryOne[int](tx, `SELECT count(*) FROM members WHERE handle = ?`, handle)
}

// Members gives the first members of a handle's set.
func (tx *Tx) Members(handle string, limit int) ([]string, error) {
	return queryAll(tx, single[string], `SELECT member FROM members WHERE handle = ? ORDER BY rowid LIMIT ?`, handle, limit)
}
