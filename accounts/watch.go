package accounts

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
)

const (
	// leastPeriod is the time between looks, while few are watched.
	leastPeriod = time.Minute
	// idleFactor is how many times rarer they are while no task listens.
	idleFactor = 5
	// skew is more than the clocks of replicas differ by.
	skew = time.Minute
	// blindFor is how long an account may be unreadable before its owner is told.
	blindFor = 30 * time.Minute
)

// A Watch has one kind of account looked at by turns. A look is a run, so that any replica can take it.
type Watch struct {
	// Name is that of its sweep: "look into the mailbox".
	Name    string
	Run     ledger.RunKind
	Trigger scheduler.TriggerKind
	// Table has a row for each that is watched, with the columns look_at and void_before. Owner is that with its person.
	Table, Owner string
	// Gap is left for each row's turn, so that more rows make looks rarer, and not more.
	Gap time.Duration
	// Resting, if set, are the assignments that end a row's looks when no task listens.
	Resting string
	// Look does the slow work for a person, and returns what to store as its run ends, if anything.
	Look func(context.Context, *bot.Bot, core.Person) (func(*storage.Tx) error, error)

	// rows is how many were watched at the last count, which serves for turnsLeft more turns.
	rows, turnsLeft atomic.Int64
}

// Sweeps start the looks that are due, and those that would wait for a clock which has been set back.
func (w *Watch) Sweeps() []storage.Sweep {
	return []storage.Sweep{
		{Name: w.Name, Table: w.Table, Owner: w.Owner, Due: `look_at IS NOT NULL AND look_at <= $1`, Order: "look_at", Do: w.start},
		{Name: "again " + w.Name, Table: w.Table, Owner: w.Owner, Due: `void_before > $1`, Order: "void_before", Do: w.start},
	}
}

// start sets the next turn at once, so that a look which fails is followed by another.
func (w *Watch) start(tx *storage.Tx, id string) error {
	owner, err := storage.One[string](tx.Reader, `SELECT `+w.Owner+` FROM `+w.Table+` WHERE id = $1`, id)
	tasks, tasksErr := scheduler.Listening(tx.Reader, w.Trigger, owner)
	period, periodErr := w.period(tx.Reader)
	switch err = cmp.Or(err, tasksErr, periodErr); {
	case err != nil:
		return err
	case len(tasks) == 0 && w.Resting != "":
		return tx.Exec(`UPDATE `+w.Table+` SET void_before = NULL, `+w.Resting+` WHERE id = $1`, id)
	case len(tasks) == 0:
		period *= idleFactor
	}
	err = tx.Exec(`UPDATE `+w.Table+` SET look_at = $2, void_before = $3 WHERE id = $1`, id, ledger.NextTurn(tx.Now, owner, period), tx.Now.Add(-skew))
	return cmp.Or(err, ledger.StartRoutine(tx, w.Run, owner))
}

// period counts the rows again when a tenth of them have had a turn. A new row has its first at once, so the count keeps up however fast they come.
func (w *Watch) period(r storage.Reader) (time.Duration, error) {
	if w.turnsLeft.Add(-1) < 0 {
		rows, err := storage.One[int64](r.Apart(), `SELECT count(*) FROM `+w.Table+` WHERE look_at IS NOT NULL`)
		if err != nil {
			return 0, err
		}
		w.rows.Store(rows)
		w.turnsLeft.Store(rows / 10)
	}
	return max(leastPeriod, time.Duration(w.rows.Load())*w.Gap), nil
}

// Runs has the worker of its looks. One that fails is silent: the next turn is already set.
func (w *Watch) Runs() map[ledger.RunKind]bot.Worker {
	skip := func(tx *storage.Tx, run *ledger.Run, _ bot.Trouble) error { return ledger.EndRoutine(tx, run) }
	return map[ledger.RunKind]bot.Worker{w.Run: {Work: w.work, Fail: skip, Anyone: true}}
}

func (w *Watch) work(ctx context.Context, b *bot.Bot, run *ledger.Run, person core.Person) error {
	record, err := w.Look(ctx, b, person)
	if err != nil {
		return err
	}
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) (err error) {
		if record != nil {
			err = record(tx)
		}
		return cmp.Or(err, ledger.EndRoutine(tx, run))
	})
}

// Reach is how looks have fared. One that reads all it should starts a new Reach.
type Reach struct {
	// WholeAt is when that last was, and Warned is set if the person has been told of trouble since.
	WholeAt time.Time
	Warned  bool
}

// Warn tells a person once that looks keep failing, if they have for long enough.
func (r *Reach) Warn(tx *storage.Tx, person, warning string) error {
	if r.Warned || tx.Now.Sub(r.WholeAt) < blindFor {
		return nil
	}
	r.Warned = true
	return ledger.Tell(tx, person, ledger.Body{Plain: warning})
}
