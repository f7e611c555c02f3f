package storage

import (
	"cmp"
	"context"
	"errors"
	"time"

	"chief/core"
)

// Actor returns the run's person, at work in the run.
func (run *Run) Actor(person core.Person) core.Actor {
	return core.Actor{Person: person, Here: run.Place, Room: run.Audience().Room, RunID: run.ID}
}

// RunKind is what started a run.
type RunKind string

// The kinds of run.
const (
	MessageRun RunKind = "message"
	CommandRun RunKind = "command"
	ClickRun   RunKind = "click"
	TaskRun    RunKind = "task"
	// ProfileRun only looks its person up again, because their surface said that they changed.
	ProfileRun RunKind = "profile"
	// HomeRun shows a person their overview.
	HomeRun RunKind = "home"
	// StopRun stops its person's runs in its place.
	StopRun RunKind = "stop"
	// RelayRun passes a reply back to the person on whose behalf chief had written.
	RelayRun RunKind = "relay"
)

// Run is one thing that chief accepted: a message, a command, a click or a task's firing.
type Run struct {
	Ticket
	// Key makes a run unique however often its source repeats it. Alias is a
	// second key, for a source that has two ways of repeating itself.
	Key    string  `db:"key"`
	Alias  string  `db:"alias"`
	Kind   RunKind `db:"kind"`
	Person string  `db:"person"`
	// Place is where the answer goes. A task's run has its destinations instead.
	Place core.Place `db:"place"`
	Input Input      `db:"input"`
	// Prompt is the opening message as the model got it, kept so that a resumed run sends the same.
	Prompt core.JSON `db:"prompt"`
	TaskID string    `db:"task_id"`
	Firing Firing    `db:"firing"`
	// Summary is the gist of a task's result, for its next runs.
	Summary string `db:"summary"`
	// Preview is what a surface has shown of the answer so far. The answer's delivery goes on from it.
	Preview Progress `db:"preview"`
	// Stop is set once the person has asked for the run to stop.
	Stop bool `db:"stop"`
}

// Input is what a person sent.
type Input struct {
	// Text is in the surface's own markup.
	Text string `json:"text,omitempty"`
	// Ref is the surface's id for the message; for a click, for the message with
	// the button, if that can be rewritten.
	Ref string `json:"ref,omitempty"`
	// WrittenAt is set if the message was delayed on its way.
	WrittenAt time.Time `json:"written_at,omitzero"`
	// Overheard marks a reply in a channel that did not name chief.
	Overheard bool `json:"overheard,omitempty"`
	// Named is set if the message mentions chief, and Elsewhere if it calls on someone else.
	Named     bool `json:"named,omitempty"`
	Elsewhere bool `json:"elsewhere,omitempty"`
	// InPlace marks a click in a view that will show its effect, and so needs no receipt.
	InPlace bool `json:"in_place,omitempty"`

	Attachments []Attachment `json:"attachments,omitempty"`
}

// Attachment is a file or a table that came with a message.
type Attachment struct {
	Name string `json:"name"`
	MIME string `json:"mime,omitempty"`
	Size int    `json:"size,omitempty"`
	// Source is how the surface finds the content. Without it, the content is Rows or Data.
	Source string     `json:"source,omitempty"`
	Rows   [][]string `json:"rows,omitempty"`
	Data   []byte     `json:"data,omitempty"`
	// Quote is the text of a message that was forwarded along.
	Quote string `json:"quote,omitempty"`
	// Problem says why the content could not be had.
	Problem string `json:"problem,omitempty"`
	// Earlier marks one that came with an earlier message of the thread.
	Earlier bool `json:"earlier,omitempty"`
}

// Scan implements sql.Scanner.
func (in *Input) Scan(src any) error { return core.ScanJSON(in, src) }

// Firing is why and for whom a task's run was started.
type Firing struct {
	// Spec is the task as it stood. What the run may see follows from it, so a
	// later edit cannot send the result to a wider audience.
	Spec TaskSpec  `json:"spec,omitzero"`
	Due  time.Time `json:"due,omitzero"`
	// Room is the Audience.Room of the run.
	Room   string `json:"room,omitempty"`
	Manual bool   `json:"manual,omitempty"`
	// Missed counts earlier slots that this run stands in for, and MissedAt holds the last few.
	Missed   int         `json:"missed,omitempty"`
	MissedAt []time.Time `json:"missed_at,omitempty"`
}

// Scan implements sql.Scanner.
func (f *Firing) Scan(src any) error { return core.ScanJSON(f, src) }

// Audience says whose things the run may see.
func (run *Run) Audience() core.Audience {
	if run.Kind == TaskRun {
		return core.Audience{Person: run.Person, Room: run.Firing.Room}
	}
	return core.Audience{Person: run.Person, Room: run.Place.Room()}
}

