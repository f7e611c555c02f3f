package storage

import (
	"context"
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
	clear  map[string]time.Time
	pruned time.Time
}

type localAllowances struct{ *Store }

// change gives change how long a key has until it is clear, and stores what it returns.
func (l localAllowances) change(key string, change func(owed time.Duration) time.Duration) {
	a := &l.allowances
	a.mu.Lock()
	defer a.mu.Unlock()
	now := l.Now() // Under the lock, or another caller's later time would look like a debt.
	if a.clear == nil {
		a.clear = map[string]time.Time{}
	}
	if now.Sub(a.pruned) > time.Minute {
		maps.DeleteFunc(a.clear, func(_ string, t time.Time) bool { return t.Before(now) })
		a.pruned = now
	}
	if owed := change(max(0, a.clear[key].Sub(now))); owed > 0 {
		a.clear[key] = now.Add(owed)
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

// change runs one statement that need not wait for the disk.
func (a sharedAllowances) change(ctx context.Context, key string, first int64, update string, args ...any) (bool, error) {
	return a.outside(ctx).Changes(`INSERT INTO allowances (key, clear_at) SELECT $1, $2 FROM set_config('synchronous_commit', 'off', true)
		ON CONFLICT (key) DO UPDATE SET clear_at = `+update, append([]any{key, first}, args...)...)
}

func (a sharedAllowances) Take(ctx context.Context, key string, rate Rate) time.Duration {
	now := a.Now()
	taken, err := a.change(ctx, key, now.Add(rate.Every).UnixMicro(), `greatest(allowances.clear_at + $3, $2) WHERE allowances.clear_at <= $4`,
		rate.Every.Microseconds(), now.Add(rate.credit()).UnixMicro())
	if taken || err != nil {
		return 0
	}
	return max(a.Barred(ctx, key)-rate.credit(), time.Millisecond)
}

func (a sharedAllowances) Bar(ctx context.Context, key string, wait time.Duration) {
	_, _ = a.change(ctx, key, a.Now().Add(wait).UnixMicro(), `greatest(allowances.clear_at, $2)`)
}

func (a sharedAllowances) Barred(ctx context.Context, key string) time.Duration {
	clearAt, _ := One[int64](a.Read(ctx), `SELECT clear_at FROM allowances WHERE key = $1`, key)
	return max(0, time.UnixMicro(clearAt).Sub(a.Now()))
}
