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
	"chief/storage/ledger"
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
	Since    string `json:"since,omitempty"`
	Messages string `json:"messages"`
	Cut      bool   `json:"limit_reached,omitempty"`
}

// Beyond manyMessages, a thread has one link for all of it. Beyond fewMessages, an answer that cites none is given the channel as its source.
const manyMessages, fewMessages = 200, 5

func readSlack(ctx context.Context, s *tools.Session, in transcriptInput) (tools.Commit, error) {
	transcript, out, err := transcriptOf(ctx, s, in)
	if err != nil {
		return nil, err
	}
	// Short messages are shown whole; a full transcript of long ones must still fit a request.
	n := len(transcript.Messages)
	shown := style{zone: s.Actor.Person.Location(), length: max(400, 400_000/(n+1)), linkReplies: n <= manyMessages}.show(s.Desk, transcript.Messages)
	out.Messages, out.Cut = words.Lines(shown.lines...), transcript.Cut
	effect := core.Effect{Links: page.Addresses(out.Messages), Sources: shown.sources}
	if n > fewMessages && transcript.Link != "" {
		effect.Sources = []core.Source{{Title: out.Channel, URL: transcript.Link}}
	}
	if out.Cut {
		effect.Caveat = "I read only the latest " + words.Number(maxTranscript) + " messages of " + out.Channel + ", which is my limit."
	}
	return func(tx *storage.Tx) (any, error) {
		return tools.With(out, effect), cmp.Or(tools.Quote(tx, s.Run, words.Lines(shown.byPeople...)), ledger.NoteCopies(tx, s.Run, transcript.Copies))
	}, nil
}

// transcriptOf checks, at each call, that the asker and everyone who will read the answer may see what it reads.
func transcriptOf(ctx context.Context, s *tools.Session, in transcriptInput) (transcript tools.Transcript, out transcriptOutput, err error) {
	if messageLink.MatchString(in.Channel) {
		if transcript, err = s.Directory.Linked(ctx, s.Viewers(ctx), in.Channel, maxTranscript); err == nil {
			out.Channel = "a thread in " + transcript.Messages[0].Channel
		}
		return transcript, out, err
	}
	zone := s.Actor.Person.Location()
	since, err := readSince(cmp.Or(in.Since, "24h"), s.Store.Now(), zone)
	if err != nil {
		return transcript, out, err
	}
	channel, err := s.Directory.Membership(ctx, s.Actor.Person.ID, strings.TrimSpace(in.Channel))
	if err == nil {
		err = s.Viewers(ctx).May(channel)
	}
	if err == nil {
		transcript, err = s.Directory.Transcript(ctx, channel.ID, since, maxTranscript)
	}
	return transcript, transcriptOutput{Channel: channel.Name, Since: since.In(zone).Format("2006-01-02T15:04")}, err
}

var messageLink = regexp.MustCompile(`/archives/\w+/p\d`)

// shown is some messages as the model gets them, and what they come to.
type shown struct {
	lines, byPeople []string
	sources         []core.Source
}

// style is how messages are shown. Those that are scattered need their channel and their year.
type style struct {
	zone                   *time.Location
	length                 int
	linkReplies, scattered bool
}

func (s style) show(desk tools.Desk, messages []tools.Said) (out shown) {
	for _, said := range messages {
		said.Text, _ = table.FindInText(desk.Conceal(said.Text))
		at := said.At.In(s.zone)
		lead := at.Format("Mon 2 Jan 15:04")
		if s.scattered {
			lead = said.Channel + at.Format(", 2 Jan 2006 15:04")
		}
		if said.Link != "" && (s.linkReplies || !said.Reply) {
			lead = "[" + lead + "](" + said.Link + ")"
			out.sources = append(out.sources, core.Source{Title: said.Author + " in " + said.Channel + at.Format(", 2 Jan 15:04"), URL: said.Link})
		}
		if said.Reply {
			lead = "  ↳ " + lead
		}
		if out.lines = append(out.lines, lead+" "+said.Author+": "+words.Line(said.Text, s.length)); said.ByPerson {
			out.byPeople = append(out.byPeople, said.Text)
		}
	}
	return out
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
