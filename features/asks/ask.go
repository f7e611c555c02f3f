package asks

import (
	"cmp"
	"slices"
	"time"

	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// The limits on asks. Lengths are in characters.
const (
	maxPeople    = 200
	maxPerPerson = 50
	maxReaders   = 10
	maxQuestion  = 2000
	maxAnswer    = 10_000
	maxDays      = 60
)

// State is where an ask stands.
type State string

// The states of an ask. It is stored only once it has been approved.
const (
	Active    State = "active"
	Paused    State = "paused" // nothing more goes to its people, but an open round still has its digest
	Finished  State = "finished"
	Cancelled State = "cancelled"
)

const isLive = `state IN ('active', 'paused')`

// Ask is a question to some people, once or on a schedule.
type Ask struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	// Room is the channel in which it may be spoken of; empty if it is private.
	Room  string `db:"room"`
	Spec  Spec   `db:"spec"`
	State State  `db:"state"`
	// NextAt is zero once there is no round left to begin.
	NextAt time.Time `db:"next_at"`
}

func (a Ask) live() bool { return a.State == Active || a.State == Paused }

// Spec is what an ask's owner has approved, apart from its people.
type Spec struct {
	Question string `json:"question"`
	// Summary is how the model is to sum up. Without it, code lists the answers.
	Summary string `json:"summary,omitempty"`
	// Schedule is zero for "at once".
	Schedule when.Schedule `json:"schedule,omitzero"`
	Deadline Deadline      `json:"deadline"`
	// Readers get the digest.
	Readers []core.Place `json:"readers"`
}

// Scan implements sql.Scanner.
func (s *Spec) Scan(src any) error { return core.ScanJSON(s, src) }

// Deadline has one of its fields set.
type Deadline struct {
	At time.Time `json:"at,omitzero"`
	// Within counts from when people are asked.
	Within time.Duration `json:"within,omitempty"`
	// By is what the clock shows, counted from the midnight before the schedule's time: 39h is 15:00 on the next day.
	By time.Duration `json:"by,omitempty"`
}

// due returns the deadline of a round that was scheduled for slot, and begins at start.
func (s Spec) due(slot, start time.Time) time.Time {
	switch d := s.Deadline; {
	case d.Within != 0:
		return start.Add(d.Within)
	case d.By != 0:
		zone := s.Schedule.Location()
		year, month, day := slot.In(zone).Date()
		return time.Date(year, month, day, 0, 0, int(d.By.Seconds()), 0, zone)
	}
	return s.Deadline.At
}

// first is when an ask that starts now has its first round, or zero. A single time that has slipped past is still due.
func (s Spec) first(now time.Time) time.Time {
	if next, ok := s.Schedule.Next(now); ok || s.Schedule.Recurring() {
		return next
	}
	return now
}

// sameTerms reports whether an answer that was given under one spec may be used under another.
func (s Spec) sameTerms(other Spec) bool {
	return s.Question == other.Question && slices.EqualFunc(s.Readers, other.Readers, func(a, b core.Place) bool { return a.Key() == b.Key() })
}

// title names the ask in a sentence.
func (s Spec) title() string { return "“" + words.Line(s.Question, 100) + "”" }

const selectAsks = `SELECT id, owner, room, spec, state, next_at FROM asks WHERE `

func getAsk(r storage.Reader, id string) (Ask, error) {
	return storage.One[Ask](r, selectAsks+`id = $1`, id)
}

// findAsk returns one of the actor's own asks, by its id or a few of its words.
func findAsk(r storage.Reader, actor core.Actor, name string) (Ask, error) {
	visible, who := storage.Visible(actor.Audience())
	ask, err := storage.Finder[Ask]{
		Kind: "Ask", Query: selectAsks + visible, KeyColumn: "question_key", Current: isLive, Past: `NOT ` + isLive,
		Label: func(a Ask) string { return a.ID + " " + a.Spec.title() },
	}.Find(r, who, name)
	if err == nil && ask.Owner != actor.Person.ID {
		return Ask{}, storage.OrMissing(storage.ErrNotFound, "Ask", name)
	}
	return ask, err
}

// listAsks returns those of the actor's own that may be spoken of where they are: the live ones first, and the latest of each.
func listAsks(r storage.Reader, actor core.Actor, offset, limit int) ([]Ask, error) {
	return storage.Many[Ask](r, selectAsks+`owner = $1 AND $2 IN ('', room) ORDER BY `+isLive+` DESC, created_at DESC, id LIMIT $3 OFFSET $4`,
		actor.Person.ID, actor.Room, limit, offset)
}

// currentAsks is listAsks for the live ones, and the last three of the others.
func currentAsks(r storage.Reader, actor core.Actor) ([]Ask, error) {
	live, err := storage.One[int](r, `SELECT count(*) FROM asks WHERE owner = $1 AND $2 IN ('', room) AND `+isLive, actor.Person.ID, actor.Room)
	all, failure := listAsks(r, actor, 0, live+3)
	return all, cmp.Or(err, failure)
}

func liveAsks(r storage.Reader, owner string) ([]Ask, error) {
	return storage.Many[Ask](r, selectAsks+`owner = $1 AND `+isLive+` ORDER BY created_at, id`, owner)
}

// saveAsk stores an ask, which is finished if it has no round open and none to come.
func saveAsk(tx *storage.Tx, ask *Ask) error {
	open, err := tx.Exists(`ask_rounds WHERE ask_id = $1 AND state = 'open'`, ask.ID)
	if err != nil {
		return err
	} else if ask.live() && ask.NextAt.IsZero() && !open {
		ask.State = Finished
	}
	tx.Touch(ask.Owner)
	return tx.Exec(`INSERT INTO asks (id, owner, room, question_key, spec, state, next_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO UPDATE SET room = $3, question_key = $4, spec = $5, state = $6, next_at = $7`,
		ask.ID, ask.Owner, ask.Room, storage.SearchKey(ask.Spec.Question), storage.AsJSON(ask.Spec), ask.State, ask.NextAt, tx.Now)
}

// peopleOf lists the ids of those whom an ask goes to or, with left, of those who have left it.
func peopleOf(r storage.Reader, id string, left bool) ([]string, error) {
	return storage.Many[string](r, `SELECT person FROM ask_people WHERE ask_id = $1 AND has_left = $2 ORDER BY person`, id, left)
}

// setPeople replaces an ask's people. It passes over those who have left it.
func setPeople(tx *storage.Tx, id string, people []string) error {
	if err := tx.Exec(`DELETE FROM ask_people WHERE ask_id = $1 AND NOT has_left`, id); err != nil {
		return err
	}
	in, args := storage.List(2, people)
	return tx.Exec(`INSERT INTO ask_people (ask_id, person) SELECT CAST($1 AS TEXT), id FROM people WHERE id IN `+in+` ON CONFLICT DO NOTHING`, append([]any{id}, args...)...)
}
