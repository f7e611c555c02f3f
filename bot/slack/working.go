package slack

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"chief/bot/slack/markdown"
	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

// A message gets this reaction when it is accepted, and loses it when it is
// answered.
const (
	workingReaction = "eyes"
	courtesyTimeout = 3 * time.Second
)

// expectWork returns the function to call once it is known whether a message is new work.
func (s *Surface) expectWork(run *ledger.Run) func(isWork bool) {
	message, added := slack.NewRefToMessage(run.Place.Channel, run.Input.Ref), make(chan struct{})
	_, repeat := s.reacting.LoadOrStore(message, added)
	done := func() {
		if !repeat {
			s.reacting.Delete(message)
		}
		close(added)
	}
	return func(isWork bool) {
		if !isWork {
			done()
			return
		}
		s.courtesy(courtesyTimeout, func(ctx context.Context) error {
			defer done()
			return s.api.AddReactionContext(ctx, workingReaction, message)
		})
	}
}

func (s *Surface) showAnswered(channel, ts string) {
	message := slack.NewRefToMessage(channel, ts)
	s.courtesy(courtesyTimeout, func(ctx context.Context) error {
		if added, ok := s.reacting.Load(message); ok {
			<-added.(chan struct{})
		}
		return s.api.RemoveReactionContext(ctx, workingReaction, message)
	})
}

// Slack's agent view shows a status, a title and a Stop button for each thread.
// A workspace may not have it, and nothing else depends on it.

const (
	// A thread left "processing" stays so for an hour, so a change of status may wait out the rate limit.
	statusTimeout = 2 * time.Minute
	// featureRecheck is how long Slack is believed when it says that the view is off.
	featureRecheck = 10 * time.Minute
	maxTitle       = 80
)

type thread struct{ channel, ts string }

func threadOf(place core.Place) thread { return thread{place.Channel, place.Thread} }

type sessions struct {
	// sending keeps the changes to one thread in order. Threads share these few locks.
	sending [32]sync.Mutex

	mu sync.Mutex
	// live counts the runs at work in each thread.
	live map[thread]int
	// offUntil is by channel, and under "" for the whole workspace.
	offUntil map[string]time.Time
}

// count changes the number of runs at work in a thread, and returns it.
func (ss *sessions) count(t thread, change int) int {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	n := ss.live[t] + change
	if ss.live[t] = n; n == 0 {
		delete(ss.live, t)
	}
	return n
}

func (ss *sessions) available(channel string, now time.Time) bool {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return !now.Before(ss.offUntil[""]) && !now.Before(ss.offUntil[channel])
}

func viewIsOff(err error) bool {
	return slices.Contains([]string{"feature_disabled", "missing_scope", "unknown_method"}, code(err))
}

func (ss *sessions) noteError(err error, channel string, now time.Time) {
	if viewIsOff(err) {
		channel = ""
	} else if code(err) != "not_authorized" {
		return
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	maps.DeleteFunc(ss.offUntil, func(_ string, until time.Time) bool { return until.Before(now) })
	ss.offUntil[channel] = now.Add(featureRecheck)
}

var threadSeed = maphash.MakeSeed()

// showStatus tells Slack whether chief is at work in a thread. What is sent is
// decided at the last moment, so a late call cannot undo a later one.
func (s *Surface) showStatus(t thread, title string) {
	if !s.sessions.available(t.channel, s.now()) {
		return
	}
	order := &s.sessions.sending[maphash.Comparable(threadSeed, t)%uint64(len(s.sessions.sending))]
	s.courtesy(statusTimeout, func(ctx context.Context) error {
		return patiently(ctx, func() error {
			order.Lock()
			defer order.Unlock()
			params := slack.AgentSessionSetStatusParameters{ChannelID: t.channel, ThreadTS: t.ts, Status: "active", Title: title}
			if s.sessions.count(t, 0) > 0 {
				params.Status = "processing"
			}
			_, err := s.api.SetAgentSessionStatusContext(ctx, params)
			s.sessions.noteError(err, t.channel, s.now())
			return err
		})
	})
}

// titleOf names a thread after its first request.
func titleOf(input ledger.Input) string {
	first, _, _ := strings.Cut(token.ReplaceAllString(input.Text, "$2"), "\n")
	return markdown.Defuse(words.Line(unescape.Replace(first), maxTitle))
}
