package queue

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riverqueue/river/riverdriver"
)

// countingListener has a notification only from its second wait on.
type countingListener struct {
	riverdriver.Listener
	waits atomic.Int32
}

func (l *countingListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	if l.waits.Add(1) > 1 {
		return &riverdriver.Notification{Topic: "insert"}, nil
	}
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestTheQueuePollsAgainOnlyAfterACommit(t *testing.T) {
	for _, commitAfter := range []time.Duration{listenFor / 2, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			committed, river, began := make(chan struct{}), &countingListener{}, time.Now()
			time.AfterFunc(commitAfter, func() { close(committed) })
			changed := func() <-chan struct{} { return committed }
			notification, err := dozingListener{river, changed}.WaitForNotification(t.Context())
			if err != nil || notification.Topic != "insert" {
				t.Fatalf("got %v, %v", notification, err)
			}
			if got, want := time.Since(began), max(commitAfter, listenFor); got != want {
				t.Errorf("polled again after %v, want %v", got, want)
			}
		})
	}
}
