package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/slack-go/slack"
)

// lenientAnswer is the little that chief needs of the methods that return messages, and of a few others.
type lenientAnswer struct {
	slack.SlackResponse
	Messages lenient[posted]     `json:"messages"`
	Channel  struct{ ID string } `json:"channel"`
	File     file                `json:"file"`
	Results  struct {
		Messages lenient[hit] `json:"messages"`
	} `json:"results"`
}

// postForm calls a method without slack-go, which would fail a whole page for one odd message, and lacks some fields.
func (s *Surface) postForm(ctx context.Context, method string, args url.Values) (answer lenientAnswer, err error) {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {"Bearer " + s.token.Reveal()}}
	resp, err := s.http.post(ctx, s.http.apiURL+method, header, args.Encode())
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
