package store

import "time"

// Status is how far an action has come. Tools show it as it is.
type Status string

// The statuses of a send, in the order that it can pass through them.
const (
	Preparing  Status = "preparing"
	Prepared   Status = "prepared"
	Submitting Status = "submitting"
	Throttled  Status = "throttled"
	Unknown    Status = "unknown"
	Scheduled  Status = "scheduled"
	Sent       Status = "sent"
	Cancelled  Status = "cancelled"
)

// The statuses of other actions. A send that certainly did not leave is Failed too.
const (
	Partial Status = "partial"
	Done    Status = "done"
	Undone  Status = "undone"
	Failed  Status = "failed"
)

// Action is one write that a tool made or tried.
type Action struct {
	ID      string
	Mailbox string
	Tool    string
	Time    time.Time
	Status  Status
	Summary string
	// Request is a digest of the arguments, by which a repeated call finds the action.
	Request string
}

const actionColumns = `id, mailbox, tool, time, status, summary, request`

func (a *Action) columns() []any {
	return []any{&a.ID, &a.Mailbox, &a.Tool, timeColumn{&a.Time}, &a.Status, &a.Summary, &a.Request}
}

func (tx *Tx) actions(where string, args ...any) ([]Action, error) {
	return queryAll(tx, (*Action).columns, `SELECT `+actionColumns+` FROM actions WHERE `+where, args...)
}

// AddAction records a new action.
func (tx *Tx) AddAction(a Action) error {
	return tx.exec(`INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?)`,
		a.ID, a.Mailbox, a.Tool, millis(a.Time), a.Status, a.Summary, a.Request)
}

// SaveAction stores the status and summary of a.
func (tx *Tx) SaveAction(a Action) error {
	return tx.exec(`UPDATE actions SET status = ?, summary = ? WHERE id = ?`, a.Status, a.Summary, a.ID)
}

// DropAction forgets an action that did nothing.
func (tx *Tx) DropAction(id string) error { return tx.exec(`DELETE FROM actions WHERE id = ?`, id) }

// Action gives the zero value for an unknown id.
func (tx *Tx) Action(id string) (Action, error) { return first(tx.actions(`id = ?`, id)) }

// PartialAction gives the unfinished action that a request began, or the zero value.
func (tx *Tx) PartialAction(request string) (Action, error) {
	return first(tx.actions(`request = ? AND status = ? ORDER BY rowid DESC`, request, Partial))
}

// ActionThatWorked gives the latest action with a's request, up to a itself, that changed something, or the zero value.
func (tx *Tx) ActionThatWorked(a Action) (Action, error) {
	return first(tx.actions(`request = ? AND request != '' AND rowid <= (SELECT rowid FROM actions WHERE id = ?)
		AND EXISTS (SELECT 1 FROM steps WHERE action = actions.id AND state NOT IN (?, ?, ?)) ORDER BY rowid DESC`,
		a.Request, a.ID, StepPending, StepNeedless, StepFailed))
}

// Actions lists the newest actions, of one mailbox or, if that is empty, of all.
func (tx *Tx) Actions(mailbox string, limit int) ([]Action, error) {
	return tx.actions(`?1 IN ('', mailbox) ORDER BY rowid DESC LIMIT ?2`, mailbox, limit)
}
