package store

import "github.com/m365mail/m365mail/internal/mail"

// StepState is how far one step of an action has come.
type StepState string

// The states of a step.
const (
	StepPending StepState = "pending"
	// StepStarted is recorded before the server is asked, so the change may or may not have been made.
	StepStarted StepState = "started"
	StepDone    StepState = "done"
	// StepNeedless found its target as it was wanted, so there is nothing to undo.
	StepNeedless StepState = "needless"
	StepFailed   StepState = "failed"
	StepUndone   StepState = "undone"
	// StepKept was not undone, because its target had changed since.
	StepKept StepState = "kept"
)

// Step is what an action does to one message or folder, with what it takes to undo that.
type Step struct {
	Seq   int       `json:"-"`
	State StepState `json:"-"`
	// Target is a message's id. It is empty for a folder.
	Target string `json:"-"`

	// Before and After hold only what the step changes. Before is nil for a new folder or a copy.
	// On a folder, After has no id until the step is done.
	Before *Marks `json:"before,omitempty"`
	After  *Marks `json:"after,omitempty"`
	// Copy is the id of the copy that the step made.
	Copy string `json:"copy,omitempty"`
	// Mailbox is set for a folder.
	Mailbox string `json:"mailbox,omitempty"`
}

// Marks is where a message is and how it is marked, or where a folder is and what it is called.
type Marks struct {
	Folder     mail.FolderID `json:"folder,omitempty"`
	Read       *bool         `json:"read,omitempty"`
	Flagged    *bool         `json:"flagged,omitempty"`
	Categories *[]string     `json:"categories,omitempty"`
	Parent     mail.FolderID `json:"parent,omitempty"`
	Name       string        `json:"name,omitempty"`
}

// AddStep puts a step at the end of an action, and gives its Seq.
func (tx *Tx) AddStep(action string, step Step) (int, error) {
	return queryOne[int](tx, `INSERT INTO steps SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3, ?4 FROM steps WHERE action = ?1
		RETURNING seq`, action, step.State, step.Target, toJSON(step))
}

// AddMemberSteps gives a new action one pending step for each member of a handle, in their order.
func (tx *Tx) AddMemberSteps(action, handle string) error {
	return tx.exec(`INSERT INTO steps SELECT ?, row_number() OVER (ORDER BY rowid), ?, member, '{}' FROM members WHERE handle = ?`,
		action, StepPending, handle)
}

// SaveSteps stores the state and details of steps.
func (tx *Tx) SaveSteps(action string, steps ...Step) error {
	for _, step := range steps {
		err := tx.exec(`UPDATE steps SET state = ?, details = ? WHERE action = ? AND seq = ?`, step.State, toJSON(step), action, step.Seq)
		if err != nil {
			return err
		}
	}
	return nil
}

// MessageSteps gives up to limit of an action's steps on messages that come after a Seq and are in one of the states.
func (tx *Tx) MessageSteps(action string, after, limit int, states []StepState) ([]Step, error) {
	return tx.steps(`action = ? AND target != '' AND seq > ? AND state IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT ?`,
		action, after, toJSON(states), limit)
}

// FolderSteps gives an action's steps on folders that are, or may be, in effect, the last first.
func (tx *Tx) FolderSteps(action string) ([]Step, error) {
	return tx.steps(`action = ? AND target = '' AND state IN (?, ?) ORDER BY seq DESC`, action, StepStarted, StepDone)
}

func (tx *Tx) steps(where string, args ...any) ([]Step, error) {
	return queryAll(tx, func(s *Step) []any { return []any{jsonColumn{s}, &s.Seq, &s.State, &s.Target} },
		`SELECT details, seq, state, target FROM steps WHERE `+where, args...)
}

// CountSteps counts an action's steps on messages or, if it has none of those, on folders, by state.
func (tx *Tx) CountSteps(action string) (map[StepState]int, error) {
	type tally struct {
		state StepState
		count int
	}
	tallies, err := queryAll(tx, func(t *tally) []any { return []any{&t.state, &t.count} },
		`SELECT state, count(*) FROM steps WHERE action = ?1
		 AND (target != '' OR NOT EXISTS (SELECT 1 FROM steps WHERE action = ?1 AND target != '')) GROUP BY state`, action)
	counts := map[StepState]int{}
	for _, t := range tallies {
		counts[t.state] = t.count
	}
	return counts, err
}

// FolderRenamed makes a mailbox's steps follow a folder whose id has changed.
func (tx *Tx) FolderRenamed(mailbox string, from, to mail.FolderID) error {
	for _, field := range []string{"$.before.folder", "$.before.parent", "$.after.folder", "$.after.parent"} {
		err := tx.exec(`UPDATE steps SET details = json_set(details, ?1, ?3) WHERE details ->> ?1 = ?2
			AND ?4 IN (details ->> '$.mailbox', (SELECT mailbox FROM messages WHERE id = target))`, field, from, to, mailbox)
		if err != nil {
			return err
		}
	}
	return nil
}
