package asks

import (
	"cmp"
	"slices"
	"time"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Stage is where a round stands.
type Stage string

// The stages of a round.
const (
	Open      Stage = "open"
	Summing   Stage = "summing" // the model is writing its digest
	Closed    Stage = "closed"
	Withdrawn Stage = "withdrawn" // it has no digest, and takes no late answers
)

// Round is one time of asking.
type Round struct {
	ID    int64  `db:"id"`
	AskID string `db:"ask_id"`
	Owner string `db:"owner"`
	// Spec is the ask as its people were shown it, so that no later edit gives their answers to other readers.
	Spec    Spec      `db:"spec"`
	Stage   Stage     `db:"state"`
	AskedAt time.Time `db:"asked_at"`
	DueAt   time.Time `db:"due_at"`
	// EndsAt is when it leaves its stage at the latest.
	EndsAt time.Time `db:"ends_at"`
}

// getRound takes the id as a number or as its digits.
func getRound(r storage.Reader, id any) (Round, error) {
	return storage.One[Round](r, `SELECT * FROM ask_rounds WHERE id = $1`, id)
}

func openRounds(r storage.Reader, askID string) ([]Round, error) {
	return storage.Many[Round](r, `SELECT * FROM ask_rounds WHERE ask_id = $1 AND state = 'open' ORDER BY id`, askID)
}

// eachOpenRound does something to the open rounds of an ask. There are several if people have longer to answer than until the next.
func eachOpenRound(tx *storage.Tx, askID string, do func(Round) error) error {
	open, err := openRounds(tx.Reader, askID)
	for i := 0; err == nil && i < len(open); i++ {
		err = do(open[i])
	}
	return err
}

func saveRound(tx *storage.Tx, round Round) error {
	tx.Touch(round.Owner)
	return tx.Exec(`UPDATE ask_rounds SET spec = $2, state = $3, due_at = $4, ends_at = $5 WHERE id = $1`, round.ID, storage.AsJSON(round.Spec), round.Stage, round.DueAt, round.EndsAt)
}

// begin starts the round that is due, and moves the ask to its next. After an outage, one round stands for all that were missed.
func begin(tx *storage.Tx, id string) error {
	ask, err := getAsk(tx.Reader, id)
	owner, failure := ledger.GetPerson(tx.Reader, ask.Owner)
	people, peopleErr := peopleOf(tx.Reader, id, false)
	if err := cmp.Or(err, failure, peopleErr); err != nil {
		return err
	}
	slot := ask.NextAt
	for ask.NextAt, _ = ask.Spec.Schedule.Next(slot); !ask.NextAt.IsZero() && !ask.NextAt.After(tx.Now); ask.NextAt, _ = ask.Spec.Schedule.Next(slot) {
		slot = ask.NextAt
	}
	due, tomorrow := ask.Spec.due(slot, tx.Now), core.DayStart(tx.Now, owner, 1)
	resting, err := colleagues.Resting(tx.Reader, ask.Owner, slot)
	round := Round{AskID: id, Owner: ask.Owner, Spec: ask.Spec, Stage: Open, AskedAt: tx.Now, DueAt: due, EndsAt: due}
	missed := "I did not ask " + ask.Spec.title() + " (" + id + ") on " + stamp(slot, owner) + ", and it is too late now: "
	switch {
	case err != nil || resting && ask.Spec.Schedule.Recurring():
	case len(people) == 0:
		ask.NextAt, err = time.Time{}, tell(tx, ask.Owner, "Nobody is left on your ask "+ask.Spec.title()+" ("+id+"), so I have ended it.")
	case !due.After(tx.Now):
		err = tell(tx, ask.Owner, missed+"its deadline has passed.")
	case !ask.NextAt.IsZero() && ask.NextAt.Before(tomorrow) && slot.Before(core.DayStart(tx.Now, owner, 0)):
		err = tell(tx, ask.Owner, missed+"it is due again today.")
	default:
		round.ID, err = storage.One[int64](tx.Reader, `INSERT INTO ask_rounds (ask_id, owner, spec, state, asked_at, due_at, ends_at)
			VALUES ($1, $2, $3, $4, $5, $6, $6) RETURNING id`, id, ask.Owner, storage.AsJSON(ask.Spec), Open, tx.Now, due)
	}
	if err := cmp.Or(err, saveAsk(tx, &ask)); err != nil || round.ID == 0 {
		return err
	}
	return carryOut(tx, ask, round)
}

// carryOut gives an entry in a round to each of its ask's people who has none, and approaches the silent.
func carryOut(tx *storage.Tx, ask Ask, round Round) error {
	people, err := storage.Many[core.Person](tx.Reader, ledger.SelectPeople+`id IN (SELECT person FROM ask_people WHERE ask_id = $1 AND NOT has_left)
		AND id NOT IN (SELECT person FROM ask_answers WHERE round_id = $2)`, round.AskID, round.ID)
	for i := 0; err == nil && i < len(people); i++ {
		var id string
		if id, err = tx.NewID("ask_answers", 'y'); err == nil {
			err = tx.Exec(`INSERT INTO ask_answers (id, round_id, person, name) VALUES ($1, $2, $3, $4)`, id, round.ID, people[i].ID, people[i].Name)
		}
	}
	return cmp.Or(err, approachAll(tx, ask, round), closeIfComplete(tx, round)) // Everyone may have gone.
}

func approachAll(tx *storage.Tx, ask Ask, round Round) error {
	silent, err := entries(tx.Reader, round, isSilent)
	for i := 0; err == nil && ask.State == Active && i < len(silent); i++ {
		err = approach(tx, round, silent[i])
	}
	return err
}

// approach sends someone the question, unless they have it with this deadline. Their nudge is
// sent along, to wait for its time: an answer withdraws it, so only the silent get one.
func approach(tx *storage.Tx, round Round, e Entry) error {
	var told time.Time
	nudged := false
	for _, a := range e.approaches {
		if nudged = nudged || a.Nudge; !a.Nudge {
			told = a.Deadline
		}
	}
	a := colleagues.Approach{From: round.Owner, To: e.Person, Subject: e.subject(), Deadline: round.DueAt}
	diary, err := colleagues.DiaryFor(tx.Reader, e.Person)
	if err == nil && !told.Equal(round.DueAt) {
		err = colleagues.Send(tx, a)
	}
	if a.Nudge, a.NotBefore = true, diary.NudgeTime(round.AskedAt, round.DueAt); err != nil || nudged || !tx.Now.Before(a.NotBefore) {
		return err
	}
	return colleagues.Send(tx, a)
}

// withdraw takes back what has yet to go to those of a round's people who meet a condition. An outcome also takes the buttons off what has gone.
func withdraw(tx *storage.Tx, round Round, which, outcome string) error {
	some, err := storage.Many[Entry](tx.Reader, `SELECT id, person FROM ask_answers WHERE round_id = $1 AND `+which+` ORDER BY id`, round.ID)
	for i := 0; err == nil && i < len(some); i++ {
		err = colleagues.Withdraw(tx, some[i].Person, some[i].subject(), outcome)
	}
	return err
}

// amend brings a round that is out into line with its ask's people, deadline and summary.
func amend(tx *storage.Tx, ask Ask, round Round, due time.Time) error {
	dropped := isSilent + ` AND person NOT IN (SELECT person FROM ask_people JOIN ask_rounds USING (ask_id) WHERE ask_rounds.id = $1)`
	err := cmp.Or(withdraw(tx, round, dropped, "This question is no longer for you."), tx.Exec(`DELETE FROM ask_answers WHERE round_id = $1 AND `+dropped, round.ID))
	if !due.Equal(round.DueAt) {
		err = cmp.Or(err, withdraw(tx, round, isSilent, "The deadline has changed."))
	}
	round.Spec, round.DueAt, round.EndsAt = ask.Spec, due, due
	return cmp.Or(err, saveRound(tx, round), carryOut(tx, ask, round))
}

// supersede ends a round whose question or readers have changed. What was answered goes to the readers that it was written for.
func supersede(tx *storage.Tx, round Round, asker core.Person) error {
	answered, err := tx.Exists(`ask_answers WHERE round_id = $1 AND `+isAnswered, round.ID)
	if err := cmp.Or(err, withdrawRound(tx, round, asker.Name+" has changed this question.")); err != nil || !answered {
		return err
	}
	return closeRound(tx, round)
}

func withdrawRound(tx *storage.Tx, round Round, outcome string) error {
	round.Stage = Withdrawn
	return cmp.Or(withdraw(tx, round, `TRUE`, outcome), saveRound(tx, round))
}

// callOff ends an ask's open rounds without a digest.
func callOff(tx *storage.Tx, ask *Ask, outcome string) error {
	return cmp.Or(eachOpenRound(tx, ask.ID, func(round Round) error { return withdrawRound(tx, round, outcome) }), saveAsk(tx, ask))
}

// closeIfComplete closes a round in which nobody who could still answer is silent.
func closeIfComplete(tx *storage.Tx, round Round) error {
	silent, err := entries(tx.Reader, round, isSilent)
	if err != nil || slices.ContainsFunc(silent, Entry.awaited) {
		return err
	}
	return closeRound(tx, round)
}

// timeUp ends the stage of a round: at its deadline, or when the model has had its time. It waits for answers that may have been written in time.
func timeUp(tx *storage.Tx, backlog colleagues.Backlog, id string) error {
	round, err := getRound(tx.Reader, id)
	all, failure := entries(tx.Reader, round, `TRUE`)
	ask, missing := getAsk(tx.Reader, round.AskID)
	people := make([]string, len(all))
	for i, e := range all {
		people[i] = e.Person
	}
	unheard, unsure := backlog.Unheard(tx.Reader, answerRun, people...)
	switch err := cmp.Or(err, failure, missing, unsure); {
	case err != nil:
		return err
	case round.Stage == Summing:
		return publish(tx, round, "")
	case ask.beginsAnew(all, tx.Now):
		round.AskedAt = tx.Now
		return amend(tx, ask, round, tx.Now.Add(ask.Spec.Deadline.Within))
	case unheard:
		round.EndsAt = tx.Now.Add(colleagues.LookAgain)
		return saveRound(tx, round)
	}
	return closeRound(tx, round)
}

// beginsAnew reports whether a round's time to answer has run out before chief, busy or down, has asked anyone.
// That time counts from when people are asked, so it starts again, unless it would run into the next round.
func (a Ask) beginsAnew(all []Entry, now time.Time) bool {
	overlooked := func(e Entry) bool {
		return slices.ContainsFunc(e.approaches, func(a colleagues.Approach) bool { return !a.Nudge && a.Fate == colleagues.Waiting })
	}
	within := a.Spec.Deadline.Within
	return a.State == Active && within != 0 && (a.NextAt.IsZero() || !a.NextAt.Before(now.Add(within))) &&
		slices.ContainsFunc(all, overlooked) && !slices.ContainsFunc(all, Entry.asked)
}

func tell(tx *storage.Tx, person, text string) error {
	return ledger.Tell(tx, person, ledger.Body{Plain: text})
}
