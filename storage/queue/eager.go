package queue

import (
	"context"
	"sync"
)

// directPosts lets the reminders of a burst leave as fast as they are fired. Jobs for them cost a third more.
const directPosts = 300

// eager is the room for work that is started as soon as it is committed, which spares it a job.
type eager struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu sync.Mutex
	// room is how many more each queue may start. Beyond that, work gets a job.
	room   map[string]int
	active int
	idle   chan struct{}
}

func (e *eager) open() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.room = map[string]int{Live: Sizes[Live], Clicks: Sizes[Clicks], Answers: Sizes[Answers], Letters: Sizes[Letters], Outbox: directPosts}
}

// reserve takes room for one piece of work, if there is any. The caller must release it.
func (e *eager) reserve(queue string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.room[queue] <= 0 || e.ctx.Err() != nil {
		return false
	}
	if e.active == 0 {
		e.idle = make(chan struct{})
	}
	e.room[queue], e.active = e.room[queue]-1, e.active+1
	return true
}

func (e *eager) release(queue string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.room[queue], e.active = e.room[queue]+1, e.active-1; e.active == 0 {
		close(e.idle)
	}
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
