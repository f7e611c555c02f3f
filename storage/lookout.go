package storage

import (
	"context"
	"strings"
	"time"

	"chief/core"
)

// lookAhead is how far a Lookout sees. It is also the longest that a change goes unseen if news of it is lost.
const lookAhead = 2 * time.Second

// Lookout spares an idle chief its sweeps. One query proves that nothing falls due
// for a while, and the proof stands until that while is over or the database changes.
type Lookout struct {
	store *Store
	query string
	names []any

	// The proof was made at these times, by the store's clock and by the monotonic one, and before these changes.
	provedAt, madeAt time.Time
	own              <-chan struct{}
	foreign          int64

	// news signals that another process may be changing something. It is nil if there is no way to hear that.
	news   <-chan struct{}
	newsAt time.Time
}

// Lookout watches, until ctx ends, some sweeps and some more queries. Those are given from their FROM on, with $1 for the time.
func (s *Store) Lookout(ctx context.Context, sweeps []Sweep, more ...string) *Lookout {
	l := &Lookout{store: s}
	if s.cluster != nil {
		l.news = s.cluster.news
	} else {
		l.news = watchFile(ctx, s.At.String()+"-wal")
	}
	queries, names := dueQueries(sweeps)
	l.names, l.query = names, `SELECT EXISTS (SELECT 1 FROM `+strings.Join(append(more, queries...), `) OR EXISTS (SELECT 1 FROM `)+`)`
	return l
}

// Quiet reports whether it is certain that nothing is due. It is for one goroutine.
func (l *Lookout) Quiet(ctx context.Context) (bool, error) {
	foreign, err := l.store.foreignChanges(ctx)
	if err != nil {
		return false, err
	}
	r := l.store.looking(ctx)
	if l.holds(r.Now, foreign) {
		return true, nil
	}
	l.madeAt, l.own, l.foreign = time.Time{}, l.store.Changed(), foreign // Taken first, so that no commit is missed.
	due, err := One[bool](r, l.query, append([]any{r.Now.Add(lookAhead)}, l.names...)...)
	if err != nil || due {
		return false, err
	}
	l.provedAt, l.madeAt = r.Now, time.Now()
	return true, nil
}

// Sleep follows a Quiet that was true, and lasts for as long as that is sure to stay so.
func (l *Lookout) Sleep(ctx context.Context) {
	// A write to SQLite's log is heard before it is committed, so it is worth looking for a while.
	if l.news == nil || time.Since(l.newsAt) < lookAhead {
		return
	}
	select {
	case <-l.news:
		l.newsAt = time.Now()
	case <-l.own:
	case <-time.After(lookAhead - time.Since(l.madeAt)):
	case <-ctx.Done():
	}
}

func (l *Lookout) holds(now time.Time, foreign int64) bool {
	select {
	case <-l.own:
		return false
	default:
		return foreign == l.foreign && now.Sub(l.provedAt) < lookAhead && time.Since(l.madeAt) < lookAhead
	}
}

// heardOfChange tells the Lookout that another replica has changed, or may have changed, anybody's things.
func (c *cluster) heardOfChange() {
	c.changesHeard.Add(1)
	core.Nudge(c.news)
}

// foreignChanges returns a number that changes when another process changes anybody's things.
func (s *Store) foreignChanges(ctx context.Context) (int64, error) {
	if s.cluster != nil {
		return s.cluster.changesHeard.Load(), nil
	}
	// SQLite counts the commits of all connections but the one that asks.
	return One[int64](s.reader(context.WithoutCancel(ctx), s.writer), `PRAGMA data_version`)
}

// looking is Read for the queries that are made of all sweeps.
func (s *Store) looking(ctx context.Context) Reader {
	if s.cluster == nil {
		return s.Read(ctx)
	}
	return s.reader(ctx, s.cluster.lookout)
}