// AddRun stores a run at the end of its lane and sets its ID. It reports false,
// and stores nothing, if the key has been seen. A run that is given a State has
// already ended, and is only recorded.
func (tx *Tx) AddRun(run *Run) (bool, error) {
	run.Queue = queueLive
	switch run.Kind {
	case MessageRun:
		run.Lane = cmp.Or(run.Lane, run.Place.Conversation())
	case TaskRun:
		run.Lane, run.Queue = taskLane(run.TaskID), queueScheduled
	default:
		run.Lane = "commands:" + run.Person // Never behind a run that waits for the model.
	}
	if run.CreatedAt = tx.Now; run.State != "" {
		run.StartedAt, run.EndedAt = tx.Now, tx.Now
	}
	id, err := one[int64](tx.Reader, `INSERT INTO runs
		(key, alias, kind, person, place, input, prompt, task_id, firing, lane, queue, state, reason, created_at, started_at, ended_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $15) ON CONFLICT DO NOTHING RETURNING id`,
		run.Key, cmp.Or(run.Alias, run.Key), run.Kind, run.Person, asJSON(run.Place), asJSON(run.Input), run.Prompt, run.TaskID,
		asJSON(run.Firing), run.Lane, run.Queue, cmp.Or(run.State, Waiting), run.Reason, tx.Now, run.EndedAt)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if run.ID = id; run.Kind == TaskRun {
		tx.Touch(run.Person)
	}
	if run.State != "" {
		return true, nil
	}
	return true, runs.advance(tx, run.Lane)
}

func taskLane(id string) string { return "task:" + id }

// Run returns a run, or ErrNotFound.
func (r Reader) Run(id int64) (Run, error) {
	return one[Run](r, `SELECT * FROM runs WHERE id = $1`, id)
}

// ClaimRun takes a queued run for the caller, or returns ErrStale.
func (s *Store) ClaimRun(ctx context.Context, id int64) (Run, error) {
	return claim[Run](ctx, s, runs, id)
}

// SavePrompt stores the run's Prompt, what has been learnt of its Place, and what is still needed of its Input.
func (tx *Tx) SavePrompt(run *Run) error {
	return runs.update(tx, &run.Ticket, `prompt = $3, place = $4, input = $5`, run.Prompt, asJSON(run.Place), asJSON(run.Input))
}

// SavePreview stores what has been shown of the run's answer.
func (tx *Tx) SavePreview(run *Run, preview Progress) error {
	return runs.update(tx, &run.Ticket, `preview = $3`, asJSON(preview))
}

// OpenRuns lists a person's unfinished runs in the conversation of a place.
func (r Reader) OpenRuns(person string, place core.Place) ([]Run, error) {
	return many[Run](r, `SELECT * FROM runs WHERE lane = $1 AND `+isOpen+` AND person = $2 ORDER BY id`, place.Conversation(), person)
}

// Busy reports whether a place's conversation has an unfinished run.
func (r Reader) Busy(place core.Place) (bool, error) {
	return one[bool](r, `SELECT EXISTS (SELECT 1 FROM runs WHERE lane = $1 AND `+isOpen+`)`, place.Conversation())
}

// RequestStop asks a run to stop. One that is waiting to try again is woken, to say so.
func (tx *Tx) RequestStop(id int64) error {
	if err := tx.exec(`UPDATE runs SET stop = TRUE WHERE id = $1`, id); err != nil {
		return err
	}
	return runs.enqueue(tx, `id = $1 AND state = 'delayed'`, id)
}

// StoppingRuns lists the runs that have been asked to stop and are still at work.
func (r Reader) StoppingRuns() ([]int64, error) {
	return many[int64](r, `SELECT id FROM runs WHERE stop AND state = 'running'`)
}

// DelayRun sets a run aside until a time. A reason marks the delay as a passing fault.
func (tx *Tx) DelayRun(run *Run, until time.Time, reason string) error {
	return runs.delay(tx, &run.Ticket, until, reason)
}

// EndRun closes a run with its Summary, and lets the next in its lane start.
func (tx *Tx) EndRun(run *Run, state State, reason string) error {
	if run.Kind == TaskRun || run.Kind == MessageRun {
		tx.Touch(run.Person) // Their last outcome and their usage have changed.
	}
	if run.Summary != "" {
		if err := runs.update(tx, &run.Ticket, `summary = $3`, run.Summary); err != nil {
			return err
		}
	}
	return runs.end(tx, &run.Ticket, state, reason)
}

// RefuseRun ends the run of someone who may not use chief. Their words are
// erased; the key stays, so that a repeat is still known.
func (tx *Tx) RefuseRun(run *Run) error {
	if err := runs.update(tx, &run.Ticket, `input = '{}', prompt = NULL`); err != nil {
		return err
	}
	return tx.EndRun(run, Cancelled, "not allowed")
}
