package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"chief/agent"
	"chief/agent/internal/remote"
)

const maxRefusalBytes = 64 << 10

// Servers agree on little but the status, so a refusal is also known by its words.
var (
	aboutFiles      = regexp.MustCompile(`(?i)image|audio|multi-?modal|\bvision|\bpdf|file_data|content.{0,12}type|type\W+file\b`)
	aboutCredit     = regexp.MustCompile(`(?i)insufficient.(quota|balance|credit)|credit balance|billing_hard_limit`)
	aboutSpending   = regexp.MustCompile(`(?i)spend(ing)?.(cap|limit)|reached your.{0,20}usage limits`)
	aboutKey        = regexp.MustCompile(`(?i)(valid|incorrect) api.key|api.key.(not.valid|invalid|expired)`)
	aboutDailyQuota = regexp.MustCompile(`(?i)per.?day`)
	aboutFilters    = regexp.MustCompile(`(?i)content.(filter|policy|management)`)
	aboutTools      = regexp.MustCompile(`(?i)not support (tools|function)|support tool use|--jinja|enable-auto-tool-choice`)
	aboutBadCalls   = regexp.MustCompile(`(?i)tool_use_failed|failed to parse (input|tool)|error parsing tool call|does not match the expected`)
	aboutModel      = regexp.MustCompile(`(?i)model_not_found|invalid.model|model.{0,80}(not found|not exist)`)
)

// refusal is a server's error, sent as an HTTP status or inside a stream.
type refusal struct {
	status        int
	message, code string
	retryAfter    time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP %d: %s", r.status, r.message) }

func (r *refusal) says(topic *regexp.Regexp) bool { return topic.MatchString(r.message + " " + r.code) }

// objectsTo reports whether the server found fault with that part of the request.
// llama.cpp does so with status 500.
func (r *refusal) objectsTo(topic *regexp.Regexp) bool {
	switch r.status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
		return r.says(topic)
	}
	return false
}

func readRefusal(resp *http.Response) *refusal {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxRefusalBytes)) // The status alone will do.
	r := parseRefusal(resp.StatusCode, body)
	if seconds, err := strconv.ParseFloat(resp.Header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		r.retryAfter = time.Duration(min(seconds, 24*60*60) * float64(time.Second))
	}
	return r
}

// parseRefusal reads an error's body. Inside a stream status is 0, and the body may supply one.
func parseRefusal(status int, body []byte) *refusal {
	type cause struct {
		Message, Type string
		Code, Details json.RawMessage
		Metadata      struct{ Raw string } // OpenRouter's quote of the provider behind it
	}
	var parsed struct {
		cause
		Error cause
	}
	// Gemini puts it in a list. A body of any other form is quoted whole.
	_ = json.Unmarshal(bytes.Trim(body, "[] \r\n"), &parsed)
	code := string(parsed.Error.Code) + string(parsed.Code)
	if number, _ := strconv.Atoi(code); status == 0 && number >= http.StatusBadRequest {
		status = number
	}
	return &refusal{
		status:  cmp.Or(status, http.StatusInternalServerError),
		message: cmp.Or(parsed.Error.Metadata.Raw, parsed.Error.Message, parsed.Message, string(body)),
		code:    code + " " + parsed.Error.Type + parsed.Type + string(parsed.Error.Details),
	}
}

func fail(kind agent.Kind, message string) *agent.Error {
	return &agent.Error{Kind: kind, Message: message}
}

// classify explains a failed request. It does not wrap err, whose details may echo the key.
func classify(err error, key string, sentFiles bool) *agent.Error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The address may hold a secret too.
	}
	failure := fail(agent.Passing, "The connection to the model failed; try again in a moment, and check that the server at OPENAI_BASE_URL is running.")
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure = cmp.Or(refused.ofLength(), refused.ofAccount(), refused.ofRequest(sentFiles), refused.ofServer(key))
	} else if errors.Is(err, remote.ErrTimedOut) {
		failure.Message = "The model took too long to answer; please try again in a moment."
	} else if errors.Is(err, errUnreadable) {
		failure = fail(agent.Garbled, "The model's server answered in a form that chief cannot read; if that lasts, choose another OPENAI_MODEL, and report what `chief doctor` prints.")
	}
	failure.Detail = remote.Brief(err.Error(), key)
	return failure
}

func (r *refusal) ofLength() *agent.Error {
	if !remote.TooLong(r.status, r.message+" "+r.code) {
		return nil
	}
	return tooLong()
}

func tooLong() *agent.Error {
	return fail(agent.TooLong, "This is more than the model can read at once; send less at a time, or give OPENAI_MODEL a larger context.")
}

func (r *refusal) ofAccount() *agent.Error {
	limited := r.status == http.StatusTooManyRequests
	switch {
	case r.status == http.StatusPaymentRequired, r.says(aboutCredit):
		return fail(agent.Quota, "The model provider's credit is used up; top up the account behind OPENAI_API_KEY.")
	case r.says(aboutSpending):
		return fail(agent.Quota, "The spending limit of the account behind OPENAI_API_KEY is reached; raise it, or wait for next month.")
	case limited && r.says(aboutDailyQuota):
		return fail(agent.Quota, "Today's quota for the model is used up; wait, or raise the limits of the account behind OPENAI_API_KEY.")
	case limited:
		failure := fail(agent.Passing, "The model is getting too many requests from us; please try again in a minute.")
		failure.Limited, failure.RetryAfter = true, r.retryAfter
		return failure
	case r.status == http.StatusUnauthorized, r.objectsTo(aboutKey):
		return fail(agent.Lasting, "The model's server does not accept the API key; set OPENAI_API_KEY to a valid key for OPENAI_BASE_URL.")
	case r.status == http.StatusForbidden:
		return fail(agent.Lasting, "The model's server denied access; check that OPENAI_API_KEY is active and may use OPENAI_MODEL.")
	}
	return nil
}

func (r *refusal) ofRequest(sentFiles bool) *agent.Error {
	switch {
	case r.objectsTo(aboutFilters):
		return fail(agent.Blocked, "The model's content filters blocked this request; try other words, or start a new conversation.")
	case r.objectsTo(aboutEffort):
		return fail(agent.Lasting, "The model calls tools only through the Responses API; set OPENAI_BASE_URL to a server that offers it, or choose another OPENAI_MODEL.")
	case r.says(aboutTools):
		return fail(agent.Lasting, "The model cannot call tools; choose another OPENAI_MODEL, or turn tool calling on in its server.")
	case r.objectsTo(aboutBadCalls):
		return fail(agent.Garbled, "The model gave no usable answer; please ask again, perhaps in other words.")
	case sentFiles && r.objectsTo(aboutFiles):
		return unreadableFile()
	}
	return nil
}

func (r *refusal) ofServer(key string) *agent.Error {
	switch {
	case r.status == http.StatusRequestTimeout, r.status >= http.StatusInternalServerError:
		failure := fail(agent.Passing, "The model is overloaded or unavailable; please try again in a few minutes.")
		failure.RetryAfter = r.retryAfter
		return failure
	case r.says(aboutModel):
		return fail(agent.Lasting, "The server does not know the configured model; set OPENAI_MODEL to one that it offers.")
	case r.status < http.StatusBadRequest, r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed:
		return fail(agent.Lasting, "The server did not stream a chat completion; check OPENAI_BASE_URL, which usually ends in /v1.")
	}
	return fail(agent.Lasting, fmt.Sprintf("The model's server refused the request, saying %q.", remote.Brief(r.message, key)))
}
