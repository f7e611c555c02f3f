// Package ledger is the record of what chief accepted and what it did about it: people,
// runs and their steps, conversations, deliveries, approvals, cards and files.
package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// SelectRunStanding leaves out a run's Input, which can hold megabytes of files.
const SelectRunStanding = `SELECT id, person, state, reason, faults, line, prompt, host, created_at FROM runs WHERE `

// RunStanding returns what someone who waits for a run needs of it, or ErrNotFound.
func RunStanding(r storage.Reader, id int64) (Run, error) {
	return storage.One[Run](r, SelectRunStanding+`id = $1`, id)
}

// RunKind is what started a run.
type RunKind string

// The kinds of run that surfaces start. Features add their own.
const (
	MessageRun RunKind = "message"
	CommandRun RunKind = "command"
	ClickRun   RunKind = "click"
	// ProfileRun only looks its person up again, because their surface said that they changed.
	ProfileRun RunKind = "profile"
	// HomeRun shows a person their overview.
	HomeRun RunKind = "home"
	// StopRun stops its person's runs in its place.
	StopRun RunKind = "stop"
	// DeletionRun records that a message was deleted. It is carried out as it is accepted.
	DeletionRun RunKind = "deletion"
)

// Run is one thing that chief accepted: a message, a command, a click or a task's firing.
type Run struct {
	queue.Ticket
	// Key makes a run unique however often its source repeats it. Alias is a
	// second key, for a source that has two ways of repeating itself.
	Key    string  `db:"key"`
	Alias  string  `db:"alias"`
	Kind   RunKind `db:"kind"`
	Person string  `db:"person"`
	// Grant is what the run may do, and Exposed is set once its request to the model has held outside text.
	Grant   core.Grant `db:"granted"`
	Exposed bool       `db:"exposed"`
	// Place is where the answer goes, if a person is waiting for one.
	Place core.Place `db:"place"`
	Input Input      `db:"input"`
	// Prompt is the opening message as the model got it, kept so that a resumed run sends the same.
	Prompt core.JSON `db:"prompt"`
	Frame  Frame     `db:"frame"`
	TaskID string    `db:"task_id"`
	Firing Firing    `db:"firing"`
	// Summary is the gist of a task's result, for its next runs.
	Summary string `db:"summary"`
	// Preview is what a surface has shown of the answer so far. The answer's delivery goes on from it.
	Preview Progress `db:"preview"`
	// Stop is set once the person has asked for the run to stop.
	Stop bool `db:"stop"`
	// Follows is set if the message may join its person's run that is ahead in its lane. Host is the run that has taken it in.
	Follows bool  `db:"follows"`
	Host    int64 `db:"host"`
	// Origin is the Key of the message that this run edits or deletes. The keys of its edits sort in the order of writing.
	Origin string `db:"origin"`
	// Forgotten is set if the run has read a message that was then deleted.
	Forgotten bool `db:"forgotten"`
	// alone is set while its worker knows that the run has taken in no message.
	alone bool
	// ByApp is set if an app wrote the message in its person's name.
	ByApp bool `db:"by_app"`
}

// Input is what a person sent.
type Input struct {
	// Text is in the surface's own markup.
	Text string `json:"text,omitempty"`
	// Ref is the surface's id for the message; for a click, for the message with
	// the button, if that can be rewritten.
	Ref string `json:"ref,omitempty"`
	// About links the message that this one forwards or, in a thread, the first. It is set once the message has been read.
	About string `json:"about,omitempty"`
	// WrittenAt is set if the message was delayed on its way, or edited at EditedAt.
	WrittenAt time.Time `json:"written_at,omitzero"`
	EditedAt  time.Time `json:"edited_at,omitzero"`
	// Replaces marks an edit that can take its message's place without the model.
	Replaces bool `json:"replaces,omitempty"`
	// Optional is set if the message may need no answer, and Alongside if another of its person's is being answered nearby.
	Optional  bool `json:"optional,omitempty"`
	Alongside bool `json:"alongside,omitempty"`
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
	// Source is how the surface finds the content. Without it, the content is Rows or Data, or is stored at Position.
	Source   string     `json:"source,omitempty"`
	Rows     [][]string `json:"rows,omitempty"`
	Data     []byte     `json:"data,omitempty"`
	Position int        `json:"position,omitempty"`
	// Quote is the text of a message that was forwarded along.
	Quote string `json:"quote,omitempty"`
	// Problem says why the content could not be had.
	Problem string `json:"problem,omitempty"`
	// Caveat says what was assumed in making the content.
	Caveat string `json:"-"`
	// Earlier marks one that came with an earlier message of the thread.
	Earlier bool `json:"earlier,omitempty"`
	// Forwarded marks one that came with a forwarded message.
	Forwarded bool `json:"forwarded,omitempty"`
	// From are the copied messages that it came with: one, and any that forwarded it.
	From []Copy `json:"-"`
}

