package web

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestUploadsWaitForRoomAndSmallRequestsDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := newUploadRoom()
		enter := func(size int64, want int) (leave func()) {
			t.Helper()
			leave, err := room.enter(&http.Request{ContentLength: size})
			got := http.StatusOK
			if err != nil {
				got = statusOf(err)
			}
			if got != want {
				t.Fatalf("a body of %d bytes: got status %d, want %d", size, got, want)
			}
			return leave
		}
		leave := enter(32<<20, http.StatusOK)
		enter(16<<20, http.StatusOK)
		enter(smallBody, http.StatusOK)
		enter(maxMessageBody+1, http.StatusRequestEntityTooLarge)
		enter(2<<20, http.StatusTooManyRequests)

		time.AfterFunc(time.Second, func() { leave(); leave() })
		enter(32<<20, http.StatusOK)()
		enter(-1, http.StatusTooManyRequests)
	})
}
