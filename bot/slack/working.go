package slack

import (
	"context"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"chief/storage"
)

// A message gets this reaction when it is accepted, and loses it when it is
// answered. That is a courtesy, not a record, so failures are let go.
const (
	workingReaction = "eyes"
	courtesyTimeout = 3 * time.Second
)

type indicators struct {
	pending sync.WaitGroup
	// adding has a channel for each reaction on its way, so that its removal cannot overtake it.
	adding sync.Map
}

// expectWork returns the function to call once it is known whether a message is new work.
func (s *Surface) expectWork(ctx context.Context, run *storage.Run) func(isWork bool) {
	message, added := slack.NewRefToMessage(run.Place.Channel, run.Input.Ref), make(chan struct{})
	_, repeat := s.working.adding.LoadOrStore(message, added)
	done := func() {
		if !repeat {
			s.working.adding.Delete(message)
		}
		close(added)
	}
	return func(isWork bool) {
		if !isWork {
			done()
			return
		}
		s.courtesy(ctx, func(ctx context.Context) error {
			defer done()
			return s.api.AddReactionContext(ctx, workingReaction, message)
		})
	}
}

func (s *Surface) showAnswered(ctx context.Context, channel, ts string) {
	message := slack.NewRefToMessage(channel, ts)
	s.courtesy(ctx, func(ctx context.Context) error {
		if added, ok := s.working.adding.Load(message); ok {
			<-added.(chan struct{})
		}
		return s.api.RemoveReactionContext(ctx, workingReaction, message)
	})
}

func (s *Surface) courtesy(ctx context.Context, call func(context.Context) error) {
	s.working.pending.Go(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), courtesyTimeout)
		defer cancel()
		if err := call(ctx); err != nil {
			s.log.Debug("a sign of progress was not shown", "error", fault(err))
		}
	})
}
