package slack

import (
	"context"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"chief/storage/ledger"
)

// A message gets this reaction when it is accepted, and loses it when it is
// answered.
const (
	workingReaction = "eyes"
	courtesyTimeout = 3 * time.Second
)

type indicators struct {
	// adding has a channel for each reaction on its way, so that its removal cannot overtake it.
	adding sync.Map
}

// expectWork returns the function to call once it is known whether a message is new work.
func (s *Surface) expectWork(run *ledger.Run) func(isWork bool) {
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
		s.courtesy(courtesyTimeout, func(ctx context.Context) error {
			defer done()
			return s.api.AddReactionContext(ctx, workingReaction, message)
		})
	}
}

func (s *Surface) showAnswered(channel, ts string) {
	message := slack.NewRefToMessage(channel, ts)
	s.courtesy(courtesyTimeout, func(ctx context.Context) error {
		if added, ok := s.working.adding.Load(message); ok {
			<-added.(chan struct{})
		}
		return s.api.RemoveReactionContext(ctx, workingReaction, message)
	})
}
