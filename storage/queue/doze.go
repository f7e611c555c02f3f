package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// listenFor is how long River may poll in vain before it has to wait for a commit.
const listenFor = 125 * time.Millisecond

// dozingDriver spares a chief with little to do River's polling of SQLite for notifications, which is twenty
// times a second and not a setting. A job that another process adds waits for the slow fetch poll.
type dozingDriver struct {
	*riversqlite.Driver
	changed func() <-chan struct{}
}

func (d dozingDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return dozingListener{d.Driver.GetListener(params), d.changed}
}

type dozingListener struct {
	riverdriver.Listener
	changed func() <-chan struct{}
}

func (l dozingListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for {
		changed := l.changed() // Taken first, so that a commit during the poll is not missed.
		poll, cancel := context.WithTimeout(ctx, listenFor)
		notification, err := l.Listener.WaitForNotification(poll)
		inVain := err != nil && poll.Err() != nil
		if cancel(); !inVain {
			return notification, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
