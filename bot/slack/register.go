package slack

import (
	"context"
	"iter"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	lookUpTimeout = 30 * time.Second
	// listingPatience is how long a person's request waits for a new listing, when it has an older one to go on.
	listingPatience = 5 * time.Second
	// Listings ahead of their time may take a quarter of Slack's 20 pages a minute.
	pageSize, pageSpacing = 200, 12 * time.Second
)

// moment is when Slack was asked. Its turn orders answers that overtake each other, whatever the clock does.
type moment struct {
	at   time.Time
	turn uint64
}

// within reports whether the moment is less than a time ago. After the clock has gone back, it is not.
func (m moment) within(age time.Duration, now time.Time) bool {
	return !m.at.IsZero() && !now.Before(m.at) && now.Sub(m.at) < age
}

type entry[V any] struct {
	value V
	moment
}

// register is one half of the roster: what Slack last said of each person, or of each channel.
type register[V any] struct {
	now func() time.Time
	// fetch asks Slack about one id, and list about all. Both note what they learn.
	fetch func(ctx context.Context, id string) (V, error)
	list  func(ctx context.Context, asked moment) error
	// spawn runs work that outlasts whoever wanted it.
	spawn func(work func(context.Context))

	lookUps singleflight.Group

	mu      sync.RWMutex
	entries map[string]entry[V]
	turns   uint64
	// listed is when the last whole listing began, and doubted the turn before which a listing counts as out of date.
	listed  moment
	doubted uint64
	running *listing
}

type listing struct {
	done chan struct{}
	err  error
}

func (r *register[V]) moment() moment {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.nextMoment()
}

func (r *register[V]) nextMoment() moment {
	r.turns++
	return moment{r.now(), r.turns}
}

func (r *register[V]) get(id string) (entry[V], bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	e, ok := r.entries[id]
	return e, ok
}

// all holds a lock while it yields.
func (r *register[V]) all() iter.Seq[V] {
	return func(yield func(V) bool) {
		r.mu.RLock()
		defer r.mu.RUnlock()
		for _, e := range r.entries {
			if !yield(e.value) {
				return
			}
		}
	}
}

// note keeps an answer, unless something was learnt since it was asked for. It returns what was known before.
func (r *register[V]) note(id string, value V, asked moment) (before V, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, known := r.entries[id]
	if e.turn > asked.turn {
		return value, true
	}
	r.entries[id] = entry[V]{value, asked}
	return e.value, known
}

// amend changes an entry on hearsay, which does not make it any younger. One that is new is as old as the listing that lacked it.
func (r *register[V]) amend(id string, change func(e *entry[V], known bool) (changed bool)) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, known := r.entries[id]
	if !known {
		e.at = r.listed.at
	}
	changed := change(&e, known)
	if changed {
		e.turn = r.nextMoment().turn
		r.lookUps.Forget(id) // Whoever asks from now on must not get an answer from before.
	}
	r.entries[id] = e
	return changed
}

// lookUp asks Slack about an id, once for all who found its entry wanting at the same time. seen is that entry's moment.
func (r *register[V]) lookUp(ctx context.Context, id string, seen moment) (value V, err error) {
	answer := r.lookUps.DoChan(id, func() (any, error) {
		if e, _ := r.get(id); e.turn > seen.turn && e.at.After(seen.at) && e.within(believeFor, r.now()) {
			return e.value, nil // Another's look-up has just ended.
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookUpTimeout)
		defer cancel()
		return r.fetch(ctx, id)
	})
	select {
	case <-ctx.Done():
		return value, ctx.Err()
	case result := <-answer:
		return result.Val.(V), result.Err
	}
}

// doubt makes the next renewal list everything, since changes may have gone unheard.
func (r *register[V]) doubt() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doubted = r.nextMoment().turn
}

// load returns once there is a listing, however old.
func (r *register[V]) load(ctx context.Context) error {
	return r.listUntil(ctx, func() bool { return r.listed.turn > 0 })
}

// renew lists everything, unless that was done less than a time ago and is not in doubt.
func (r *register[V]) renew(ctx context.Context, age time.Duration) error {
	asked := r.moment()
	return r.listUntil(ctx, func() bool {
		return r.listed.turn > asked.turn || r.listed.turn > r.doubted && r.listed.within(age, r.now())
	})
}

// refresh looks for what is new, as often as the size of the workspace allows, and does not wait long.
func (r *register[V]) refresh(ctx context.Context) error {
	r.mu.RLock()
	spacing := time.Duration(len(r.entries)/pageSize) * pageSpacing
	r.mu.RUnlock()
	brief, cancel := context.WithTimeout(ctx, listingPatience)
	defer cancel()
	if err := r.renew(brief, spacing); brief.Err() == nil {
		return err
	}
	return ctx.Err()
}

// listUntil waits for listings, one at a time for all callers, until enough holds. That is called under the lock.
func (r *register[V]) listUntil(ctx context.Context, enough func() bool) error {
	for l := r.listingUnless(enough); l != nil; l = r.listingUnless(enough) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-l.done:
			if l.err != nil {
				return l.err
			}
		}
	}
	return nil
}

func (r *register[V]) listingUnless(enough func() bool) *listing {
	r.mu.Lock()
	defer r.mu.Unlock()
	if enough() {
		return nil
	}
	if r.running == nil {
		l, began := &listing{done: make(chan struct{})}, r.nextMoment()
		r.running = l
		r.spawn(func(ctx context.Context) { r.finish(l, began, r.list(withPatience(ctx), began)) })
	}
	return r.running
}

// finish ends a listing. What a whole one did not name, and was not heard of since, is gone.
func (r *register[V]) finish(l *listing, began moment, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		r.listed = began
		maps.DeleteFunc(r.entries, func(_ string, e entry[V]) bool { return e.turn < began.turn })
	}
	r.running, l.err = nil, err
	close(l.done)
}
