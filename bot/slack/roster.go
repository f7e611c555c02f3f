package slack

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"chief/bot"
	"chief/storage"
)

const (
	// CheckEvery is how often RenewRoster and CheckToken should be called.
	CheckEvery = 30 * time.Second
	renewAfter = 5 * time.Minute
	// believeFor is the longest that an entry decides access. It is what a lost event can cost.
	believeFor = 10 * time.Minute
)

// Look-ups that nobody waits for leave most of Slack's 100 and 50 a minute to those that somebody does.
var (
	recheckRate     = storage.Rate{Every: 2 * time.Second, Burst: 10}
	channelNewsRate = storage.Rate{Every: 4 * time.Second, Burst: 10}
)

// guestCheckRate is how often asking who reads a channel may have the people listed again.
var guestCheckRate = storage.Rate{Every: pageSpacing, Burst: 5}

// roster is the workspace's people and channels, in memory and shared by all runs. Listings make it
// right, and events only make it quick. It does not know who is in a channel: Slack is asked that each time.
type roster struct {
	people register[colleague]
	rooms  register[room]
	// inbox is nil until the surface listens.
	inbox atomic.Pointer[bot.Bot]
	// begun is set by the first connection. A listing from before it would miss what changed in between.
	begun atomic.Bool
}

func (s *Surface) openRoster() {
	spawn := func(work func(context.Context)) { s.background.Go(func() { work(s.closing) }) }
	s.roster.people = register[colleague]{now: s.now, fetch: s.fetchPerson, list: s.listPeople, spawn: spawn, entries: map[string]entry[colleague]{}}
	s.roster.rooms = register[room]{now: s.now, fetch: s.fetchRoom, list: s.listRooms, spawn: spawn, entries: map[string]entry[room]{}}
}

// RenewRoster lists the workspace again if that is due, and returns once it has been.
func (s *Surface) RenewRoster(ctx context.Context) error {
	if !s.roster.begun.Load() {
		return nil
	}
	return fault(together(ctx,
		func(ctx context.Context) error { return s.roster.people.renew(ctx, renewAfter) },
		func(ctx context.Context) error { return s.roster.rooms.renew(ctx, renewAfter) }))
}

// together waits for listings side by side, since each has a rate limit of its own.
func together(ctx context.Context, listings ...func(context.Context) error) error {
	var group errgroup.Group
	for _, list := range listings {
		group.Go(func() error { return list(ctx) })
	}
	return group.Wait()
}

// catchUpRoster renews the roster after a time in which changes went unheard. If that fails, it stays due.
func (s *Surface) catchUpRoster() {
	s.roster.people.doubt()
	s.roster.rooms.doubt()
	s.courtesy(believeFor, s.RenewRoster)
}
