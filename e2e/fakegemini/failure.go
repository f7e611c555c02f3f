package fakegemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const detailType = "type.googleapis.com/google.rpc."

type failure struct {
	Code    int      `json:"code"`
	Message string   `json:"message"`
	Status  string   `json:"status"`
	Details []detail `json:"details,omitempty"`
}

type detail struct {
	Type       string           `json:"@type"`
	Reason     string           `json:"reason,omitempty"`
	Detail     string           `json:"detail,omitempty"`
	RetryDelay string           `json:"retryDelay,omitempty"`
	Violations []quotaViolation `json:"violations,omitempty"`
}

type quotaViolation struct {
	QuotaID string `json:"quotaId"`
}

var statusNames = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
	http.StatusGatewayTimeout:      "DEADLINE_EXCEEDED",
}

// Fail answers with an HTTP error.
func Fail(status int, message string) Reply { return fail(status, message) }

// Overloaded answers 503, as the service does under high demand.
func Overloaded() Reply {
	return fail(http.StatusServiceUnavailable, "This model is currently experiencing high demand. Please try again later.")
}

// RateLimited answers 429 for a per-minute quota and asks the client to wait.
func RateLimited(delay time.Duration) Reply {
	return exhausted("GenerateRequestsPerMinutePerProjectPerModel", delay)
}

// OutOfQuota answers 429 for a daily quota, with the misleadingly short delay of the real service.
func OutOfQuota() Reply {
	return exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier", 21*time.Second)
}

// OverSpendingCap answers 429, without details, for a project that has spent its month's budget.
func OverSpendingCap() Reply {
	return fail(http.StatusTooManyRequests, "Your project has exceeded its monthly spending cap. "+
		"Please go to AI Studio at https://ai.studio/spend to manage your project spend cap.")
}

// TooLong answers 400 for a request that is more than the model's context.
func TooLong() Reply {
	return fail(http.StatusBadRequest, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).")
}

func exhausted(quotaID string, delay time.Duration) Reply {
	return fail(http.StatusTooManyRequests, "You exceeded your current quota, please check your plan and billing details.",
		detail{Type: detailType + "QuotaFailure", Violations: []quotaViolation{{quotaID}}},
		detail{Type: detailType + "RetryInfo", RetryDelay: fmt.Sprintf("%.3fs", delay.Seconds())})
}

// badKey echoes the key, as the real service may.
func badKey(key string) Reply {
	return fail(http.StatusBadRequest, "API key not valid. Please pass a valid API key.",
		detail{Type: detailType + "ErrorInfo", Reason: "API_KEY_INVALID"},
		detail{Type: detailType + "DebugInfo", Detail: "Invalid API key: " + key})
}

func fail(status int, message string, details ...detail) Reply {
	return Reply{failure: &failure{Code: status, Message: message, Status: cmp.Or(statusNames[status], "UNKNOWN"), Details: details}}
}

func (f *failure) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Code)
	_ = json.NewEncoder(w).Encode(map[string]*failure{"error": f}) // Fails only if the client has gone.
}
