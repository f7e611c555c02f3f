package gemini

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chief/agent"
)

func TestAnUnreadableReplyIsNoFailedConnection(t *testing.T) {
	for body, words := range map[string]string{
		"<html>Sign in</html>\n\n": "cannot read",
		"data: private\n\n":        "cannot read",
		`data: {"candidates":[{"content":{"parts":[{"text":["private"]}]}}]}` + "\n\n": "cannot read",
		`data: {"candidates":[{"cont`: "connection",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		defer server.Close()
		model, err := New(t.Context(), Config{APIKey: "some-key", Model: "any", BaseURL: server.URL})
		equal(t, "error", err, nil)
		_, err = model.Generate(t.Context(), agent.Request{Messages: []agent.Message{agent.Text(agent.User, "hi")}}, nil)
		if got := failure(t, err); !strings.Contains(got.Message, words) || strings.Contains(got.Detail, "private") {
			t.Errorf("%q: got %v, want %q and nothing that the model wrote", body, got, words)
		}
	}
}
