package fakeslack

import (
	"net/http"
	"time"
)

const (
	maxResponses      = 5
	responderLifetime = 30 * time.Minute
)

// A responder stands behind one response_url.
type responder struct {
	user     string
	channel  *channel
	original *message // the message that was clicked, or a command's first answer
	issued   time.Time
	uses     int
}

func (s *Server) responseURL(r *responder) string {
	id := s.newID("R")
	r.issued, s.responders[id] = s.now(), r
	return s.web.URL + "/respond/" + id
}

func (s *Server) serveResponse(w http.ResponseWriter, req *http.Request) {
	c := readCall("response_url", req)
	s.serve(w, c, func() response {
		r := s.responders[req.PathValue("id")]
		err, status := r.spend(s.now()), http.StatusNotFound
		if err == nil {
			err, status = s.respond(r, c), http.StatusBadRequest
		}
		if err != nil {
			result := s.refused(c.Method, err)
			result.status = status
			return result
		}
		return jsonResponse(answer{OK: true})
	})
}

func (r *responder) spend(now time.Time) error {
	switch {
	case r == nil:
		return misuse("invalid_url", "it was never given out")
	case now.Sub(r.issued) > responderLifetime:
		return refuse("expired_url")
	case r.uses == maxResponses:
		return misuse("used_url", "it works %d times", maxResponses)
	}
	r.uses++
	return nil
}

// respond applies an answer to a command or click. Membership does not matter here.
func (s *Server) respond(r *responder, c Call) error {
	if c.err != nil {
		return c.err
	}
	present := r.original != nil && !r.original.deleted
	if c.flag("delete_original") {
		if present {
			s.remove(r.original)
		}
		return nil
	}
	c.params.Del("markdown_text") // not understood here
	body, err := readContent(c)
	if err != nil {
		return err
	}
	if present && c.flag("replace_original") {
		s.edit(r.original, body)
		return nil
	}
	root, err := s.threadRoot(r.channel, c.Param("thread_ts"))
	if err != nil {
		return err
	}
	m := &message{channel: r.channel, root: root, content: body, ephemeralTo: r.user}
	if c.Param("response_type") == "in_channel" {
		m.ephemeralTo, m.mayUnfurl = "", c.Param("unfurl_media") != "false"
	}
	s.post(m)
	if r.original == nil {
		r.original = m
	}
	return nil
}
