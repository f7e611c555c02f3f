package slack

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/storage/queue"
)

// Slack has no idempotency key. Instead each post carries its delivery's token
// as metadata, and an attempt that follows an unknown outcome looks for it.

const tagType = "chief_delivery"

func tagValue(token string, part int) string { return token + "-" + strconv.Itoa(part) }

func tag(token string, part int) slack.MsgOption {
	return slack.MsgOptionMetadata(slack.SlackMetadata{EventType: tagType, EventPayload: map[string]any{"id": tagValue(token, part)}})
}

func tagged(token string, part int) func(posted) bool {
	return func(m posted) bool {
		return m.Metadata.Type == tagType && m.Metadata.Payload.ID == tagValue(token, part)
	}
}

// Reading a channel back stops at a message that is both this much older than
// the delivery and this far down, so a wrong clock alone cannot hide a post.
const (
	clockSlack      = 10 * time.Minute
	minReadBackSize = 100
)

// readBack returns the message in the parcel's place that matches, or "" if there is none.
func (s *Surface) readBack(ctx context.Context, p *parcel, match func(posted) bool) (channel, ts string, err error) {
	if channel, err = s.channelID(ctx, p.Place); err != nil {
		return "", "", err
	}
	if p.Place.Thread != "" {
		for m, err := range s.replies(ctx, channel, p.Place.Thread, "") {
			if code(err) == "thread_not_found" {
				break
			} else if err != nil || match(m) {
				return channel, m.TS, err
			}
		}
	}
	// A reply to a parent that has been deleted lands in the channel, so look there too.
	horizon, seen := timestamp(p.StartedAt.Add(-clockSlack)), 0
	for m, err := range s.history(ctx, channel) {
		if err != nil || match(m) {
			return channel, m.TS, err
		}
		if seen++; seen >= minReadBackSize && before(m.TS, horizon) {
			break
		}
	}
	return channel, "", nil
}

func timestamp(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) + ".000000" }

// retract deletes what an attempt posted after its work had passed to another: copies of
// the original delivery that are not the ones on record, and streams that no answer took over.
func (s *Surface) retract(ctx context.Context, p *parcel) error {
	var strays []string
	channel, _, err := s.readBack(ctx, p, func(m posted) bool {
		id := m.Metadata.Payload.ID
		unused := id == "" && slices.Contains(p.shown.Refs, m.TS)
		copied := p.Original != nil && p.Original.State == queue.Done &&
			strings.HasPrefix(id, p.Original.Token+"-") && !slices.Contains(p.Original.Progress.Refs, m.TS)
		if unused || copied {
			strays = append(strays, m.TS)
		}
		return false
	})
	for _, ts := range strays {
		err = cmp.Or(err, s.remove(ctx, channel, ts))
	}
	return err
}
