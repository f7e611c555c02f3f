package web

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/memory"
)

const (
	smallBody = 64 << 10
	// bodyCopies is how many times its size a body takes while it is read, checked, decoded and stored.
	bodyCopies = 7
)

// awaitRoom waits for the memory that a request's body needs. leave may be called more than once.
func awaitRoom(w http.ResponseWriter, r *http.Request) (leave func(), err error) {
	size := r.ContentLength
	switch {
	case r.Method == http.MethodGet: // Its body is not read.
		size = 0
	case size < 0:
		size = guessSize(w, r)
	case size > maxMessageBody:
		return nil, huma.Error413RequestEntityTooLarge(fmt.Sprintf("A request can have at most %d MB.", maxMessageBody>>20))
	}
	if size <= smallBody {
		return func() {}, nil
	}
	_, share, err := memory.Take(r.Context(), memory.Content, bodyCopies*int(size))
	if err != nil {
		return nil, err
	}
	return share.Release, nil
}

// guessSize looks at the start of a body of unknown length. Unless it ends there, it may be as large as any.
func guessSize(w http.ResponseWriter, r *http.Request) int64 {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(uploadTimeout)) // If that fails, so does the read.
	start, err := io.ReadAll(io.LimitReader(r.Body, smallBody+1))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), r.Body), r.Body}
	if err != nil {
		return 0 // The route meets the same error.
	}
	_ = connection.SetReadDeadline(time.Time{})
	if len(start) > smallBody {
		return maxMessageBody
	}
	return int64(len(start))
}
