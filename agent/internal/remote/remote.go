// Package remote holds what the model adapters share: their HTTP client, time limits and quoting.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const idleConnections = 512

// ErrTimedOut is the cause with which a Watch ends its context.
var ErrTimedOut = errors.New("timed out")

// NewClient returns a client for many long streams from one host.
func NewClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	// Runs share an HTTP/2 connection, so a dead one must be noticed before each has timed out on it.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	return &http.Client{
		Transport: splicer{transport},
		// A redirect would carry the key's header to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Watch ends a stream that stalls or goes on for too long.
type Watch struct {
	// Context has no deadline: Google's SDK would forward one, and the service may refuse a short one.
	Context context.Context
	// Progress says that something has arrived.
	Progress func()
	// Stop releases the watch.
	Stop func()
}

// NewWatch returns a watch whose context also ends with ctx.
func NewWatch(ctx context.Context, stall, overall time.Duration) Watch {
	watched, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	unlink := context.AfterFunc(ctx, func() { cancel(nil) })
	timeOut := func() { cancel(ErrTimedOut) }
	stalled, overdue := time.AfterFunc(stall, timeOut), time.AfterFunc(overall, timeOut)
	return Watch{
		Context:  watched,
		Progress: func() { stalled.Reset(stall) },
		Stop: func() {
			stalled.Stop()
			overdue.Stop()
			unlink()
			cancel(nil)
		},
	}
}

// Redact removes the key, if there is one, from text.
func Redact(text, key string) string {
	if key == "" {
		return text
	}
	return strings.ReplaceAll(text, key, "[key]")
}

// Brief fits outside text on one short line, without the key.
func Brief(text, key string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(Redact(text, key)), " "))
}
