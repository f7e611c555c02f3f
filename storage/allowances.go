package storage

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"
)

// Rate is how often something may be done: Burst times at once, and then once in Every.
type Rate struct {
	Every time.Duration
	Burst int
}

// Allowances keep all replicas together within an outside service's limits.
// Each is just the time at which its whole burst will have been earned back.
// Losing them costs a few refused calls, so they are not made durable, and
// while the database cannot be asked, everything is allowed.
type Allowances interface {
	// Take uses one turn of a key's rate, or returns how long until there is one.
	Take(ctx context.Context, key string, rate Rate) time.Duration
	// Bar keeps a key barred for a time, and Barred returns how much of that is left.
	Bar(ctx context.Context, key string, wait time.Duration)
	Barred(ctx context.Context, key string) time.Duration
}

// Allowances returns the allowances that this store's replicas share.
func (s *Store) Allowances() Allowances {
	if s.cluster != nil {
		return sharedAllowances{s.cluster}
	}
	return localAllowances{s}
}

type allowances struct {
	mu     sync.Mutex
	clear  map[string]time.Duration // by Store.Steady
	pruned time.Duration
}

type localAllowances struct{ *Store }

// change gives change how long a key has until it is clear, and stores what it returns.
func (l localAllowances) change(key string, change func(owed time.Duration) time.Duration) {
	a := &l.allowances
	a.mu.Lock()
	defer a.mu.Unlock()
	now, _ := l.Steady() // Under the lock, or another caller's later time would look like a debt.
	if a.clear == nil {
		a.clear = map[string]time.Duration{}
	}
	if now-a.pruned > time.Minute {
		maps.DeleteFunc(a.clear, func(_ string, t time.Duration) bool { return t < now })
		a.pruned = now
	}
	if owed := change(max(0, a.clear[key]-now)); owed > 0 {
		a.clear[key] = now + owed
	}
}

func (r Rate) credit() time.Duration { return time.Duration(r.Burst-1) * r.Every }

func (l localAllowances) Take(_ context.Context, key string, rate Rate) (wait time.Duration) {
	l.change(key, func(owed time.Duration) time.Duration {
		if wait = max(0, owed-rate.credit()); wait > 0 {
			return owed
		}
		return owed + rate.Every
	})
	return wait
}

func (l localAllowances) Bar(_ context.Context, key string, wait time.Duration) {
	l.change(key, func(owed time.Duration) time.Duration { return max(owed, wait) })
}

func (l localAllowances) Barred(_ context.Context, key string) (wait time.Duration) {
	l.change(key, func(owed time.Duration) time.Duration { wait = owed; return owed })
	return wait
}

type sharedAllowances struct{ *cluster }

// Replicas share no monotonic clock. Instead a row says when it was set, and one
// that was set in the future is void: the clock has since been stepped back.
// mostSkew is how far ahead another replica's clock may be without that.
const mostSkew = 2 * time.Second

// change runs one statement that need not wait for the disk. Unless the key is new or void, it is cleared at the time then, if the condition holds.
func (a sharedAllowances) change(ctx context.Context, key string, now time.Time, owed time.Duration, then, condition string, args ...any) (bool, error) {
	const void = `allowances.set_at > $4`
	_, err := One[bool](a.reader(ctx, a.taking), `INSERT INTO allowances (key, clear_at, set_at) SELECT $1, $2, $3 FROM set_config('synchronous_commit', 'off', true)
		ON CONFLICT (key) DO UPDATE SET set_at = $3, clear_at = CASE WHEN `+void+` THEN $2 ELSE greatest(`+then+`, $2) END WHERE `+void+` OR `+condition+` RETURNING TRUE`,
		append([]any{key, now.Add(owed).UnixMicro(), now.UnixMicro(), now.Add(mostSkew).UnixMicro()}, args...)...)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// byKey orders the changes that travel together. They hold their rows until all are done, and two batches must not wait for each other.
func byKey(a, b *statement) int { return cmp.Compare(a.args[0].(string), b.args[0].(string)) }

func (a sharedAllowances) Take(ctx context.Context, key string, rate Rate) time.Duration {
	now := a.Now()
	taken, err := a.change(ctx, key, now, rate.Every, `allowances.clear_at + $5`, `allowances.clear_at <= $6`,
		rate.Every.Microseconds(), now.Add(rate.credit()).UnixMicro())
	if taken || err != nil {
		return 0
	}
	return max(a.Barred(ctx, key)-rate.credit(), time.Millisecond)
}

func (a sharedAllowances) Bar(ctx context.Context, key string, wait time.Duration) {
	_, _ = a.change(ctx, key, a.Now(), wait, `allowances.clear_at`, `TRUE`)
	a.asking.Forget(key)
}

// Barred lets those who ask at the same moment share one query, since every call to Slack and the model asks.
func (a sharedAllowances) Barred(ctx context.Context, key string) time.Duration {
	clearAt, _, _ := a.asking.Do(key, func() (any, error) {
		r := a.Read(ctx)
		return One[int64](r, `SELECT clear_at FROM allowances WHERE key = $1 AND set_at <= $2`, key, r.Now.Add(mostSkew).UnixMicro())
	})
	return max(0, time.UnixMicro(clearAt.(int64)).Sub(a.Now()))
}
