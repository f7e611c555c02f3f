package fakeslack

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const (
	eventsAPI   = "events_api"
	ackDeadline = 3 * time.Second
	maxAckBytes = 20_480
)

// retryDelays is how long each sending of an event waits for its acknowledgement on a live connection.
var retryDelays = []time.Duration{ackDeadline, time.Minute, 5 * time.Minute}

// An envelope is one payload on its way to the app. It gets a new id each time that it is sent.
type envelope struct {
	kind    string
	payload json.RawMessage
	onAck   func(payload json.RawMessage) error // set if the acknowledgement may carry an answer

	order   int
	retries int
	ids     []string
	socket  *socket // where it waits for its acknowledgement; nil while queued
	sent    time.Time
	timer   *time.Timer
}

// WaitAcked returns once no envelope is waiting to be sent or acknowledged. It fails if, since the last call, a
// command or click went down unacknowledged with its connection, as those are never sent again.
func (s *Server) WaitAcked(ctx context.Context) error {
	var pending, lost int
	err := s.Wait(ctx, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		pending, lost, s.hub.lost = len(s.hub.pending), lost+s.hub.lost, 0
		return pending == 0
	})
	if err != nil {
		return fmt.Errorf("%d envelopes are unacknowledged: %w", pending, err)
	}
	if lost > 0 {
		return fmt.Errorf("%d commands or clicks were never acknowledged", lost)
	}
	return nil
}

// missFirst notes that an envelope's first delivery has found nobody.
func (e *envelope) missFirst() {
	if e.kind == eventsAPI {
		e.retries = max(e.retries, 1)
	}
}

func (s *Server) enqueue(e *envelope) {
	if len(s.hub.sockets) == 0 {
		e.missFirst()
	}
	s.serial++
	e.order = s.serial
	s.hub.pending[e] = true
	s.hub.queue = append(s.hub.queue, e)
	s.hub.wake()
}

// nextFrame takes an envelope from the queue for c to send. It is nil if there is none.
func (s *Server) nextFrame(c *socket) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hub.inTurn && s.hub.last == c && len(s.hub.sockets) > 1 {
		return nil
	}
	for !c.silent && len(s.hub.queue) > 0 {
		e := s.hub.queue[0]
		s.hub.queue = s.hub.queue[1:]
		if s.hub.pending[e] {
			if s.hub.last = c; s.hub.inTurn {
				s.hub.wake()
			}
			return s.send(e, c)
		}
	}
	return nil
}

func (s *Server) send(e *envelope, c *socket) []byte {
	id := s.newID("envelope-")
	e.ids, e.socket, e.sent = append(e.ids, id), c, time.Now()
	s.hub.sent[id] = e
	frame := struct {
		ID             string          `json:"envelope_id"`
		Type           string          `json:"type"`
		Payload        json.RawMessage `json:"payload"`
		AcceptsPayload bool            `json:"accepts_response_payload"`
		Attempt        *int            `json:"retry_attempt,omitempty"`
		Reason         *string         `json:"retry_reason,omitempty"`
	}{ID: id, Type: e.kind, Payload: e.payload, AcceptsPayload: e.onAck != nil}
	if e.kind == eventsAPI {
		frame.Attempt, frame.Reason = new(e.retries), new("")
		if e.retries > 0 {
			frame.Reason = new("timeout")
		}
		if e.retries < len(retryDelays) {
			e.timer = time.AfterFunc(retryDelays[e.retries], func() { s.timeOut(e, id) })
		}
	}
	return encode(frame)
}

func (s *Server) timeOut(e *envelope, id string) {
	s.mu.Lock()
	defer s.commit()
	if e.socket != nil && e.ids[len(e.ids)-1] == id {
		e.recall()
		s.hub.queue = append(s.hub.queue, e)
		s.hub.wake()
	}
}

// recall takes an envelope back from its connection.
func (e *envelope) recall() {
	if e.timer != nil {
		e.timer.Stop()
	}
	e.socket = nil
	e.retries++
}

// reclaim puts the events that c has not acknowledged at the head of the queue, in their first order.
func (s *Server) reclaim(c *socket) {
	var events []*envelope
	for e := range s.hub.pending {
		switch {
		case e.socket != c:
		case e.kind == eventsAPI:
			e.recall()
			events = append(events, e)
		default:
			s.settle(e)
			s.hub.lost++
		}
	}
	slices.SortFunc(events, func(a, b *envelope) int { return a.order - b.order })
	s.hub.queue = append(events, s.hub.queue...)
	s.hub.wake()
}

func (s *Server) settle(e *envelope) {
	e.recall()
	delete(s.hub.pending, e)
	for _, id := range e.ids {
		delete(s.hub.sent, id)
	}
}

func (s *Server) acknowledge(frame []byte) {
	s.mu.Lock()
	defer s.commit()
	var ack struct {
		ID      string          `json:"envelope_id"`
		Payload json.RawMessage `json:"payload"`
	}
	if len(frame) >= maxAckBytes {
		s.violate("ack: %d bytes, which Slack drops", len(frame))
		return
	}
	if json.Unmarshal(frame, &ack) != nil || ack.ID == "" {
		s.violate("ack: no envelope_id in %.100q", frame)
		return
	}
	e := s.hub.sent[ack.ID]
	if e == nil {
		return // another sending of it was acknowledged first
	}
	s.settle(e)
	if slices.Contains([]string{"null", "{}", `""`}, string(ack.Payload)) {
		ack.Payload = nil
	}
	switch {
	case e.kind != eventsAPI && time.Since(e.sent) > ackDeadline:
		s.violate("ack: %s answered after %v", e.kind, time.Since(e.sent))
	case e.onAck != nil:
		if err := e.onAck(ack.Payload); err != nil {
			s.violate("ack: %v", err)
		}
	case ack.Payload != nil:
		s.violate("ack: this %s envelope accepts no payload", e.kind)
	}
}

// GiveUp drops every envelope that waits for a connection, as Slack does once its retries are spent.
func (s *Server) GiveUp() {
	s.mu.Lock()
	defer s.commit()
	for _, e := range s.hub.queue {
		delete(s.hub.pending, e)
	}
	s.hub.queue = nil
}
