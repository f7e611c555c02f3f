package messages

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/page"
	"chief/tools/table"
	"chief/words"
)

// maxTranscript is how many messages read_slack returns.
const maxTranscript = 1000

type transcriptInput struct {
	Channel string `json:"channel"`
	Since   string `json:"since,omitempty"`
}

type transcriptOutput struct {
	Channel  string `json:"channel"`
	Since    string `json:"since"`
	Messages string `json:"messages"`
	Cut      bool   `json:"limit_reached,omitempty"`
}

func readSlack(ctx context.Context, s *tools.Session, in transcriptInput) (tools.Commit, error) {
	zone := s.Actor.Person.Location()
	since, err := readSince(cmp.Or(in.Since, "24h"), s.Store.Now(), zone)
	if err != nil {
		return nil, err
	}
	channel, err := readableChannel(ctx, s, in.Channel)
	if err != nil {
		return nil, err
	}
	transcript, err := s.Directory.Transcript(ctx, channel.ID, since, maxTranscript)
	if err != nil {
		return nil, err
	}
	// Short messages are shown whole; a full transcript of long ones must still fit a request.
	perMessage := max(400, 400_000/(len(transcript.Messages)+1))
	var lines, written []string
	for _, said := range transcript.Messages {
		said.Text, _ = table.FindInText(said.Text)
		line := said.At.In(zone).Format("Mon 2 Jan 15:04 ") + said.Author + ": " + words.Line(said.Text, perMessage)
		if said.Reply {
			line = "  ↳ " + line
		}
		if lines = append(lines, line); said.ByPerson {
			written = append(written, said.Text)
		}
	}
	return func(tx *storage.Tx) (any, error) {
		out := transcriptOutput{channel.Name, since.In(zone).Format("2006-01-02T15:04"), words.Lines(lines...), transcript.Cut}
		effect := core.Effect{Links: page.Addresses(out.Messages)}
		if out.Cut {
			effect.Caveat = "I read only the latest " + words.Number(maxTranscript) + " messages of " + channel.Name + ", which is my limit."
		}
		return tools.With(out, effect), tools.Trust(tx, s.Run, words.Lines(written...))
	}, nil
}

// readableChannel checks, at each call, that the asker is in a channel and that everyone who will read the answer may see it.
func readableChannel(ctx context.Context, s *tools.Session, id string) (tools.Match, error) {
	channel, err := s.Directory.Membership(ctx, s.Actor.Person.ID, strings.TrimSpace(id))
	if err != nil || s.Actor.Audience().Private() || channel.ID == s.Actor.Room {
		return channel, err
	}
	if insiders, err := s.OnlyInsidersRead(ctx); err != nil {
		return channel, err
	} else if channel.Private || !insiders {
		return channel, core.Refusal("Not everyone who will read your answer may see that channel, so it can be read only in private.")
	}
	return channel, nil
}

var span = regexp.MustCompile(`^(\d{1,4}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$`)

func readSince(text string, now time.Time, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	if match := span.FindStringSubmatch(strings.ToLower(text)); match != nil {
		n, _ := strconv.Atoi(match[1]) // It is digits.
		unit := map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}[match[2][0]]
		return now.Add(-time.Duration(n) * unit), nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.Before(now) {
			return t, nil
		}
	}
	return now, core.Refusef("since must be in the past, written like 2027-01-05, 2027-01-05T09:00 or 3d; not %q.", text)
}
