package queue

import (
	"context"
	"sync"
)

// eager starts the work that a person is waiting for as soon as it is committed,
// which spares it the queue's polling. Its job still comes, and normally finds nothing to do.
type eager struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu sync.Mutex
	// room is how many more each queue may start. Beyond that, work waits for its job.
	room   map[string]int
	active int
	idle   chan struct{}
}

func (e *eager) open() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.room = map[string]int{Live: Sizes[Live], Clicks: Sizes[Clicks], Answers: Sizes[Answers]}
}

// start reports whether there was room.
func (e *eager) start(queue string, work func(context.Context)) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.room[queue] <= 0 || e.ctx.Err() != nil {
		return false
	}
	if e.active == 0 {
		e.idle = make(chan struct{})
	}
	e.room[queue], e.active = e.room[queue]-1, e.active+1
	go func() {
		work(e.ctx)
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.room[queue], e.active = e.room[queue]+1, e.active-1; e.active == 0 {
			close(e.idle)
		}
	}()
	return true
}

// windDown starts no more runs. The answers of those in hand still go out.
func (e *eager) windDown() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.room[Live] -= 2 * Sizes[Live]
}

// wait returns when nothing is in hand, or when ctx ends.
func (e *eager) wait(ctx context.Context) {
	e.mu.Lock()
	idle := e.idle
	e.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}
