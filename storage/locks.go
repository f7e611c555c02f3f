package storage

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"
)

// takeTurnAt shares the write lock, and then takes some others, in order.
func (c *cluster) takeTurnAt(tx *Tx, locks []int64) error {
	err := tx.Exec(`SELECT pg_advisory_xact_lock_shared($1, $2)`, c.scope, writeLock)
	if tx.pipeline.shared {
		err = cmp.Or(err, tx.Exec(`SET LOCAL lock_timeout = `+convoyPatience))
	}
	if len(locks) > 0 {
		err = cmp.Or(err, tx.Exec(`SELECT pg_advisory_xact_lock(unnest($1::bigint[]))`, locks))
	}
	return err
}

// locksOf returns the locks of keys in the order in which all take them, so that no two writes wait for each other.
func (c *cluster) locksOf(keys []string) (locks []int64) {
	for _, key := range keys {
		if key != "" {
			hash := fnv.New64a()
			_, _ = fmt.Fprint(hash, c.scope, ":", key) // A hash takes all.
			locks = append(locks, int64(hash.Sum64()>>1))
		}
	}
	slices.Sort(locks)
	return slices.Compact(locks)
}

// heldLocks has this process's writes wait for each other before they take a
// connection. Otherwise one busy channel could tie up all that there are.
type heldLocks struct {
	mu    sync.Mutex
	locks map[int64]*heldLock
}

type heldLock struct {
	turn chan struct{}
	// users counts the holder and those who wait.
	users int
}

func (h *heldLocks) use(id int64, change int) *heldLock {
	h.mu.Lock()
	defer h.mu.Unlock()
	lock := h.locks[id]
	if lock == nil {
		lock = &heldLock{turn: make(chan struct{}, 1)}
		h.locks[id] = lock
	}
	if lock.users += change; lock.users == 0 {
		delete(h.locks, id)
	}
	return lock
}

func (h *heldLocks) take(ctx context.Context, ids []int64) (release func(), err error) {
	taken := 0
	release = func() {
		for _, id := range ids[:taken] {
			<-h.use(id, 0).turn
			h.use(id, -1)
		}
	}
	for _, id := range ids {
		select {
		case h.use(id, 1).turn <- struct{}{}:
			taken++
		case <-ctx.Done():
			h.use(id, -1)
			release()
			return nil, ctx.Err()
		}
	}
	return release, nil
}
