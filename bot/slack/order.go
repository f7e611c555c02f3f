package slack

import "sync"

// maxInOrder bounds the work that is under way or waiting. Beyond it, the socket is read no further.
const maxInOrder = 1000

// inOrder runs the work of one place in the order given, and that of different places side by side.
type inOrder struct {
	room chan struct{}
	all  sync.WaitGroup

	mu sync.Mutex
	// last is closed when all work of its place has ended.
	last map[string]chan struct{}
}

func newInOrder() *inOrder {
	return &inOrder{room: make(chan struct{}, maxInOrder), last: map[string]chan struct{}{}}
}

func (o *inOrder) Go(place string, work func()) {
	o.room <- struct{}{}
	o.mu.Lock()
	defer o.mu.Unlock()
	before, done := o.last[place], make(chan struct{})
	o.last[place] = done
	o.all.Go(func() {
		if before != nil {
			<-before
		}
		work()
		close(done)
		<-o.room
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.last[place] == done {
			delete(o.last, place)
		}
	})
}
