package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/time/rate"
)

// The limits on requests. Other bodies than a message's have huma's default of 1 MiB.
const (
	maxUploads     = 35 << 20 // all files of one message
	maxMessageBody = 48 << 20 // holds them in base64
	uploadTimeout  = 5 * time.Minute
	maxStreams     = 50 // of one person at a time
)

// pace is how often one person may do something.
type pace struct {
	what             string
	perSecond, burst int
}

var (
	requestRate = pace{"requests", 50, 1000}
	messageRate = pace{"messages", 1, 120}
)

func (p pace) limiter() *rate.Limiter { return rate.NewLimiter(rate.Limit(p.perSecond), p.burst) }

func (p pace) take(limiter *rate.Limiter) error {
	if limiter.Allow() {
		return nil
	}
	return tooMany(fmt.Sprintf("Too many %s: after a burst of %d, the limit is %d a second.", p.what, p.burst, p.perSecond))
}

func tooMany(detail string) error {
	return huma.ErrorWithHeaders(huma.Error429TooManyRequests(detail), http.Header{"Retry-After": {"1"}})
}

// visitor is what this process remembers of someone who has shown a credential. Losing it costs nothing.
type visitor struct {
	requests, messages *rate.Limiter
	streams            atomic.Int32

	asking    sync.Mutex
	vouchedAt time.Time
}

// openStream counts a stream until its request ends.
func (v *visitor) openStream(ctx context.Context) error {
	context.AfterFunc(ctx, func() { v.streams.Add(-1) })
	if v.streams.Add(1) > maxStreams {
		return tooMany(fmt.Sprintf("One person can have at most %d event streams open.", maxStreams))
	}
	return nil
}

type visitors struct {
	mu   sync.Mutex
	byID map[string]*visitor
}

func (vs *visitors) of(person string) *visitor {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.byID == nil {
		vs.byID = map[string]*visitor{}
	}
	if vs.byID[person] == nil {
		vs.byID[person] = &visitor{requests: requestRate.limiter(), messages: messageRate.limiter()}
	}
	return vs.byID[person]
}
