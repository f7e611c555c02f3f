package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/slack-go/slack"
)

// lenientAnswer is the little that chief needs of the methods that return messages, and of a few others.
type lenientAnswer struct {
	slack.SlackResponse
	Messages lenient[posted] `json:"messages"`
	Channels []conversation  `json:"channels"`
	Channel  conversation    `json:"channel"`
	File     file            `json:"file"`
	Results  struct {
		Messages lenient[hit] `json:"messages"`
	} `json:"results"`
}

// postForm calls a method without slack-go, which would fail a whole page for one odd message, and lacks some fields.
func (s *Surface) postForm(ctx context.Context, method string, args url.Values) (answer lenientAnswer, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.http.apiURL+method, strings.NewReader(args.Encode()))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Authorization", "Bearer "+s.token.Reveal())
	resp, err := s.http.Do(req)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return answer, slack.StatusCodeError{Code: resp.StatusCode, Status: resp.Status}
	}
	err = json.NewDecoder(resp.Body).Decode(&answer)
	return answer, cmp.Or(err, answer.Err())
}
