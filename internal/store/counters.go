package store

import "time"

// Counter is a rate that policy limits by the hour.
type Counter string

// The counters.
const (
	SendCounter   Counter = "sends"
	DeleteCounter Counter = "deletes"
)

// Allowance gives how much of limit is left for the past hour, and when more becomes free.
func (tx *Tx) Allowance(counter Counter, limit int, now time.Time) (left int, more time.Time, err error) {
	type use struct {
		count  int
		oldest time.Time
	}
	used, err := first(queryAll(tx, func(u *use) []any { return []any{&u.count, timeColumn{&u.oldest}} },
		`SELECT coalesce(sum(count), 0), coalesce(min(time), ?) FROM counters WHERE name = ? AND time > ? AND count > 0`,
		millis(now), counter, millis(now.Add(-time.Hour))))
	return max(0, limit-used.count), used.oldest.Add(time.Hour), err
}

// Spend counts n against a counter.
func (tx *Tx) Spend(counter Counter, action string, n int, now time.Time) error {
	return tx.exec(`INSERT INTO counters VALUES (?, ?, ?, ?)`, counter, action, millis(now), n)
}

// Refund takes back n of what an action last spent, for what certainly did not happen.
func (tx *Tx) Refund(counter Counter, action string, n int) error {
	return tx.exec(`UPDATE counters SET count = max(0, count - ?)
		WHERE rowid = (SELECT max(rowid) FROM counters WHERE name = ? AND action = ?)`, n, counter, action)
}
