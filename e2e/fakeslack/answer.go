package fakeslack

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"
)

// An answer holds the fields of every Web API response.
type answer struct {
	OK      bool   `json:"ok"`
	Error   string `json:"error,omitempty"`
	Needed  string `json:"needed,omitempty"`
	Warning string `json:"warning,omitempty"`
	Meta    meta   `json:"response_metadata,omitzero"`

	URL    string `json:"url,omitempty"`
	Team   string `json:"team,omitempty"`
	TeamID string `json:"team_id,omitempty"`
	UserID string `json:"user_id,omitempty"`
	BotID  string `json:"bot_id,omitempty"`

	// These three hold ids or names for some methods, and objects for others.
	User    any `json:"user,omitempty"`
	Channel any `json:"channel,omitempty"`
	Members any `json:"members,omitempty"`

	Channels  []wireChannel  `json:"channels,omitzero"`
	TS        string         `json:"ts,omitempty"`
	MessageTS string         `json:"message_ts,omitempty"`
	Text      string         `json:"text,omitempty"`
	Permalink string         `json:"permalink,omitempty"`
	Message   *wireMessage   `json:"message,omitempty"`
	Messages  []wireMessage  `json:"messages,omitzero"`
	HasMore   *bool          `json:"has_more,omitempty"`
	View      *wireView      `json:"view,omitempty"`
	UploadURL string         `json:"upload_url,omitempty"`
	FileID    string         `json:"file_id,omitempty"`
	File      *wireFile      `json:"file,omitempty"`
	Files     []wireFile     `json:"files,omitempty"`
	Results   *searchResults `json:"results,omitempty"`
}

type meta struct {
	NextCursor string   `json:"next_cursor,omitempty"`
	Messages   []string `json:"messages,omitempty"`
}

// A refusal is one of Slack's error codes.
type refusal struct {
	code       string
	detail     string // set when the client is to blame, which makes it a violation
	needed     string
	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.code + ": " + r.detail }

// refuse is for what can befall a correct client.
func refuse(code string) error { return &refusal{code: code} }

// misuse is for what a correct client never sends.
func misuse(code, format string, args ...any) error {
	return &refusal{code: code, detail: fmt.Sprintf(format, args...)}
}

// A response is ready to be written once the lock is released.
type response struct {
	status      int
	contentType string
	body        []byte
	header      http.Header
}

func plainResponse(status int, body string) response {
	return response{status, "text/plain", []byte(body), http.Header{}}
}

func jsonResponse(a answer) response {
	return response{http.StatusOK, "application/json; charset=utf-8", encode(a), http.Header{}}
}

// refused turns a handler's error into its response, and notes a violation.
func (s *Server) refused(method string, err error) response {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		r = &refusal{code: "invalid_arguments", detail: err.Error()}
	}
	a := answer{Error: r.code, Needed: r.needed}
	if r.detail != "" {
		s.violate("%s: %v", method, r)
		a.Meta.Messages = []string{"[ERROR] " + r.detail}
	}
	return jsonResponse(a).retryAfter(r.retryAfter)
}

func (r response) retryAfter(wait time.Duration) response {
	if wait > 0 {
		r.status = http.StatusTooManyRequests
		r.header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	return r
}

func (r response) write(w http.ResponseWriter) {
	for name := range r.header {
		w.Header().Set(name, r.header.Get(name))
	}
	w.Header().Set("Content-Type", r.contentType)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // the client may have been killed
}
