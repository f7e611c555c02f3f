package slack

import "sync"

// inOrder keeps the work under one key in the order given, and lets that under different keys go on side by side.
type inOrder struct {
	mu sync.Mutex
	// last is closed when all work under its key has ended.
	last map[string]chan struct{}
}

// inTurn takes a place in line. What it returns waits for that place and does the work, and must be called.
func (o *inOrder) inTurn(key string, work func()) func() {
	o.mu.Lock()
	defer o.mu.Unlock()
	before, done := o.last[key], make(chan struct{})
	o.last[key] = done
	return func() {
		if before != nil {
			<-before
		}
		work()
		close(done)
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.last[key] == done {
			delete(o.last, key)
		}
	}
}
