package fakeopenai

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"time"
)

type failure struct {
	Message string `json:"message"`
	Code    string `json:"code,omitempty"`

	status int
	delay  time.Duration
}

// Fail answers with an HTTP error.
func Fail(status int, message string) Reply { return fail(status, "", message) }

// Overloaded answers 503, as the service does under high demand.
func Overloaded() Reply {
	return Fail(http.StatusServiceUnavailable, "The engine is currently overloaded, please try again later.")
}

// RateLimited answers 429 for a per-minute limit and asks the client to wait, in whole seconds.
func RateLimited(delay time.Duration) Reply {
	reply := fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached on requests per min (RPM).")
	reply.failure.delay = delay
	return reply
}

// OutOfQuota answers 429 for an account without credit.
func OutOfQuota() Reply {
	return fail(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details.")
}

// TooLong answers 400 for a request that is more than the model's context.
func TooLong() Reply {
	return fail(http.StatusBadRequest, "context_length_exceeded", "Your input exceeds the context window of this model.")
}

func fail(status int, code, message string) Reply {
	return Reply{failure: &failure{Message: message, Code: code, status: status}}
}

func (f *failure) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if f.delay > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.delay.Seconds()))))
	}
	w.WriteHeader(f.status)
	_ = json.NewEncoder(w).Encode(map[string]*failure{"error": f}) // Fails only if the client has gone.
}
