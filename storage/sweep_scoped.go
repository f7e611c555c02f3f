package storage

import (
	"context"
	"sync"
	"sync/atomic"
)

// sweepScoped works a batch of due rows in their owners' scopes, side by side, and so holds up nobody else.
// It reports whether that did for most of them. A row that fails or leaves its scope stays due.
func (s *Store) sweepScoped(ctx context.Context, w Sweep) bool {
	if s.cluster == nil {
		return false
	}
	rows, err := w.find(s.Read(ctx), sweepBatch)
	byOwner := map[string][]string{}
	for _, row := range rows {
		byOwner[row.Owner] = append(byOwner[row.Owner], row.ID)
	}
	var done atomic.Int64
	var working sync.WaitGroup
	room := make(chan struct{}, postgresWriters/2) // The other connections stay free for live work.
	for owner, ids := range byOwner {
		room <- struct{}{}
		working.Go(func() {
			defer func() { <-room }()
			if s.cluster.writeIn(ctx, Scope{owner}, func(tx *Tx) error { return w.doIfDue(tx, ids) }) == nil {
				done.Add(int64(len(ids)))
			}
		})
	}
	working.Wait()
	return err == nil && 2*int(done.Load()) >= len(rows)
}

// doIfDue looks again, since another replica may have been quicker.
func (w Sweep) doIfDue(tx *Tx, ids []string) error {
	for _, id := range ids {
		due, err := tx.Exists(w.due("$2")+` AND id = $3`, tx.Now, w.Name, id)
		if due {
			err = w.Do(tx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
