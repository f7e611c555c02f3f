package storage

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A replica says every second that it is alive. One that has not for five is
// taken for dead, by the database's clock, and the others take over its work. If
// it was only frozen, its next write fails the compare-and-set.
const (
	heartbeat = time.Second
	aliveFor  = `interval '5 seconds'`
	serverNow = `(now() AT TIME ZONE 'UTC')`
)

// join starts this replica's heartbeat and its share of the feeds.
func (c *cluster) join(ctx context.Context) error {
	if err := c.beat(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for what, work := range map[string]func(context.Context) error{
		"send a heartbeat": c.beat, "take over work": c.takeOver, "hear other replicas": c.listen, "tell other replicas": c.forward,
	} {
		running.Go(func() { c.repeat(ctx, what, work) })
	}
	c.leave = func() {
		cancel()
		running.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
		defer cancel()
		_ = c.outside(ctx).exec(`DELETE FROM replicas WHERE id = $1`, c.replica) // Otherwise it expires.
	}
	return nil
}

// repeat does work every heartbeat until ctx ends. Of failures in a row, it logs the first.
func (c *cluster) repeat(ctx context.Context, what string, work func(context.Context) error) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for failing := false; ; {
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("cannot "+what+"; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (c *cluster) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*heartbeat)
	defer cancel()
	return c.outside(ctx).exec(`INSERT INTO replicas (id, seen_at) VALUES ($1, `+serverNow+`) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`, c.replica)
}

// takeOver gives new jobs to the rows whose replica has gone, and to those whose job was taken and then lost.
func (c *cluster) takeOver(ctx context.Context) error {
	// After a restart of the database, everyone's heartbeat is late.
	err := c.outside(ctx).exec(`DELETE FROM replicas WHERE id <> $1 AND seen_at < `+serverNow+` - `+aliveFor+` AND pg_postmaster_start_time() < now() - `+aliveFor, c.replica)
	if err != nil {
		return err
	}
	// A job has served its purpose once its row is claimed, which takes no time.
	const spentJobs = ` FROM river_job WHERE state IN ('running', 'retryable', 'discarded') AND attempted_at < now() - ` + aliveFor
	found, err := one[bool](c.Read(ctx), `SELECT EXISTS (SELECT 1 FROM runs WHERE `+isAbandoned+`)
		OR EXISTS (SELECT 1 FROM deliveries WHERE `+isAbandoned+`) OR EXISTS (SELECT 1`+spentJobs+`)`)
	if err != nil || !found {
		return err
	}
	return c.Write(ctx, func(tx *Tx) error {
		jobs, err := many[job](tx.Reader, `DELETE`+spentJobs+` RETURNING args->>'line' AS line, (args->>'id')::bigint AS id`)
		for _, j := range jobs {
			if err == nil && (j.Line == runs || j.Line == deliveries) {
				err = j.Line.enqueue(tx, `id = $1 AND state = 'queued'`, j.ID)
			}
		}
		if err != nil {
			return err
		}
		return tx.recoverAbandoned()
	})
}

// Alone runs work on one replica at a time, until ctx ends. If this replica loses
// its turn, work's context ends, and work is called again when the turn comes back.
func (s *Store) Alone(ctx context.Context, name string, work func(context.Context)) {
	if s.cluster == nil {
		work(ctx)
		return
	}
	var stop func()
	s.cluster.repeat(ctx, "take a turn at the "+name, func(ctx context.Context) error {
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
	if holder, err := one[string](c.Read(ctx), `SELECT replica FROM leases WHERE name = $1 AND replica IN (SELECT id FROM replicas)`, name); !errors.Is(err, ErrNotFound) {
		return holder == c.replica, err
	}
	return c.outside(ctx).changes(`INSERT INTO leases (name, replica) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET replica = $2 WHERE leases.replica NOT IN (SELECT id FROM replicas)`, name, c.replica)
}
