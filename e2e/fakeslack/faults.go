package fakeslack

import (
	"cmp"
	"net/http"
	"time"
)

// A Fault makes a call fail.
type Fault struct {
	Error      string        // Slack's error code
	Status     int           // 200 if zero, or 429 with RetryAfter
	RetryAfter time.Duration // rounded up to seconds
	Drop       bool          // close the connection without an answer
	After      bool          // take effect first, then fail
}

// Intercept shows each call to hook before it takes effect; a nil result lets it pass. The hook runs outside the
// lock and may block. It replaces any earlier one.
func (s *Server) Intercept(hook func(Call) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = hook
}

// AfterCall shows each call to hook between its effect and its answer. The hook runs outside the lock and may
// block. It replaces any earlier one.
func (s *Server) AfterCall(hook func(Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterCall = hook
}

// FailNext queues a fault for one call of method.
func (s *Server) FailNext(method string, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = append(s.faults[method], f)
}

// Calls counts the requests for method that have arrived, failed and unfinished ones included.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

// serve takes a call through the hooks. Its effect runs under the lock.
func (s *Server) serve(w http.ResponseWriter, c Call, effect func() response) {
	fault := s.faultFor(c)
	if fault != nil && !fault.After {
		fault.write(w)
		return
	}
	result, hook := s.apply(effect)
	if hook != nil {
		hook(c)
	}
	if fault != nil {
		fault.write(w)
		return
	}
	result.write(w)
}

func (s *Server) apply(effect func() response) (response, func(Call)) {
	s.mu.Lock()
	defer s.commit()
	return effect(), s.afterCall
}

func (s *Server) faultFor(c Call) *Fault {
	var fault *Fault
	s.mu.Lock()
	s.calls[c.Method]++
	if queue := s.faults[c.Method]; len(queue) > 0 {
		fault, s.faults[c.Method] = &queue[0], queue[1:]
	}
	hook := s.intercept
	s.commit()
	if hook != nil {
		fault = cmp.Or(fault, hook(c))
	}
	return fault
}

func (f Fault) write(w http.ResponseWriter) {
	if f.Drop {
		panic(http.ErrAbortHandler)
	}
	code := "internal_error"
	if f.RetryAfter > 0 || f.Status == http.StatusTooManyRequests {
		code = "ratelimited"
	}
	r := jsonResponse(answer{Error: cmp.Or(f.Error, code)}).retryAfter(f.RetryAfter)
	r.status = cmp.Or(f.Status, r.status)
	r.write(w)
}
