package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Late messages wait while this many live runs are in hand, their own included, but never for longer than maxGiveWay at a time.
const (
	busyRuns   = 8
	maxGiveWay = time.Minute
)

// catchUp reads back what outages have left unread, whenever it is signalled, until ctx ends.
func (in intake) catchUp(ctx context.Context, signal <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signal:
		}
		for wait := time.Second; ctx.Err() == nil; {
			u, err := takeUnread(ctx, in.inbox.Store)
			if errors.Is(err, storage.ErrNotFound) {
				break
			} else if err == nil {
				err = in.readUnread(ctx, u)
			}
			if err == nil {
				wait = time.Second
			} else if ctx.Err() == nil {
				in.log.Warn("cannot read back what was missed; trying again", "source", u.Source, "error", err)
				sleep(ctx, wait) // The loop sees the end of ctx.
				wait = min(2*wait, time.Minute)
			}
		}
	}
}

// readUnread strikes a source off only once all that it holds is stored. Reading it twice starts nothing twice.
func (in intake) readUnread(ctx context.Context, u unread) (err error) {
	var more []string
	if u.Source == everywhere {
		more, err = in.sources(ctx)
	} else {
		err = in.acceptMissed(ctx, u)
	}
	if err != nil {
		if ctx.Err() != nil || !lasting(err) && in.now().Sub(u.Until) < maxOutage {
			return err
		}
		in.log.Warn("gave up reading back what was missed", "source", u.Source, "error", fault(err))
	}
	return in.inbox.Store.WriteIn(ctx, outageScope, func(tx *storage.Tx) error {
		for i, source := range more {
			next := unread{Source: source, Turn: int64(i), Since: u.Since, Until: u.Until}
			if err := next.add(tx); err != nil {
				return err
			}
		}
		return u.remove(tx)
	})
}

// sources lists first the people that chief knows, then its channels, and then everybody else. A listing that is refused costs no other.
func (in intake) sources(ctx context.Context) ([]string, error) {
	known, err := storage.Many[string](in.inbox.Store.Read(ctx).Apart(), `SELECT id FROM people WHERE surface = $1 ORDER BY checked_at DESC`, core.Slack)
	if err != nil {
		return nil, err
	}
	asked := in.now()
	channels, unlisted := in.conversations(ctx, "public_channel", "private_channel", "mpim")
	if unlisted == nil { // Slack has no event left for a channel that was closed meanwhile.
		unlisted = in.inbox.Hear(ctx, bot.Post{At: asked, StillHears: func(channel string) bool { return slices.Contains(channels, channel) }})
	}
	if unlisted != nil && !lasting(unlisted) {
		return known, unlisted
	}
	others, err := in.possibleWriters(ctx)
	return slices.Concat(known, channels, others), cmp.Or(err, unlisted)
}

// possibleWriters are those who have a DM with chief or, if the app may not list those, all members.
func (in intake) possibleWriters(ctx context.Context) ([]string, error) {
	if granted(in.me, dmListScope) {
		return in.conversations(ctx, "im")
	}
	if err := in.roster.people.renew(ctx, believeFor); err != nil { // Reconnecting has put it in doubt, so it has those who joined meanwhile.
		return nil, err
	}
	var members []string
	for c := range in.roster.people.all() {
		if c.Member {
			members = append(members, c.ID)
		}
	}
	return members, nil
}

// conversations lists those of some types that chief is in. A DM is given by its person.
func (in intake) conversations(ctx context.Context, types ...string) (sources []string, err error) {
	for c, err := range in.channelsOf(withPatience(ctx), "", types...) {
		if err != nil {
			return nil, err
		} else if c.IsIM {
			c.ID = c.User
		}
		sources = append(sources, c.ID)
	}
	return sources, nil
}

// acceptMissed takes in what was missed in a source: its posts, and then its requests, a conversation at a time and in order.
func (in intake) acceptMissed(ctx context.Context, u unread) error {
	missed, err := in.missedIn(ctx, u)
	// A stretch that was left for long may hold messages that were answered, and whose runs have been pruned since.
	stale := func() bool { return in.now().Sub(u.Until) > maxOutage }
	if err != nil || stale() {
		return err
	}
	var order []string
	requests := map[string][]arrival{}
	for _, c := range missed {
		a := in.arrivalOf(c)
		if err := in.store(ctx, arrival{post: a.post}); err != nil {
			return err
		} else if a.run == nil {
			continue
		}
		key := in.inbox.Store.Surfaces.Conversation(a.run.Place)
		if requests[key] = append(requests[key], arrival{run: a.run}); len(requests[key]) == 1 {
			order = append(order, key)
		}
	}
	for _, key := range order {
		if err := in.giveWay(ctx); err != nil || stale() {
			return err
		} else if err := in.store(ctx, requests[key]...); err != nil {
			return err
		}
	}
	return nil
}

func (in intake) giveWay(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < maxGiveWay; {
		if n, err := queue.InHand(in.inbox.Store.Read(ctx), queue.Live); err != nil || n < busyRuns {
			return err
		}
		if !sleep(ctx, 250*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}
