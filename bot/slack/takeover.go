package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// An answer takes over the messages of its preview, and removes those that it
// does not need. A message gets its tag only together with its final content,
// so every step here can be repeated.

// shown is the messages of a preview.
type shown struct {
	Refs []string `json:"refs,omitempty"`
	// Opening is set while a message may exist that is not in Refs.
	Opening  bool      `json:"opening,omitempty"`
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Status is set if the thread shows that chief is at work.
	Status bool `json:"status,omitempty"`
	// Exact is set if the one message holds just Text, in Size bytes with its
	// task cards, and can simply be continued. Tasks are the cards that it has yet to get.
	Exact bool       `json:"exact,omitempty"`
	Text  string     `json:"text,omitempty"`
	Size  int        `json:"size,omitempty"`
	Tasks []taskCard `json:"tasks,omitempty"`
}

// taskCard shows a tool call or a step of a plan in a preview.
type taskCard struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	Details string `json:"details,omitempty"`
	// changed is set while a draft has more of it than Slack.
	changed bool
}

// shownIn reads the record that a preview has left.
func shownIn(progress ledger.Progress) (s shown) {
	_ = json.Unmarshal(progress.Preview, &s) // Most have none.
	return s
}

func (s shown) record() json.RawMessage {
	record, _ := json.Marshal(s) // It has nothing that could fail.
	if string(record) == "{}" {
		return nil
	}
	return record
}

// adopt looks for a stream whose start was never confirmed: a message of chief's
// in the thread, after the request, with no tag and no file.
func (s *Surface) adopt(ctx context.Context, p *parcel) error {
	stream := &p.shown
	if !stream.Opening {
		return nil
	}
	self, err := s.identity(ctx)
	if err != nil {
		return err
	}
	settled := s.now().Sub(stream.OpenedAt).Abs() >= queue.SettleTime // The clock may have been set back.
	for m, err := range s.replies(ctx, p.Place.Channel, p.Place.Thread, p.Body.Answers) {
		if lasting(err) {
			break
		} else if err != nil {
			return err
		}
		known := slices.Contains(stream.Refs, m.TS) || slices.Contains(p.Progress.Refs, m.TS)
		if string(m.User) == self.UserID && before(p.Body.Answers, m.TS) && m.Metadata.Type == "" && len(m.Files) == 0 && !known {
			stream.Refs, settled = append(stream.Refs, m.TS), true
		}
	}
	stream.Opening = !settled
	return nil
}

// takeOver makes the next message of the preview into a part of the answer. It returns "" if the part must be posted instead.
func (s *Surface) takeOver(ctx context.Context, p *parcel, part int, m message) (string, error) {
	refs := p.shown.Refs
	if len(refs) == 0 || part > 0 && before(refs[0], p.Progress.Refs[part-1]) {
		return "", nil
	}
	ts, channel := refs[0], p.Place.Channel
	if rest, ok := s.continuation(p, m); ok {
		_, _, err := s.api.StopStreamContext(ctx, channel, ts, rest, tag(p.Token, part))
		if err == nil || unknown(err) {
			return ts, err
		}
	}
	err := s.endStream(ctx, channel, ts)
	if err == nil {
		err = s.update(ctx, channel, ts, m, tag(p.Token, part))
	}
	if lasting(err) || paced(err) > 0 {
		return "", nil // The answer does not wait for its preview.
	}
	return ts, err
}

// continuation returns what would complete a stream that holds just the beginning of the answer.
// It is worth the trouble because a rewritten message loses its task cards.
func (s *Surface) continuation(p *parcel, m message) (slack.MsgOption, bool) {
	stream := &p.shown
	exact := stream.Exact && p.Attempt == 1 && m.only
	stream.Exact = false
	text, isText := m.blocks[0].(*slack.MarkdownBlock)
	if !exact || !isText {
		return nil, false
	}
	rest, begun := strings.CutPrefix(text.Text, stream.Text)
	if strings.TrimSpace(stream.Text) == text.Text {
		rest, begun = "", true
	}
	last := update{text: rest, cards: stream.Tasks}
	taskCards := len(stream.Tasks) + (stream.Size-len(stream.Text))/cardOverhead // At most.
	fits := stream.Size+last.size()+m.size-len(text.Text) <= maxStreamBytes && m.weight+taskCards <= maxBlocks
	if len(m.blocks) == 1 {
		return last.chunks(), begun && fits
	}
	return slack.MsgOptionCompose(last.chunks(), slack.MsgOptionBlocks(m.blocks[1:]...)), begun && fits
}

// streamInstead gets an answer out while a burst of scheduled posts has used up
// what Slack allows for posting. Streams have an allowance of their own.
func (s *Surface) streamInstead(ctx context.Context, p *parcel, m message, limited error) (channel, ts string, err error) {
	stream := &p.shown
	if p.Body.Answers == "" || p.Place.Thread == "" || stream.Opening || len(stream.Refs) > 0 || !s.may(ctx, "streams", streamRate) {
		return "", "", limited
	}
	first := update{text: m.preview}
	if text, ok := m.blocks[0].(*slack.MarkdownBlock); ok && len(text.Text) < maxStreamBytes {
		first.text = text.Text
	}
	if err := s.startStream(ctx, threadOf(p.Place), p.Owner, stream, p.save, first); err != nil {
		return "", "", limited
	}
	stream.Exact, stream.Text, stream.Size = true, first.text, first.size()
	if ts, err = s.takeOver(ctx, p, 0, m); ts == "" {
		err = cmp.Or(err, limited)
	}
	return p.Place.Channel, ts, err
}

// clearPreview removes what is left of the preview.
func (s *Surface) clearPreview(ctx context.Context, p *parcel) error {
	stream := &p.shown
	for len(stream.Refs) > 0 {
		if err := s.remove(ctx, p.Place.Channel, stream.Refs[0]); err != nil {
			return err
		}
		stream.Refs = stream.Refs[1:]
	}
	if stream.Opening {
		return &bot.Fault{Kind: bot.Paced, Wait: queue.SettleTime} // It may still appear.
	}
	return nil
}

// remove deletes a message, which may be an open stream, unless that cannot be done.
func (s *Surface) remove(ctx context.Context, channel, ts string) error {
	err := s.endStream(ctx, channel, ts)
	if err == nil {
		_, _, err = s.api.DeleteMessageContext(ctx, channel, ts)
	}
	if lasting(err) {
		return nil
	}
	return err
}
