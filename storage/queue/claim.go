package queue

import (
	"context"
	"errors"
	"math/rand/v2"

	"chief/storage"
)

// claiming begins the statement that claims rows, at the time $1, for the replica $2, with the number $3.
func (l Worklist) claiming() string {
	return `UPDATE ` + string(l) + ` SET state = 'running', attempt = attempt + 1, replica = $2, claim = $3, why = '',
		started_at = CASE WHEN attempt = 0 THEN $1 ELSE started_at END WHERE `
}

// Claim hands a queued row to a worker, or returns ErrStale if there is nothing to do.
func Claim[Row any](ctx context.Context, s *storage.Store, l Worklist, id int64) (row Row, err error) {
	made, ahead := ctx.Value(claimedAhead{l, id}).(claim)
	mine := made.number
	if row, ok := storage.Pick[Row](made.rows, id); ok {
		return row, nil
	} else if !ahead {
		mine = rand.Int64() // If the answer to a commit is lost, the next try knows its own claim by this.
	} else if row, err = storage.One[Row](s.Read(ctx), `SELECT * FROM `+string(l)+` WHERE id = $1 AND state = 'running' AND claim = $2`, id, mine); err == nil {
		return row, nil
	}
	take := func(tx *storage.Tx) error {
		row, err = storage.One[Row](tx.Reader, l.claiming()+`id = $4 AND (state = 'queued' OR state = 'running' AND claim = $3) RETURNING *`,
			tx.Now, s.Replica, mine, id)
		return err
	}
	if person, known := l.personOf(ctx, s, id); known && !ahead {
		err = s.InsistIn(ctx, storage.Scope{person}, take) // What they change may depend on its not having begun.
	} else {
		err = s.Insist(ctx, take) // Running alone, it waits for a commit with the claim that is still on its way.
	}
	if errors.Is(err, storage.ErrNotFound) {
		err = storage.ErrStale
	}
	return row, err
}

// personOf says whose a row is, where that lets its claim go on beside other writes.
func (l Worklist) personOf(ctx context.Context, s *storage.Store, id int64) (person string, known bool) {
	if !s.Shared() {
		return "", false
	}
	person, err := storage.One[string](s.Read(ctx), `SELECT `+l.person()+` FROM `+string(l)+` WHERE id = $1`, id)
	return person, err == nil
}
