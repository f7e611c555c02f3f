package asks

import (
	"cmp"
	"slices"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

const theirRounds = `round_id IN (SELECT id FROM ask_rounds WHERE owner = $1)`

// An answer is both its writer's and the asker's. Each table comes before those that its condition reads.
var tables = []storage.Table{
	{Name: "ask_answers", Scoped: true, Theirs: `person = $1 OR ` + theirRounds, Documents: []string{"parts"}, BeforeErase: eraseCopies},
	{Name: "ask_people", Scoped: true, Theirs: `person = $1 OR ask_id IN (SELECT id FROM asks WHERE owner = $1)`, BeforeErase: colleagues.Unname(proposing)},
	{Name: "ask_rounds", Scoped: true, Theirs: storage.Owned, Documents: []string{"spec"}, Prune: prune, Restored: doubtRounds},
	{Name: "asks", Scoped: true, Theirs: storage.Owned, Documents: []string{"spec"}, Hidden: []string{"question_key"}, Restored: doubtAsks},
}

// followOwner moves a person's asks to their new zone, and stops them if they may no longer use chief.
func followOwner(tx *storage.Tx, before, person core.Person) error {
	if person.Active && person.Zone == before.Zone {
		return nil
	}
	live, err := liveAsks(tx.Reader, person.ID)
	for i := 0; err == nil && i < len(live); i++ {
		if ask := &live[i]; !person.Active {
			ask.State = Paused
			err = callOff(tx, ask, person.Name+" is no longer here, so this needs no answer.")
		} else if ask.Spec.Schedule.Recurring() {
			ask.Spec.Schedule, ask.NextAt = ask.Spec.Schedule.Move(person.Location(), ask.NextAt, tx.Now)
			err = saveAsk(tx, ask)
		}
	}
	return err
}

const (
	oldRounds = `SELECT id FROM ask_rounds WHERE state IN ('closed', 'withdrawn') AND due_at < $1`
	oldAsks   = `SELECT id FROM asks WHERE NOT ` + isLive + ` AND created_at < $1 AND NOT EXISTS (SELECT 1 FROM ask_rounds WHERE ask_id = asks.id)`
)

// prune deletes old rounds with their answers, as the conversations that they joined are, and then the asks that are over and have none.
var prune = storage.Pruning(
	`DELETE FROM ask_answers WHERE id IN (SELECT id FROM ask_answers WHERE round_id IN (`+oldRounds+`) LIMIT 500)`,
	`DELETE FROM ask_rounds WHERE id IN (`+oldRounds+` LIMIT 500)`,
	`DELETE FROM ask_people WHERE ask_id IN (`+oldAsks+`)`,
	`DELETE FROM asks WHERE id IN (`+oldAsks+`)`,
)

// doubtAsks leaves out the rounds that have fallen due since a backup, and so may have been asked.
func doubtAsks(tx *storage.Tx) error {
	due, err := storage.Many[Ask](tx.Reader, selectAsks+isDue, tx.Now)
	for _, ask := range due {
		ask.NextAt, _ = ask.Spec.Schedule.Next(tx.Now)
		err = cmp.Or(err, saveAsk(tx, &ask), tell(tx, ask.Owner, ledger.InDoubt+"it asked "+ask.Spec.title()+" ("+ask.ID+") when that was due. "+
			"I have left that time out, so that nobody is asked twice."))
	}
	return err
}

// doubtRounds deals with the rounds that were open at a backup. Answers since then are lost, so nobody is
// known to be silent, and none is nudged. A digest that may have gone out is not sent again.
func doubtRounds(tx *storage.Tx) error {
	open, err := storage.Many[Round](tx.Reader, `SELECT * FROM ask_rounds WHERE `+isUnderway+` ORDER BY id`)
	for _, round := range open {
		silent, failure := entries(tx.Reader, round, isSilent)
		for _, e := range silent {
			if slices.ContainsFunc(e.approaches, func(a colleagues.Approach) bool { return !a.DueAt.After(tx.Now) }) {
				failure = cmp.Or(failure, colleagues.Withdraw(tx, e.Person, e.subject(), ""))
			}
		}
		note := ledger.InDoubt + "more people have answered " + round.Spec.title() + " (" + round.AskID + ") since. Any such answers are lost, so I will not ask or nudge anyone who may have had the question."
		if round.Stage == Summing || !round.DueAt.After(tx.Now) {
			round.Stage = Closed
			note = ledger.InDoubt + "the digest of " + round.Spec.title() + " has gone out, so I am not sending it. /chief asks " + round.AskID + " shows the answers that the backup has."
		}
		ask, missing := getAsk(tx.Reader, round.AskID)
		err = cmp.Or(err, failure, missing, saveRound(tx, round), saveAsk(tx, &ask), tell(tx, round.Owner, note))
	}
	return err
}
