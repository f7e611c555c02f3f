package slack

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
)

// code returns the error that Slack named, or "" if the call failed some other way.
func code(err error) string {
	response, _ := errors.AsType[slack.SlackErrorResponse](err)
	return response.Err
}

var refusals = map[string]string{
	"channel_not_found":                        "The channel is gone, or I am no longer in it",
	"not_in_channel":                           "I am not in that channel; invite me with /invite",
	"is_archived":                              "The channel is archived",
	"invalid_thread_ts":                        "Slack does not know that thread",
	"cannot_reply_to_message":                  "That message cannot be replied to",
	"restricted_action":                        "The workspace does not let me post there",
	"restricted_action_thread_locked":          "The thread is locked",
	"restricted_action_read_only_channel":      "The channel is read-only",
	"restricted_action_thread_only_channel":    "The channel takes only replies in threads",
	"restricted_action_non_threadable_channel": "The channel has no threads",
	"messages_tab_disabled":                    "The app's Messages tab is turned off",
	"user_not_found":                           "That person was not found",
	"user_disabled":                            "That person's account is deactivated",
	"file_uploads_disabled":                    "The workspace does not allow uploads",
	"file_type_not_allowed":                    "The workspace does not allow that type of file",
	"storage_limit_reached":                    "The workspace's file storage is full",
	"missing_scope":                            "The Slack app lacks a permission; update it from `chief manifest` and reinstall it",
}

func badToken(code string) bool {
	switch code {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		return true
	}
	return false
}

// fault classifies the error of a call.
func fault(err error) error {
	if _, ours := errors.AsType[*bot.Fault](err); err == nil || ours {
		return err
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		on, _ := errors.AsType[methodLimit](err)
		return &bot.Fault{Kind: bot.Paced, Limit: "slack:" + on.method, Reason: "Slack is limiting chief's requests.", Wait: limited.RetryAfter}
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The address of an upload or a response is itself a secret.
	}
	f := &bot.Fault{Kind: bot.Unknown, Reason: "Slack did not answer properly.", Cause: err}
	switch name := code(err); {
	case name == "":
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			f.Kind, f.Reason = bot.Passing, "Slack cannot be reached."
		}
	case name == "internal_error", name == "fatal_error", name == "service_unavailable", name == "request_timeout":
	case strings.ReplaceAll(name, "_", "") == "ratelimited", name == "message_limit_exceeded":
		f.Kind, f.Reason, f.Wait = bot.Passing, "Slack is limiting chief's requests.", time.Second
	case badToken(name): // The message can wait for a new token.
		f.Kind, f.Reason = bot.Passing, "Slack refuses SLACK_BOT_TOKEN."
	case refusals[name] != "":
		f.Kind, f.Reason = bot.Lasting, refusals[name]+" ("+name+")."
	default:
		f.Kind, f.Reason = bot.Lasting, "Slack refused it ("+name+")."
	}
	return f
}

// lasting reports whether trying a call again would not help.
func lasting(err error) bool {
	f, ok := errors.AsType[*bot.Fault](fault(err))
	return ok && f.Kind == bot.Lasting
}

// paced returns how long Slack has asked chief to wait, if that is what the error is.
func paced(err error) time.Duration {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return limited.RetryAfter
	}
	return 0
}

// patiently makes a call, and waits out Slack's rate limit as often as it has to.
func patiently(ctx context.Context, call func() error) error {
	for {
		err := call()
		if paced(err) == 0 {
			return err
		}
		if !sleep(ctx, min(paced(err), 250*time.Millisecond)) { // The gate keeps the time, and lets nothing out early.
			return ctx.Err()
		}
	}
}

// sleep reports whether ctx has lasted.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

var errNoMessage = errors.New("the answer names no message")

// unknown reports whether a call that failed may yet have had its effect.
func unknown(err error) bool {
	f, ok := errors.AsType[*bot.Fault](fault(err))
	return ok && f.Kind == bot.Unknown
}
