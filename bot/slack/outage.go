package slack

import (
	"context"
	"errors"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
)

// Slack has no way to resume a socket, and gives up on an event after a few minutes. So chief keeps a record of
// when it last heard Slack. A gap in that is an outage, which leaves a list of what to read back.

const (
	// Slack's own retries cover an outage of up to minOutage, and chief reads back at most maxOutage.
	minOutage = time.Minute
	maxOutage = 24 * time.Hour
	// overlap is read on both sides of an outage, for events that were on their way and for clocks that differ.
	overlap   = 30 * time.Second
	markEvery = 20 * time.Second
	// maxBehind is how long other work waits for Slack to come back, and then for what the outage has left unread.
	maxBehind = time.Hour
)

// Feature is what the surface keeps. After a restore, nobody knows which messages were answered since the backup.
func Feature() bot.Feature {
	return bot.Feature{Name: "slack", Tables: []storage.Table{
		{Name: "slack_presence", Unrestored: true, Scoped: true},
		{Name: "slack_unread", Theirs: `source = $1`, Unrestored: true, Scoped: true},
	}}
}

// outageScope is for all writes to those tables, which come often and must hold up nobody's message or click.
var outageScope = storage.Scope{"slack:outages"}

// noteFirstStart sets the time before which nothing is ever read back.
func noteFirstStart(ctx context.Context, store *storage.Store) error {
	if noted, _ := store.Read(ctx).Exists(`slack_presence`); noted {
		return nil
	}
	return store.InsistIn(ctx, outageScope, func(tx *storage.Tx) error {
		return tx.Exec(`INSERT INTO slack_presence (id, began_at, heard_at) VALUES (1, $1, $1) ON CONFLICT DO NOTHING`, tx.Now)
	})
}

// attend keeps the record until ctx ends. After each entry it signals marked, since this replica or another may have found an outage.
func (in intake) attend(ctx context.Context, marked chan<- struct{}) {
	var last time.Time // of the last entry made on this socket
	for {
		select {
		case <-ctx.Done():
			return
		case <-in.link.greeted:
			last = time.Time{}
		case <-time.After(markEvery):
		}
		if in.Ready() != nil {
			continue
		}
		// By the wall clock, which alone goes on while the machine is suspended.
		silence, unbroken := time.Since(in.link.heard.Load().Round(0)), time.Since(last) < minOutage
		err := in.inbox.Store.WriteIn(ctx, outageScope, func(tx *storage.Tx) error { return markHeard(tx, tx.Now.Add(-max(silence, 0)), unbroken) })
		if err == nil {
			last = time.Now()
			in.link.recorded.Store(true)
			core.Nudge(marked)
		} else if ctx.Err() == nil {
			in.log.Warn("cannot record that Slack is connected", "error", storage.Explain(err))
		}
	}
}

// Behind reports whether one of some people may have written something in their DM that an outage has kept from chief so far.
func (s *Surface) Behind(r storage.Reader, people []string) (bool, error) {
	silence := time.Since(*s.link.heard.Load())
	if silence < maxBehind && (!s.link.up.Load() || !s.link.recorded.Load() || silence > minOutage) {
		if deaf, err := r.Exists(`slack_presence WHERE heard_at < $1`, r.Now.Add(-minOutage)); err != nil || deaf {
			return deaf, err
		}
	}
	in, args := storage.List(2, append([]string{everywhere}, people...))
	return r.Exists(`slack_unread WHERE until_at > $1 AND source IN `+in, append([]any{r.Now.Add(-maxBehind)}, args...)...)
}

// markHeard records that Slack was heard, and the outage that this ends, if any. Across an unbroken connection a gap is only a step of the clock.
func markHeard(tx *storage.Tx, heard time.Time, unbroken bool) error {
	before, err := storage.One[struct{ Began, Heard time.Time }](tx.Reader, `SELECT began_at AS began, heard_at AS heard FROM slack_presence`)
	if err != nil {
		return err
	}
	if !unbroken && heard.Sub(before.Heard) > minOutage {
		err = unread{Source: everywhere, Since: latest(before.Heard.Add(-overlap), before.Began), Until: tx.Now}.add(tx)
	}
	return errors.Join(err, tx.Exec(`UPDATE slack_presence SET heard_at = $1`, heard))
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// unread is a stretch of time that is still to be read in a source.
type unread struct {
	// Source is a channel, a person for their DM, or everywhere.
	Source string
	// Turn orders the reading.
	Turn  int64
	Since time.Time `db:"since_at"`
	Until time.Time `db:"until_at"`
}

// everywhere is the source that stands for all others, until they have been listed.
const everywhere = "*"

// turnsPerTry is how far back a source is put with each try.
const turnsPerTry = 100

// add joins the stretch to any that an earlier outage has left.
func (u unread) add(tx *storage.Tx) error {
	return tx.Exec(`INSERT INTO slack_unread (source, turn, since_at, until_at) VALUES ($1, $2, $3, $4) ON CONFLICT (source) DO UPDATE SET
		turn = CASE WHEN slack_unread.turn < $2 THEN slack_unread.turn ELSE $2 END,
		since_at = CASE WHEN slack_unread.since_at < $3 THEN slack_unread.since_at ELSE $3 END,
		until_at = CASE WHEN slack_unread.until_at > $4 THEN slack_unread.until_at ELSE $4 END`, u.Source, u.Turn, u.Since, u.Until)
}

// remove leaves a stretch that has grown since it was taken.
func (u unread) remove(tx *storage.Tx) error {
	return tx.Exec(`DELETE FROM slack_unread WHERE source = $1 AND since_at = $2 AND until_at = $3`, u.Source, u.Since, u.Until)
}

// takeUnread returns the next source, or ErrNotFound. It stays on the list, further back: so
// replicas read different ones, one that fails holds up no other, and a crash loses none.
func takeUnread(ctx context.Context, store *storage.Store) (u unread, err error) {
	const next = `SELECT source FROM slack_unread ORDER BY turn, source LIMIT 1`
	if _, err := storage.One[string](store.Read(ctx), next); err != nil {
		return u, err
	}
	err = store.WriteIn(ctx, outageScope, func(tx *storage.Tx) error {
		u, err = storage.One[unread](tx.Reader, `UPDATE slack_unread SET turn = turn + $1 WHERE source = (`+next+`) RETURNING *`, turnsPerTry)
		return err
	})
	return u, err
}

// covers reports whether a message was written in the stretch.
func (u unread) covers(ts string) bool {
	return !before(ts, u.oldest()) && before(ts, exactTimestamp(u.Until.Add(overlap)))
}

func (u unread) oldest() string { return exactTimestamp(latest(u.Since, u.Until.Add(-maxOutage))) }
