package upkeep

import (
	"context"
	"crypto/rand"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// Erase removes a person and all that is theirs, in one transaction. The bytes are gone after Scrub.
func (db Database) Erase(ctx context.Context, person string) error {
	if err := db.Current(ctx); err != nil {
		return err
	}
	running, err := db.InUse(ctx)
	if err != nil {
		return err
	}
	if err := db.Tally(ctx); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *storage.Tx) error {
		if err := mayErase(tx, person, running); err != nil {
			return err
		}
		if err := noteErasure(tx, erasureOf(person)+rand.Text()); err != nil {
			return err
		}
		return db.erase(tx, person)
	})
}

func mayErase(tx *storage.Tx, person string, running bool) error {
	// A worker would write back what it has in memory.
	atWork, err := storage.One[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM runs WHERE state = 'running' AND person = $1)
		OR EXISTS (SELECT 1 FROM deliveries WHERE state = 'running' AND owner = $1)`, person)
	if err != nil {
		return err
	} else if atWork && running {
		return core.Refusal("chief is at work for them just now, and nothing was erased: try again in a moment")
	}
	attached, err := storage.One[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM deliveries AS d JOIN files AS f ON f.owner = $1 AND d.owner <> $1
		WHERE (`+queue.IsOpen+` OR state = 'held') AND `+storage.Holds("d.body", `'"id":"' || f.id || '"'`)+`)`, person)
	if attached {
		return core.Refusal("someone else's message has a file of theirs and is still to be approved or sent, so nothing was erased: try again after that")
	}
	return err
}

func (db Database) erase(tx *storage.Tx, person string) error {
	if err := ledger.CountUsage(tx); err != nil { // Calls may have ended since the tally.
		return err
	}
	all, err := db.holdings(tx.Reader, person)
	for _, table := range all {
		if err == nil && table.BeforeErase != nil {
			err = table.BeforeErase(tx, person)
		}
	}
	if err != nil {
		return err
	}
	runLanes, runErr := storage.Many[string](tx.Reader, `SELECT DISTINCT lane FROM runs WHERE `+queue.IsOpen+` AND person = $1`, person)
	postLanes, postErr := storage.Many[string](tx.Reader, `SELECT DISTINCT lane FROM deliveries WHERE `+queue.IsOpen+` AND owner = $1`, person)
	if err := errors.Join(runErr, postErr); err != nil {
		return err
	}
	for _, h := range all {
		if err := tx.Exec(`DELETE FROM `+h.Name+` WHERE `+h.Theirs, person); err != nil {
			return err
		}
	}
	tx.Touch(person)
	for l, lanes := range map[queue.Worklist][]string{queue.Runs: runLanes, queue.Deliveries: postLanes} {
		for _, lane := range lanes { // Others may have been waiting behind them.
			err = errors.Join(err, l.Advance(tx, lane))
		}
		err = errors.Join(err, tx.Exec(`DELETE FROM untallied WHERE line = $1 AND NOT EXISTS (SELECT 1 FROM `+string(l)+` AS l WHERE l.id = untallied.id)`, l))
	}
	return err
}
