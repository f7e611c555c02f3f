package slack

import (
	"context"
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

// expectWork returns where to say, once that is known, whether a message is new work.
func (s *Surface) expectWork(run *ledger.Run) chan<- bool {
	isWork := make(chan bool, 1)
	s.react(run.Place.Channel, run.Input.Ref, s.api.AddReactionContext, func() bool { return <-isWork })
	return isWork
}

func (s *Surface) showAnswered(channel, ts string) {
	s.react(channel, ts, s.api.RemoveReactionContext, func() bool { return true })
}

// react keeps the changes to a message's reaction in order, so that its removal cannot overtake it.
func (s *Surface) react(channel, ts string, change func(context.Context, string, slack.ItemRef) error, wanted func() bool) {
	call := s.politely(courtesyTimeout, func(ctx context.Context) error {
		return change(ctx, workingReaction, slack.NewRefToMessage(channel, ts))
	})
	s.background.Go(s.order.inTurn("reaction:"+channel+ts, func() {
		if wanted() {
			call()
		}
	}))
}

// Slack's agent view shows a status, a title and a Stop button for each thread.
// A workspace may not have it, and nothing else depends on it.

const (
	// A thread left "processing" stays so for an hour, so a change of status may wait out the rate limit.
	statusTimeout = 2 * time.Minute
	maxTitle      = 80
)

type thread struct{ channel, ts string }

func threadOf(place core.Place) thread { return thread{place.Channel, place.Thread} }

type sessions struct {
	// refused has Slack's reason for not showing a status: by channel, and under "" for the whole workspace.
	refused memo

	mu sync.Mutex
	// live counts the runs at work in each thread.
	live map[thread]int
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
	return ss.refused.get("", now) == "" && ss.refused.get(channel, now) == ""
}

func viewIsOff(err error) bool {
	return slices.Contains([]string{"feature_disabled", "missing_scope", "unknown_method"}, code(err))
}

// showStatus tells Slack whether chief is at work in a thread. What is sent is
// decided at the last moment, so a late call cannot undo a later one.
func (s *Surface) showStatus(t thread, title string) {
	if !s.sessions.available(t.channel, s.now()) {
		return
	}
	set := func(ctx context.Context) error {
		params := slack.AgentSessionSetStatusParameters{ChannelID: t.channel, ThreadTS: t.ts, Status: "active", Title: title}
		if s.sessions.count(t, 0) > 0 {
			params.Status = "processing"
		}
		_, err := s.api.SetAgentSessionStatusContext(ctx, params)
		if viewIsOff(err) {
			s.sessions.refused.put("", code(err), s.now())
		} else if code(err) == "not_authorized" {
			s.sessions.refused.put(t.channel, code(err), s.now())
		}
		return err
	}
	s.background.Go(s.order.inTurn("status:"+t.channel+t.ts, s.politely(statusTimeout, func(ctx context.Context) error {
		return patiently(ctx, func() error { return set(ctx) })
	})))
}

// titleOf names a thread after its first request.
func titleOf(input ledger.Input) string {
	first, _, _ := strings.Cut(token.ReplaceAllString(input.Text, "$2"), "\n")
	return markdown.Defuse(words.Line(unescape.Replace(first), maxTitle))
}
