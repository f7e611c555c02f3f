package slack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/slack-go/slack"

	"chief/core"
)

// whisper sends an ephemeral message. Slack keeps no copy to look for, so after
// an unknown outcome it is sent again; only its one reader can see it twice.
func (s *Surface) whisper(ctx context.Context, p *parcel) error {
	messages := layout(p.Content, p.Cards, p.Progress)
	for _, m := range messages[min(len(p.Progress.Refs), len(messages)):] {
		if err := s.whisperOne(ctx, p.Place, m); err != nil {
			return err
		}
		p.Progress.Refs = append(p.Progress.Refs, "")
	}
	return nil
}

// response is a message for a response_url. Without ReplaceOriginal spelled out, it would replace the clicked message.
type response struct {
	Type            string        `json:"response_type"`
	ReplaceOriginal bool          `json:"replace_original"`
	Thread          string        `json:"thread_ts,omitempty"`
	Text            string        `json:"text"`
	Blocks          []slack.Block `json:"blocks,omitempty"`
	UnfurlLinks     bool          `json:"unfurl_links"`
	UnfurlMedia     bool          `json:"unfurl_media"`
}

func (s *Surface) whisperOne(ctx context.Context, place core.Place, m message) error {
	if place.ReplyURL != "" {
		// This works also where chief is not a member, but only five times, and for half an hour.
		taken, err := s.respond(ctx, place.ReplyURL, response{Type: slack.ResponseTypeEphemeral, Thread: place.Thread, Text: cmp.Or(m.preview, "…"), Blocks: m.blocks})
		if err != nil || taken {
			return err
		}
	}
	_, err := s.api.PostEphemeralContext(ctx, place.Channel, place.Person, inThread(place), m.options())
	return err
}

// respond posts to a response_url, and reports whether Slack took the message.
func (s *Surface) respond(ctx context.Context, url string, body response) (bool, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return false, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return false, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.http.Do(req)
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	var answer slack.SlackResponse
	_ = json.NewDecoder(resp.Body).Decode(&answer) // Success may be the bare word "ok".
	return resp.StatusCode == http.StatusOK && answer.Error == "", nil
}