// Scan implements sql.Scanner.
func (in *Input) Scan(src any) error { return core.ScanJSON(in, src) }

// Firing is why and for whom a task's run was started.
type Firing struct {
	// Title names the task in notices, and Spec is the task as it stood.
	Title string          `json:"title,omitempty"`
	Spec  json.RawMessage `json:"spec,omitempty"`
	Due   time.Time       `json:"due,omitzero"`

	Manual bool `json:"manual,omitempty"`
	// Missed counts earlier slots that this run stands in for, and MissedAt holds the last few.
	Missed   int         `json:"missed,omitempty"`
	MissedAt []time.Time `json:"missed_at,omitempty"`
	// Events counts those that started it. Echoes counts the runs in a row that only apps started.
	Events int `json:"events,omitempty"`
	Echoes int `json:"echoes,omitempty"`
}

// Scan implements sql.Scanner.
func (f *Firing) Scan(src any) error { return core.ScanJSON(f, src) }

// Audience says whose things the run may see.
func (run *Run) Audience() core.Audience {
	return core.Audience{Person: run.Person, Room: run.Grant.Room}
}

// Attended reports whether a person asked for the run just now, and is waiting for it.
func (run *Run) Attended() bool { return run.Grant.Allows(core.Attendance) }

// Written returns when the run's message was written, as nearly as that is known.
func (run *Run) Written() time.Time { return cmp.Or(run.Input.WrittenAt, run.CreatedAt) }

// Actor returns the run's person, at work in the run.
func (run *Run) Actor(r storage.Reader, person core.Person) core.Actor {
	return core.Actor{Person: person, Here: run.Place, Room: run.Grant.Room, RunID: run.ID, WrittenAt: run.Input.WrittenAt, Surfaces: r.Surfaces}
}

// AddRun stores a run at the end of its Lane and sets its ID. It reports false,
// and stores nothing, if the key has been seen. A run that is given a State has
// already ended, and is only recorded.
func AddRun(tx *storage.Tx, run *Run) (bool, error) {
	if run.CreatedAt = tx.Now; run.State != "" {
		run.StartedAt, run.EndedAt = tx.Now, tx.Now
	}
	id, err := queue.Runs.Insert(tx, `INSERT INTO runs
		(key, alias, kind, person, place, input, prompt, task_id, firing, granted, exposed, lane, queue, state, reason, created_at, started_at, ended_at,
		follows, origin, by_app)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, `+queue.Runs.Entering("$12", "$14")+`,
		$15, $16, $17, $17, $18, $19, $20) ON CONFLICT DO NOTHING`,
		run.Key, cmp.Or(run.Alias, run.Key), run.Kind, run.Person, storage.AsJSON(run.Place), storage.AsJSON(run.Input.withoutContent()), run.Prompt,
		run.TaskID, storage.AsJSON(run.Firing), storage.AsJSON(run.Grant), run.Exposed,
		run.Lane, cmp.Or(run.Queue, queue.Live), run.State, run.Reason, tx.Now, run.EndedAt, run.Follows, run.Origin, run.ByApp)
	if run.ID = id; errors.Is(err, storage.ErrNotFound) {
		return false, nil
	} else if err != nil || run.State != "" {
		return err == nil, err
	}
	tx.Needs(run.Person)
	tx.Needs(cmp.Or(run.Place.Readers(), run.Person))
	return true, addContent(tx, run)
}

// GetRun returns a run, or ErrNotFound.
func GetRun(r storage.Reader, id int64) (Run, error) {
	return storage.One[Run](r, `SELECT * FROM runs WHERE id = $1`, id)
}

