// Package fakeopenai is a strict stand-in for an OpenAI-compatible server, on loopback.
//
// It refuses what OpenAI or a common compatible server refuses, and answers the rest from a
// script, which reads like one for package fakegemini.
package fakeopenai

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// The only key and model that the server accepts.
const (
	Key   = "fake-openai-key-7b31d8"
	Model = "fake-chat-1"
)

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	http    *http.Server
	service Service

	mu         sync.Mutex
	script     func(Request) Reply
	requests   []Request
	violations []string
}

// New starts a server, which says "OK." until it is given a Script.
func New() *Server { return NewAs(Service{}) }

// NewAs is New for a server that behaves as one provider does.
func NewAs(service Service) *Server {
	s := &Server{service: service, script: func(Request) Reply { return Say("OK.") }}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, parseRequest) })
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		if service.responses {
			s.answer(w, r, parseResponses)
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.violation(http.StatusNotFound, "Invalid URL ("+r.Method+" "+r.URL.Path+")").failure.write(w)
	})
	listening := httptest.NewServer(mux)
	s.URL, s.http = listening.URL+"/v1", listening.Config
	return s
}

// Close stops the server and cancels each Request's Context. It does not wait for a blocked script.
func (s *Server) Close() {
	_ = s.http.Close() // Fails only if the listener is closed already.
}

// Script sets what answers valid requests. It is called concurrently and may block.
func (s *Server) Script(script func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the requests so far, refused ones included, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations says why requests broke the protocol. A wrong key or model is refused
// but not listed: that is a fault of the settings, not of the client.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, parse func(context.Context, []byte) (Request, error)) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	req, err := parse(r.Context(), raw)
	script := s.record(req)

	var reply Reply
	switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case key != Key:
		reply = fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)
	case err != nil:
		reply = s.violation(http.StatusBadRequest, err.Error())
	case s.service.unknownField(req.body) != "":
		reply = s.violation(http.StatusBadRequest, "property '"+s.service.unknownField(req.body)+"' is unsupported")
	case req.Model != Model:
		reply = fail(http.StatusNotFound, "model_not_found", "The model `"+req.Model+"` does not exist.")
	default:
		var refused bool
		if reply, refused = s.service.judge(req); !refused {
			reply = script(req)
		}
	}
	reply.write(w, req, s.service)
}

// record notes a request and returns the script that is to answer it.
func (s *Server) record(req Request) func(Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	return s.script
}

func (s *Server) violation(status int, message string) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.violations = append(s.violations, message)
	return Fail(status, message)
}
