package slack

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/bot/slack/markdown"
	"chief/core"
	"chief/words"
)

// The statuses of a task card.
const (
	inProgress = "in_progress"
	complete   = "complete"
	failed     = "error"
)

// cardOverhead is what a task card is taken to cost beyond its words.
const cardOverhead = 100

// draft is what a run has had to show so far, and how much of it Slack has.
type draft struct {
	// since is when it first had something to show.
	since time.Time
	// unsent is text that Slack does not have yet. Once frozen, no more is added.
	unsent string
	frozen bool
	cards  []taskCard
}

func (d *draft) add(signal bot.Signal, now time.Time) {
	switch signal.Kind {
	case bot.Wrote:
		if !d.frozen {
			d.unsent += signal.Text
		}
	case bot.Withdrew:
		d.unsent, d.frozen = "", true // What Slack has cannot be taken back before the end.
	case bot.Called:
		d.setCard(taskCard{ID: signal.Call, Title: signal.Text, Status: inProgress})
		if d.unsent != "" && !strings.HasSuffix(d.unsent, "\n\n") {
			d.unsent += "\n\n"
		}
	case bot.Returned:
		d.setCard(taskCard{ID: signal.Call, Title: signal.Text, Status: map[bool]string{false: complete, true: failed}[signal.Failed]})
	case bot.Planned:
		d.addPlan(*signal.Plan)
	case bot.Spent:
	}
	if d.since.IsZero() && (d.unsent != "" || len(d.cards) > 0) {
		d.since = now
	}
}

var stepStatus = map[core.Status]string{core.InProgress: inProgress, core.Complete: complete, core.Failed: failed}

// addPlan shows one card that lists the steps, and one for each step that has begun. Slack has no dependable status for a step that has not.
func (d *draft) addPlan(plan core.Plan) {
	var titles []string
	for _, step := range plan.Steps {
		titles = append(titles, step.Title)
	}
	outline := words.Cut(words.Bullets(titles...), 250)
	d.setCard(taskCard{ID: cardID("plan", outline), Title: "Plan: " + plan.Goal, Status: complete, Details: outline})
	for i, step := range plan.Steps {
		if status, begun := stepStatus[step.Status]; begun {
			d.setCard(taskCard{ID: cardID("step", strconv.Itoa(i)+step.Title), Title: step.Title, Status: status})
		}
	}
}

func cardID(kind, content string) string {
	return fmt.Sprintf("%s-%x", kind, crc32.ChecksumIEEE([]byte(content)))
}

func (d *draft) setCard(card taskCard) {
	card.Title, card.Details = markdown.Defuse(words.Cut(card.Title, 200)), markdown.Defuse(card.Details)
	i := slices.IndexFunc(d.cards, func(c taskCard) bool { return c.ID == card.ID })
	if i < 0 {
		card.changed = true
		d.cards = append(d.cards, card)
	} else if d.cards[i].Status != card.Status {
		d.cards[i].Status, d.cards[i].changed = card.Status, true
	}
}

// update is what one call adds to a stream.
type update struct {
	text  string
	cards []taskCard
}

func (u update) empty() bool { return u.text == "" && len(u.cards) == 0 }

func (u update) size() int {
	size := len(u.text)
	for _, card := range u.cards {
		size += len(card.Title) + len(card.Details) + cardOverhead
	}
	return size
}

func (u update) chunks() slack.MsgOption {
	var chunks []slack.StreamChunk
	for _, card := range u.cards {
		chunk := slack.NewTaskUpdateChunk(card.ID, card.Title)
		chunk.Status, chunk.Details = slack.TaskCardStatus(card.Status), card.Details
		chunks = append(chunks, chunk)
	}
	if u.text != "" {
		chunks = append(chunks, slack.NewMarkdownTextChunk(u.text))
	}
	if len(chunks) == 0 {
		return slack.MsgOptionCompose()
	}
	return slack.MsgOptionChunks(chunks...)
}

// ready reports whether take would return anything.
func (d *draft) ready() bool {
	return sendable(d.unsent, maxUpdateBytes) > 0 || slices.ContainsFunc(d.cards, func(c taskCard) bool { return c.changed })
}

// take returns what can be sent now, up to about limit bytes, and counts it as sent.
func (d *draft) take(limit int) update {
	var u update
	for i := range d.cards {
		if card := &d.cards[i]; card.changed && u.size() < limit {
			u.cards = append(u.cards, *card)
			card.changed, card.Details = false, "" // Slack would append them again.
		}
	}
	n := sendable(d.unsent, limit-u.size())
	u.text, d.unsent = markdown.Defuse(d.unsent[:n]), d.unsent[n:]
	return u
}

// sendable returns how much of a text, up to limit, is safe to send before the rest is known.
// A last word with < or @ in it is held back: its end could make it a mention.
func sendable(text string, limit int) int {
	n := max(0, min(len(text), limit))
	for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
		n--
	}
	if word := strings.LastIndexAny(text[:n], " \n") + 1; strings.ContainsAny(text[word:n], "<@") {
		n = word
	}
	if strings.TrimSpace(text[:n]) == "" {
		return 0
	}
	return n
}

// carryOver returns the updates that close the unfinished cards of a message that is full, and has them sent again in the next.
func (d *draft) carryOver() update {
	var u update
	for i := range d.cards {
		if card := &d.cards[i]; card.Status == inProgress {
			u.cards = append(u.cards, taskCard{ID: card.ID, Title: card.Title + " (continued below)", Status: complete})
			card.changed = true
		}
	}
	return u
}
