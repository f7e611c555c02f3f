package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"chief/memory"
)

func TestUploadsWaitForRoomAndSmallRequestsDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := memory.New(1<<30, nil)
		ctx, cancel := context.WithCancel(memory.With(t.Context(), budget))
		defer cancel()
		enter := func(length int64, body string) (leave func(), err error) {
			r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body))
			r.ContentLength = length
			leave, err = awaitRoom(httptest.NewRecorder(), r)
			if read, _ := io.ReadAll(r.Body); string(read) != body {
				t.Errorf("%d bytes are left of a body of %d", len(read), len(body))
			}
			return leave, err
		}
		waiting := func(want int) {
			t.Helper()
			synctest.Wait()
			if _, got := budget.Load(); got != want {
				t.Fatalf("%d requests wait, want %d", got, want)
			}
		}
		leave, _ := enter(32<<20, "")
		go func() { _, _ = enter(32<<20, "") }()
		waiting(1)
		go func() { _, _ = enter(-1, strings.Repeat("x", 2*smallBody)) }()
		waiting(2)
		for _, length := range []int64{-1, 5, 1 << 20} {
			if _, err := enter(length, "small"); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := enter(maxMessageBody+1, ""); statusOf(err) != http.StatusRequestEntityTooLarge {
			t.Errorf("too large a body: %v", err)
		}
		leave()
		leave()
		waiting(1)
	})
}
