package remote

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"

	"chief/agent"
)

func TestFilesArriveWholeWithoutBeingEncodedInMemory(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer server.Close()
	client, random := NewClient(), rand.NewChaCha8([32]byte{})
	defer client.CloseIdleConnections()
	var messages []agent.Message
	for _, size := range []int{7, 0, 1, 2, 3, 3<<14 - 1, 3 << 14, 3<<14 + 1, 200_000} {
		file := agent.File{MIME: "image/png", Data: make([]byte, size)}
		_, _ = random.Read(file.Data)
		messages = append(messages, agent.Message{Parts: []agent.Part{{Text: "look"}, {File: &file}}})
	}
	ctx, small := WithStandIns(t.Context(), messages)
	body, _ := json.Marshal(small[1:]) // An adapter may leave a file out.
	want, _ := json.Marshal(messages[1:])
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, bytes.NewReader(body))
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if got, _ := io.ReadAll(resp.Body); !bytes.Equal(got, want) || len(body) > 1000 {
		t.Errorf("encoded %d bytes, and %d arrived; want few, and the same %d", len(body), len(got), len(want))
	}
}