// ClaimRun takes a queued run for the caller, or returns ErrStale.
func ClaimRun(ctx context.Context, s *storage.Store, id int64) (Run, error) {
	run, err := queue.Claim[Run](ctx, s, queue.Runs, id)
	run.alone = run.Attempt == 1
	return run, err
}

// SavePrompt stores the run's Prompt and Exposed, what has been learnt of its Place, and what is still needed of its Input.
func SavePrompt(tx *storage.Tx, run *Run) error {
	return queue.Runs.Update(tx, &run.Ticket, `prompt = $3, place = $4, input = $5, exposed = $6`,
		run.Prompt, storage.AsJSON(run.Place), storage.AsJSON(run.Input), run.Exposed)
}

// SavePreview stores what has been shown of the run's answer.
func SavePreview(tx *storage.Tx, run *Run, preview Progress) error {
	return queue.Runs.Update(tx, &run.Ticket, `preview = $3`, storage.AsJSON(preview))
}

// OpenRuns lists a person's unfinished messages and commands, in whatever lane.
func OpenRuns(r storage.Reader, person string) ([]Run, error) {
	return storage.Many[Run](r, `SELECT id, lane, place, input, created_at FROM runs WHERE `+queue.IsOpen+` AND person = $1 AND kind IN ('message', 'command')`, person)
}

// CountByApp counts the requests that apps made for a run's person in the period before it.
func CountByApp(r storage.Reader, run *Run, period time.Duration) (int, error) {
	return storage.One[int](r, `SELECT count(*) FROM runs WHERE by_app AND person = $1 AND created_at > $2 AND id < $3 AND host = 0`,
		run.Person, run.CreatedAt.Add(-period), run.ID)
}

// Busy reports whether a place has an unfinished run, in its own lane or its conversation's.
func Busy(r storage.Reader, place core.Place) (bool, error) {
	return r.Exists(`runs WHERE lane IN ($1, $2) AND `+queue.IsOpen, place.Key(), r.Surfaces.Conversation(place))
}

// RequestStop asks a run to stop. One that is waiting to try again is woken, to say so.
func RequestStop(tx *storage.Tx, id int64) error {
	if err := tx.Exec(`UPDATE runs SET stop = TRUE WHERE id = $1`, id); err != nil {
		return err
	}
	return queue.Runs.Enqueue(tx, `id = $1 AND state = 'delayed'`, id)
}

// ErrStopped means that a run's person has asked for it to stop.
var ErrStopped = errors.New("the person stopped the run")

// CheckStop fails a write of such a run with ErrStopped, since it must change nothing more.
func CheckStop(tx *storage.Tx, run *Run) error {
	return tx.MustNotFind(ErrStopped, `runs WHERE id = $1 AND stop`, run.ID)
}

// StoppingRuns lists the runs that have been asked to stop and are still at work.
func StoppingRuns(r storage.Reader) ([]int64, error) {
	return storage.Many[int64](r, `SELECT id FROM runs WHERE stop AND state = 'running'`)
}

// DelayRun sets a run aside until a time. A reason marks the delay as a passing fault.
func DelayRun(tx *storage.Tx, run *Run, until time.Time, reason string) error {
	return queue.Runs.Delay(tx, &run.Ticket, until, reason)
}

// EndRun closes a run with its Summary and Exposed, and lets the next in its lane start.
func EndRun(tx *storage.Tx, run *Run, state queue.State, reason string) error {
	if len(run.Prompt) > 0 || run.TaskID != "" || run.Kind == MessageRun {
		tx.Touch(run.Person) // Their last outcome and their usage have changed.
	}
	if err := cmp.Or(DropContent(tx, run), dropFleeting(tx, run)); err != nil {
		return err
	}
	if run.Frame.State != "" { // It quotes notes and todos, which may be forgotten or erased.
		if err := SaveFrame(tx, run, Frame{}, false); err != nil {
			return err
		}
	}

	return queue.Runs.End(tx, &run.Ticket, state, reason, `summary = $6, exposed = exposed OR $7`, run.Summary, run.Exposed)
}

// RefuseRun ends the run of someone who may not use chief. Their words are
// erased; the key stays, so that a repeat is still known.
func RefuseRun(tx *storage.Tx, run *Run) error {
	if err := queue.Runs.Update(tx, &run.Ticket, `input = '{}', prompt = NULL`); err != nil {
		return err
	}
	return EndRun(tx, run, queue.Cancelled, "not allowed")
}
