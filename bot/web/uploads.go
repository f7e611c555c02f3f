package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/sync/semaphore"
)

const (
	smallBody = 1 << 20
	// uploadPatience is how long an upload waits for room.
	uploadPatience = time.Minute
)

// uploadRoom bounds the large bodies that are in memory at once, since decoding and storing one takes many times its size.
type uploadRoom struct{ bytes *semaphore.Weighted }

func newUploadRoom() uploadRoom { return uploadRoom{semaphore.NewWeighted(maxMessageBody)} }

// enter waits until there is room for a request's body. leave may be called more than once.
func (room uploadRoom) enter(r *http.Request) (leave func(), err error) {
	size := r.ContentLength
	switch {
	case size < 0:
		size = maxMessageBody // It is not known.
	case size <= smallBody:
		return func() {}, nil
	case size > maxMessageBody:
		return nil, huma.Error413RequestEntityTooLarge(fmt.Sprintf("A request can have at most %d MB.", maxMessageBody>>20))
	}
	ctx, cancel := context.WithTimeout(r.Context(), uploadPatience)
	defer cancel()
	if room.bytes.Acquire(ctx, size) != nil {
		return nil, tooMany("chief is busy with other uploads. Send it again in a moment.")
	}
	return sync.OnceFunc(func() { room.bytes.Release(size) }), nil
}
