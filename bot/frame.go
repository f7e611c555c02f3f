package bot

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// earlierTurns returns the turns that a run's message follows on from: the same ones at every attempt.
func earlierTurns(r storage.Reader, run *ledger.Run) ([]ledger.Turn, error) {
	if run.Frame.State == "" {
		return ledger.Turns(r, run.Place, historyTurns)
	}
	return ledger.TurnsUpTo(r, run.Place, run.Frame.LastTurn, historyTurns)
}

// framing is a journal that also stores the run's frame.
type framing struct {
	agent.Journal[*storage.Tx]
	session *tools.Session
	frame   *ledger.Frame
}

func (j framing) SaveStep(ctx context.Context, n int, step agent.Step) error {
	// A plain answer needs no frame, and is spared the commit.
	if step.Objection != "" || len(step.Reply.Message.Calls()) > 0 || j.frame.PartLength > 0 {
		if err := j.saveFrame(ctx); err != nil {
			return err
		}
	}
	return j.Journal.SaveStep(ctx, n, step)
}

func (j framing) saveFrame(ctx context.Context) error {
	run := j.session.Run
	if reflect.DeepEqual(*j.frame, run.Frame) {
		return nil
	}
	err := j.session.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error { return ledger.SaveFrame(tx, run, *j.frame, j.session.Exposed()) })
	if err == nil {
		run.Frame = *j.frame
	}
	return err
}

// Less than these is not worth sending.
const (
	minHistoryBytes = 500
	minPartLength   = 1000
)

// fitted is a model whose requests get their history, and are cut to what it has proved able to read.
type fitted struct {
	agent.Model
	bot     *Bot
	frame   *ledger.Frame
	history []exchange
	// place is where that history is from.
	place core.Place
}

func (m fitted) Generate(ctx context.Context, req agent.Request, onText func(string)) (_ agent.Reply, err error) {
	if m.history, err = m.historyLeft(m.bot.Store.Read(ctx)); err != nil {
		return agent.Reply{}, err
	}
	history, err := m.shownHistory()
	if err != nil {
		return agent.Reply{}, err
	}
	if req.Messages = slices.Clone(req.Messages); m.frame.PartLength > 0 {
		material(req.Messages, func(text string) string { return elide(text, m.frame.PartLength, m.bot.cutToFit) })
	}
	req.Messages = append(history, req.Messages...)
	return m.Model.Generate(ctx, req, onText)
}

// historyLeft leaves out the exchanges that a deletion has taken since the run began.
func (m fitted) historyLeft(r storage.Reader) ([]exchange, error) {
	if len(m.history) == 0 {
		return nil, nil
	}
	left, err := ledger.TurnsLeft(r, m.place, m.history[0].id, m.history[len(m.history)-1].id)
	return slices.DeleteFunc(slices.Clone(m.history), func(e exchange) bool { return !slices.Contains(left, e.id) }), err
}

func (m fitted) shownHistory() ([]agent.Message, error) {
	if m.frame.HistoryBytes == 0 {
		return flatten(m.history), nil
	}
	history, err := m.bot.thin(m.history, m.frame.HistoryBytes)
	return flatten(history), err
}

// shorten is for agent.Agent. First the history gives way, and only then are the run's own files and results cut.
func (m fitted) shorten(req agent.Request) bool {
	if history, _ := m.shownHistory(); len(history) > 0 { // Generate has reported any error.
		if m.frame.HistoryBytes = sizeOf(history) / 2; m.frame.HistoryBytes < minHistoryBytes {
			m.frame.HistoryBytes = 1
		}
		return true
	}
	longest := 0
	material(slices.Clone(req.Messages), func(text string) string {
		longest = max(longest, utf8.RuneCountInString(text))
		return text
	})
	length := min(longest, cmp.Or(m.frame.PartLength, math.MaxInt)) / 2
	if length >= minPartLength {
		m.frame.PartLength = length
	}
	return length >= minPartLength
}

// material puts copies in place of the messages, with each result and all that leads up to a person's own words edited.
func material(messages []agent.Message, edit func(string) string) {
	for i, message := range messages {
		parts := slices.Clone(message.Parts)
		for j, part := range parts {
			if part.Result != nil {
				if result, edited := *part.Result, edit(string(part.Result.Output)); edited != string(result.Output) {
					result.Output, parts[j].Result = jsonText(edited), &result
				}
			} else if message.Role == agent.User && j < len(parts)-1 {
				parts[j].Text = edit(part.Text)
			}
		}
		messages[i].Parts = parts
	}
}
