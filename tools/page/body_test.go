package page

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"chief/memory"
)

// bodies is a site that answers each request with the next of them.
type bodies []func(context.Context) io.Reader

func (b *bodies) RoundTrip(r *http.Request) (*http.Response, error) {
	next := (*b)[0]
	*b = (*b)[1:]
	return &http.Response{
		StatusCode: http.StatusOK, Request: r, ContentLength: -1, Header: http.Header{"Content-Type": {"text/plain"}}, Body: io.NopCloser(next(r.Context())),
	}, nil
}

type readFunc func() error

func (f readFunc) Read([]byte) (int, error) { return 0, f() }

func TestWaitingForMemoryTakesNoneOfAPagesTime(t *testing.T) {
	ending := func(end func(context.Context) error) func(context.Context) io.Reader {
		return func(ctx context.Context) io.Reader {
			return io.MultiReader(strings.NewReader(strings.Repeat("word ", smallPage)), readFunc(func() error { return end(ctx) }))
		}
	}
	after := func(delay time.Duration) func(context.Context) io.Reader {
		return ending(func(ctx context.Context) error {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(delay):
				return io.EOF
			}
		})
	}
	hungUp := func(context.Context) io.Reader {
		return io.MultiReader(strings.NewReader(strings.Repeat("word ", smallPage)), iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	for name, tt := range map[string]struct {
		site    bodies
		problem string
	}{
		"a slow site":                {site: bodies{after(readTimeout - time.Second)}},
		"one that hung up meanwhile": {site: bodies{hungUp, after(0)}},
		"too slow a site":            {site: bodies{after(readTimeout + time.Second)}, problem: "took too long"},
	} {
		synctest.Test(t, func(t *testing.T) {
			budget := memory.New(64<<20, nil)
			ctx := memory.With(t.Context(), budget)
			_, all, _ := memory.Take(ctx, memory.Content, memory.All)
			time.AfterFunc(10*readTimeout, all.Release)
			began := time.Now()
			_, err := (&Reader{client: &http.Client{Transport: &tt.site}}).Read(ctx, "https://site.example/", 0)
			if tt.problem != "" {
				wantError(t, err, tt.problem)
			} else if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if taken, _ := budget.Load(); taken != 0 || time.Since(began) < 10*readTimeout {
				t.Errorf("%s: it did not wait, or kept %d bytes", name, taken)
			}
		})
	}
}
