package storage

import (
	"context"
	"errors"

	"chief/core"
)

// Erase removes a person and all that is theirs, in one transaction. The bytes are gone after Scrub.
func (a Attached) Erase(ctx context.Context, person string) error {
	if err := a.current(ctx); err != nil {
		return err
	}
	running, err := a.InUse(ctx)
	if err != nil {
		return err
	}
	if err := a.Tally(ctx); err != nil {
		return err
	}
	return a.Write(ctx, func(tx *Tx) error {
		if err := tx.mayErase(person, running); err != nil {
			return err
		}
		return tx.erase(person)
	})
}

func (tx *Tx) mayErase(person string, running bool) error {
	// A worker would write back what it has in memory.
	atWork, err := one[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM runs WHERE state = 'running' AND person = $1)
		OR EXISTS (SELECT 1 FROM deliveries WHERE state = 'running' AND owner = $1)`, person)
	if err != nil {
		return err
	} else if atWork && running {
		return core.Refusal("chief is at work for them just now, and nothing was erased: try again in a moment")
	}
	attached, err := one[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM deliveries AS d JOIN files AS f ON f.owner = $1 AND d.owner <> $1
		WHERE (`+isOpen+` OR state = 'held') AND `+holds("d.body", `'"id":"' || f.id || '"'`)+`)`, person)
	if attached {
		return core.Refusal("someone else's message has a file of theirs and is still to be approved or sent, so nothing was erased: try again after that")
	}
	return err
}

func (tx *Tx) erase(person string) error {
	if err := tx.handOverLists(person); err != nil {
		return err
	}
	all, err := tx.holdings(person)
	if err != nil {
		return err
	}
	runLanes, runErr := many[string](tx.Reader, `SELECT DISTINCT lane FROM runs WHERE `+isOpen+` AND person = $1`, person)
	postLanes, postErr := many[string](tx.Reader, `SELECT DISTINCT lane FROM deliveries WHERE `+isOpen+` AND owner = $1`, person)
	if err := errors.Join(runErr, postErr); err != nil {
		return err
	}
	for _, h := range all {
		if err := tx.exec(`DELETE FROM `+h.table+` WHERE `+h.where, person); err != nil {
			return err
		}
	}
	tx.Touch(person)
	for l, lanes := range map[line][]string{runs: runLanes, deliveries: postLanes} {
		for _, lane := range lanes { // Others may have been waiting behind them.
			err = errors.Join(err, l.advance(tx, lane))
		}
		err = errors.Join(err, tx.exec(`DELETE FROM untallied WHERE line = $1 AND NOT EXISTS (SELECT 1 FROM `+string(l)+` AS l WHERE l.id = untallied.id)`, l))
	}
	return err
}

// handOverLists gives each of a person's lists that holds other people's todos to one of those people, under a new name.
func (tx *Tx) handOverLists(person string) error {
	lists, err := many[string](tx.Reader, `SELECT id FROM lists WHERE owner = $1 UNION SELECT list_id FROM todos WHERE owner = $1`, person)
	for _, id := range lists {
		err = errors.Join(err, tx.touchList(id))
	}
	const others = ` FROM todos WHERE list_id = lists.id AND todos.owner <> $1)`
	return errors.Join(err, tx.exec(`UPDATE lists SET name = 'inherited ' || id, owner = (SELECT min(todos.owner)`+others+`
		WHERE owner = $1 AND EXISTS (SELECT 1`+others, person))
}

// Scrub rewrites a SQLite file, so that nothing deleted is left in it or in its log. Writers wait meanwhile.
// PostgreSQL reuses the space in its own time.
func (a Attached) Scrub(ctx context.Context) error {
	if a.cluster != nil {
		return nil
	}
	if _, err := a.writer.ExecContext(ctx, `VACUUM`); err != nil {
		return queryError(err)
	}
	return a.emptyLog(ctx)
}

// emptyLog moves SQLite's write-ahead log into the database's file.
func (s *Store) emptyLog(ctx context.Context) error {
	result, err := one[struct{ Busy, Log, Checkpointed int }](Reader{ctx: ctx, db: s.writer}, `PRAGMA wal_checkpoint(TRUNCATE)`)
	if result.Busy != 0 {
		return errors.New("another program is reading the database")
	}
	return err
}
