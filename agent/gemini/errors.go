package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"google.golang.org/genai"

	"chief/agent"
	"chief/agent/internal/remote"
)

// statusCancelled is what the service reports when it abandons a stream.
const statusCancelled = 499

var (
	aboutSignatures = regexp.MustCompile(`(?i)thought[ _]signature`)
	unreadable      = regexp.MustCompile(`(?i)invalid stream chunk|unmarshal`) // The SDK's errors have no types.
	zeroLimit       = regexp.MustCompile(`limit: 0\b`)
)

func fail(kind agent.Kind, message string) *agent.Error {
	return &agent.Error{Kind: kind, Message: message}
}

func refusesSignatures(err error) bool {
	refusal, ok := errors.AsType[genai.APIError](err)
	return ok && refusal.Code == http.StatusBadRequest && aboutSignatures.MatchString(refusal.Message)
}

// classify explains a failed request. It does not wrap err, whose details may echo the key.
func classify(err error, key string) *agent.Error {
	if refusal, ok := errors.AsType[genai.APIError](err); ok {
		refusal.Message = remote.Redact(refusal.Message, key)
		failure := classifyRefusal(refusal)
		failure.Detail = fmt.Sprintf("HTTP %d: %s", refusal.Code, remote.Brief(refusal.Message, key))
		return failure
	}
	failure := fail(agent.Passing, "The connection to Gemini failed; please try again in a moment.")
	if errors.Is(err, remote.ErrTimedOut) {
		failure.Message = "Gemini took too long to answer; please try again in a moment."
	} else if text := err.Error(); unreadable.MatchString(text) && !strings.HasSuffix(text, "unexpected end of JSON input") {
		failure = fail(agent.Garbled, "Gemini answered in a form that chief cannot read; if that lasts, check GOOGLE_GEMINI_BASE_URL, and report what `chief doctor` prints.")
		err = cmp.Or(errors.Unwrap(err), err) // The outer one quotes the reply.
	}
	failure.Detail = remote.Brief(err.Error(), key)
	return failure
}

func classifyRefusal(refusal genai.APIError) *agent.Error {
	code := refusal.Code
	says := func(words string) bool { return strings.Contains(strings.ToLower(refusal.Message), words) }
	switch {
	case code == http.StatusPaymentRequired, says("credits are depleted"):
		return fail(agent.Quota, "The Gemini credit is used up; top up the project behind GEMINI_API_KEY in Google AI Studio.")
	case says("spending cap"), says("spend cap"):
		return fail(agent.Quota, "The monthly spending cap for GEMINI_API_KEY is reached; raise it at https://ai.studio/spend, or wait for next month.")
	case remote.TooLong(code, refusal.Message):
		return fail(agent.TooLong, "This is more than Gemini can read at once; send less at a time.")
	case code == http.StatusTooManyRequests:
		return classifyQuota(refusal)
	case code == http.StatusRequestTimeout, code == statusCancelled, code >= http.StatusInternalServerError:
		return fail(agent.Passing, "Gemini is overloaded or unavailable; please try again in a few minutes.")
	case code == http.StatusUnauthorized, code == http.StatusBadRequest && says("api key"):
		return fail(agent.Lasting, "Gemini does not accept the API key; set GEMINI_API_KEY to a valid key from Google AI Studio.")
	case code == http.StatusForbidden:
		return fail(agent.Lasting, "Gemini denied access; check that GEMINI_API_KEY is active and may use the Gemini API and GEMINI_MODEL.")
	case code == http.StatusNotFound:
		return fail(agent.Lasting, "Gemini does not know the configured model, or has retired it; set GEMINI_MODEL to a current one.")
	case code < http.StatusBadRequest:
		return fail(agent.Lasting, "The server did not answer as Gemini does; check GOOGLE_GEMINI_BASE_URL.")
	}
	return fail(agent.Lasting, fmt.Sprintf("Gemini refused the request, saying %q.", remote.Brief(refusal.Message, "")))
}

// classifyQuota goes by the quota's id, because a daily quota may also come with a delay of seconds.
func classifyQuota(refusal genai.APIError) *agent.Error {
	if zeroLimit.MatchString(refusal.Message) {
		return fail(agent.Quota, "GEMINI_API_KEY has no quota for this model; enable billing for its project, or choose another GEMINI_MODEL.")
	}
	failure := fail(agent.Passing, "Gemini is getting too many requests from us; please try again in a minute.")
	failure.Limited = true
	for _, detail := range refusal.Details {
		violations, _ := detail["violations"].([]any)
		for _, violation := range violations {
			fields, _ := violation.(map[string]any)
			if id, _ := fields["quotaId"].(string); strings.Contains(id, "PerDay") {
				return fail(agent.Quota, "Today's Gemini quota is used up; wait until midnight Pacific time, or move GEMINI_API_KEY's project to a higher tier.")
			}
		}
		text, _ := detail["retryDelay"].(string)
		if delay, err := time.ParseDuration(text); err == nil {
			failure.RetryAfter = delay
		}
	}
	return failure
}
