package storage

import (
	"context"
	"errors"
	"sync"
	"time"
)

// HasLiveReplica reports whether a chief is running on a PostgreSQL database.
func (r Reader) HasLiveReplica() (bool, error) {
	return One[bool](r, `SELECT EXISTS (SELECT 1 FROM replicas WHERE seen_at >= `+serverNow+` - `+aliveFor+`)`)
}

// A replica says every second that it is alive, or every other while no work is in hand. One that has not for five is
// taken for dead, by the database's clock, and the others take over its work. If
// it was only frozen, its next write fails the compare-and-set.
const (
	heartbeat     = time.Second
	idleHeartbeat = 2 * heartbeat
	// recheckEvery bounds how long a change goes unseen that has slipped between two heartbeats.
	recheckEvery = 30 * time.Second
	aliveFor     = `interval '5 seconds'`
	serverNow    = `(now() AT TIME ZONE 'UTC')`
	isLate       = `seen_at < ` + serverNow + ` - ` + aliveFor
	isFree       = `leases.replica NOT IN (SELECT id FROM replicas)`
)

// Duty is the work that replicas take over from each other.
type Duty struct {
	// InHand is the condition that any replica is at work, and Left that some has been left behind.
	InHand, Left string
	// Rescue is called when some has, or a replica has died, and now and then without cause.
	Rescue func(ctx context.Context, died bool) error
}

// Join starts this replica's heartbeat and its share of the feeds.
func (s *Store) Join(ctx context.Context, duty Duty) (leave func(), err error) {
	c := s.cluster
	if _, err := c.beat(ctx, duty); err != nil {
		return nil, err
	}
	beat := func(ctx context.Context) error {
		idle, err := c.beat(ctx, duty)
		if idle {
			select {
			case <-ctx.Done():
			case <-time.After(idleHeartbeat):
			}
		}
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for what, work := range map[string]func(context.Context) error{"send a heartbeat": beat, "hear other replicas": c.listen, "tell other replicas": c.forward} {
		running.Go(func() { c.repeat(ctx, what, nil, work) })
	}
	running.Go(func() {
		c.repeat(ctx, "take over work", &c.unrest, func(ctx context.Context) error {
			died, err := c.bury(ctx)
			if died { // It may have had notices yet to send.
				c.feeds.publishToAll()
			}
			return errors.Join(err, duty.Rescue(ctx, died))
		})
	})
	return func() {
		cancel()
		running.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
		defer cancel()
		_ = c.outside(ctx).Exec(`DELETE FROM replicas WHERE id = $1`, c.Replica) // Otherwise it expires.
	}, nil
}

// repeat does work every heartbeat until ctx ends or, given a bell, mostly when that rings or the work has failed. Of failures in a row, it logs the first.
func (c *cluster) repeat(ctx context.Context, what string, when *bell, work func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		var rung <-chan struct{}
		if when != nil {
			rung = when.next() // Taken first, so that no ring is missed.
		}
		due := time.After(heartbeat)
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.Log.Warn("cannot "+what+"; trying again", "error", err)
		}
		if failing = err != nil; !failing && when != nil {
			due = time.After(recheckEvery)
		}
		select {
		case <-ctx.Done():
		case <-due:
		case <-rung:
		}
	}
}

// beat is all that an idle replica sends regularly, so it also looks whether all is well: it had
// not been struck off (a row that is new has no xmax), no other is late, every lease has a holder, and no work has been left.
func (c *cluster) beat(ctx context.Context, duty Duty) (idle bool, err error) {
	const alive = `INSERT INTO replicas (id, seen_at) VALUES ($1, ` + serverNow + `) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`
	ctx, cancel := context.WithTimeout(ctx, 3*heartbeat)
	defer cancel()
	tx := c.promptly(ctx)
	found, err := One[struct{ Well, Busy bool }](tx.Reader, `WITH beat AS (`+alive+` RETURNING xmax <> 0 AS known)
		SELECT known AND NOT EXISTS (SELECT 1 FROM replicas WHERE `+isLate+`) AND NOT EXISTS (SELECT 1 FROM leases WHERE `+isFree+`)
			AND NOT (`+duty.Left+`) AS well, `+duty.InHand+` AS busy FROM beat`, c.Replica)
	if err != nil { // The look may have met the lock of a migration or a VACUUM FULL, which must not pass for death.
		err = tx.Exec(alive, c.Replica)
	}
	if !found.Well {
		c.unrest.ring()
	}
	return found.Well && !found.Busy, err
}

// bury strikes dead replicas off, except just after a restart of the database, when everyone's heartbeat is late.
func (c *cluster) bury(ctx context.Context) (died bool, err error) {
	return c.outside(ctx).Changes(`DELETE FROM replicas WHERE id <> $1 AND `+isLate+` AND pg_postmaster_start_time() < now() - `+aliveFor, c.Replica)
}

// Alone runs work on one replica at a time, until ctx ends. If this replica, which must have joined, loses
// its turn, work's context ends, and work is called again when the turn comes back.
func (s *Store) Alone(ctx context.Context, name string, work func(context.Context)) {
	if s.cluster == nil {
		work(ctx)
		return
	}
	var stop func()
	s.cluster.repeat(ctx, "take a turn at the "+name, &s.cluster.unrest, func(ctx context.Context) error {
		held, err := s.cluster.lease(ctx, name)
		switch {
		case held && stop == nil:
			turn, cancel := context.WithCancel(ctx)
			var working sync.WaitGroup
			working.Go(func() { work(turn) })
			stop = func() { cancel(); working.Wait() }
		case !held && stop != nil:
			stop()
			stop = nil
		}
		return err
	})
	if stop != nil {
		stop()
	}
}

// lease takes or keeps a name for as long as this replica is alive.
func (c *cluster) lease(ctx context.Context, name string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*heartbeat)
	defer cancel()
	if holder, err := One[string](c.promptly(ctx).Reader, `SELECT replica FROM leases WHERE name = $1 AND replica IN (SELECT id FROM replicas)`, name); !errors.Is(err, ErrNotFound) {
		return holder == c.Replica, err
	}
	return c.promptly(ctx).Changes(`INSERT INTO leases (name, replica) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET replica = $2 WHERE `+isFree, name, c.Replica)
}
