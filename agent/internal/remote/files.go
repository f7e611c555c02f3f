package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"slices"

	"chief/agent"
)

// Encoding a request copies each file in it up to ten times. So an adapter encodes
// short stand-ins, and the client puts the files in their place as it sends.

type filesKey struct{}

// standIn is a file, and the text that has its place in a request's body.
type standIn struct{ text, data []byte }

// WithStandIns returns messages whose files are small, and a context in which
// the client of NewClient sends the real ones wherever it finds them in base64.
func WithStandIns(ctx context.Context, messages []agent.Message) (context.Context, []agent.Message) {
	var files []standIn
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Parts = slices.Clone(messages[i].Parts)
		for j, part := range messages[i].Parts {
			if part.File == nil || len(part.File.Data) == 0 {
				continue
			}
			small, text := *part.File, rand.Text()[:24]
			small.Data, _ = base64.StdEncoding.DecodeString(text) // Any 24 letters and digits are base64.
			files = append(files, standIn{[]byte(text), part.File.Data})
			messages[i].Parts[j].File = &small
		}
	}
	return context.WithValue(ctx, filesKey{}, files), messages
}

// splicer is the transport that replaces stand-ins.
type splicer struct{ *http.Transport }

func (s splicer) RoundTrip(req *http.Request) (*http.Response, error) {
	files, _ := req.Context().Value(filesKey{}).([]standIn)
	if len(files) == 0 || req.Body == nil {
		return s.Transport.RoundTrip(req)
	}
	body, err := io.ReadAll(req.Body)
	if _ = req.Body.Close(); err != nil { // It is in memory.
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Body, req.ContentLength = splice(body, files)
	req.GetBody = func() (io.ReadCloser, error) {
		again, _ := splice(body, files)
		return again, nil
	}
	return s.Transport.RoundTrip(req)
}

// splice takes the files in the order of their messages. One that the adapter has left out is not found.
func splice(body []byte, files []standIn) (_ io.ReadCloser, length int64) {
	var pieces []io.Reader
	for _, file := range files {
		if before, after, found := bytes.Cut(body, file.text); found {
			pieces = append(pieces, bytes.NewReader(before), &encoder{rest: file.data})
			body, length = after, length+int64(len(before)+base64.StdEncoding.EncodedLen(len(file.data)))
		}
	}
	return io.NopCloser(io.MultiReader(append(pieces, bytes.NewReader(body))...)), length + int64(len(body))
}

// encoder reads as the base64 of some bytes.
type encoder struct {
	rest  []byte
	ready bytes.Buffer
}

func (e *encoder) Read(p []byte) (int, error) {
	const chunk = 3 << 14 // A multiple of three needs no padding.
	if e.ready.Len() == 0 {
		n := min(len(e.rest), chunk)
		e.ready.Reset()
		e.ready.Write(base64.StdEncoding.AppendEncode(e.ready.AvailableBuffer(), e.rest[:n]))
		e.rest = e.rest[n:]
	}
	return e.ready.Read(p)
}
