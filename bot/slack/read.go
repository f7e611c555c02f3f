package slack

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/storage"
	"chief/words"
)

// How much of a thread the model is shown: its first message and the latest ones.
const (
	maxRemarks      = 100
	maxRemarkLength = 4000
	maxThreadBytes  = 60_000
)

// Read implements bot.Source.
func (s *Surface) Read(ctx context.Context, run *storage.Run, since string) (bot.Reading, error) {
	t := translator{Surface: s}
	reading := bot.Reading{Text: t.plain(ctx, run.Input.Text)}
	if room := run.Place.Room(); room != "" {
		reading.RoomName = channelName(s.knownChannel(ctx, room))
		if run.Place.Thread != run.Input.Ref {
			if err := t.readThread(ctx, run, since, &reading); lasting(err) {
				reading.Unreadable = true
			} else if err != nil {
				return reading, fault(err)
			}
		}
	}
	reading.Mentions = t.mentions
	return reading, nil
}

// readThread adds what others wrote between the message since and the run's own.
// chief's own messages are left out: its answers are in the history already,
// and anything else of its own that the thread shows was not meant for the model.
func (t *translator) readThread(ctx context.Context, run *storage.Run, since string, reading *bot.Reading) error {
	self, err := t.identity(ctx)
	if err != nil {
		return err
	}
	var messages []slack.Message
	for m, err := range t.replies(ctx, run.Place.Channel, run.Place.Thread, since) {
		if err != nil {
			return err
		}
		unseen := before(since, m.Timestamp) && before(m.Timestamp, run.Input.Ref)
		if unseen && m.User != self.UserID && m.Text != "" && !bot.IsCommand(withoutLeadingMention(m.Text, self.UserID)) {
			messages = append(messages, m)
		}
	}
	size := 0
	for i, m := range slices.Backward(messages) {
		if i > 0 && (len(reading.Earlier) >= maxRemarks || size > maxThreadBytes) {
			reading.Cut = true
			continue
		}
		remark := t.remark(ctx, m)
		reading.Earlier, size = append(reading.Earlier, remark), size+len(remark.Text)
	}
	slices.Reverse(reading.Earlier)
	return nil
}

func (t *translator) remark(ctx context.Context, m slack.Message) bot.Remark {
	remark := bot.Remark{Text: words.Cut(t.plain(ctx, m.Text), maxRemarkLength), ByPerson: m.BotID == "" && m.User != ""}
	if m.User == "" {
		remark.Author = cmp.Or(m.Username, "An app")
	} else {
		remark.Author = t.mention(t.userName(ctx, m.User), m.User)
	}
	return remark
}

// before compares two timestamps. They are decimals too long for a float.
func before(a, b string) bool {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) < 0
}

// replies yields a thread's parent and its replies after oldest, in order.
func (s *Surface) replies(ctx context.Context, channel, thread, oldest string) iter.Seq2[slack.Message, error] {
	return func(yield func(slack.Message, error) bool) {
		params := &slack.GetConversationRepliesParameters{ChannelID: channel, Timestamp: thread, Oldest: oldest, Limit: 500, IncludeAllMetadata: true}
		for {
			page, _, cursor, err := s.api.GetConversationRepliesContext(ctx, params)
			if err != nil {
				yield(slack.Message{}, err)
				return
			}
			for _, m := range page {
				repeatedParent := params.Cursor != "" && m.Timestamp == thread
				if !repeatedParent && !yield(m, nil) {
					return
				}
			}
			if params.Cursor = cursor; cursor == "" {
				return
			}
		}
	}
}

// history yields a channel's top-level messages after oldest, newest first.
func (s *Surface) history(ctx context.Context, channel, oldest string) iter.Seq2[slack.Message, error] {
	return func(yield func(slack.Message, error) bool) {
		params := &slack.GetConversationHistoryParameters{ChannelID: channel, Oldest: oldest, Limit: 200, IncludeAllMetadata: true}
		for {
			page, err := s.api.GetConversationHistoryContext(ctx, params)
			if err != nil {
				yield(slack.Message{}, err)
				return
			}
			for _, m := range page.Messages {
				if !yield(m, nil) {
					return
				}
			}
			if params.Cursor = page.ResponseMetaData.NextCursor; params.Cursor == "" {
				return
			}
		}
	}
}

// translator turns Slack's markup into plain words, and collects who and what they mention.
type translator struct {
	*Surface
	mentions []bot.Mention
}

var (
	token    = regexp.MustCompile(`<([^<>|\s]+)(?:\|([^<>]*))?>`)
	unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

func (t *translator) plain(ctx context.Context, text string) string {
	var out strings.Builder
	at := 0
	for _, span := range token.FindAllStringIndex(text, -1) {
		parts := token.FindStringSubmatch(text[span[0]:span[1]])
		out.WriteString(unescape.Replace(text[at:span[0]]))
		out.WriteString(t.token(ctx, unescape.Replace(parts[1]), unescape.Replace(parts[2])))
		at = span[1]
	}
	return out.String() + unescape.Replace(text[at:])
}

func (t *translator) token(ctx context.Context, target, label string) string {
	switch id := target[1:]; target[0] {
	case '@':
		return "@" + t.mention(t.userName(ctx, id), id)
	case '#':
		if label == "" {
			label = id // Anyone can type an id, so a private channel's name is not looked up for them.
			if channel := t.knownChannel(ctx, id); channel != nil && !channel.IsPrivate && !channel.IsMpIM && !channel.IsIM {
				label = channel.Name
			}
		}
		return t.mention("#"+label, id)
	case '!':
		return cmp.Or(label, "@"+id)
	}
	address := strings.TrimPrefix(strings.TrimPrefix(target, "mailto:"), "tel:")
	if label == "" || label == address || strings.HasSuffix(address, "://"+label) {
		return address
	}
	return label + " (" + address + ")"
}

func (t *translator) mention(name, id string) string {
	if mention := (bot.Mention{Name: name, ID: id}); !slices.Contains(t.mentions, mention) {
		t.mentions = append(t.mentions, mention)
	}
	return name
}
