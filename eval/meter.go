package eval

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/agent"
)

// A busy provider gets this many attempts at a step, with waits that double from a second.
const maxAttempts = 4

// Cost is what the model spent on a request, its sub-agents included.
type Cost struct {
	Steps int
	Usage agent.Usage
	// Models are those that answered. A fallback makes them two.
	Models []string
}

// meter counts a model's calls, and notes when the provider, not the model, failed.
// It also does the waiting for a busy provider, which the bot cannot do on a clock that stands still.
type meter struct {
	model agent.Model

	mu     sync.Mutex
	cost   Cost
	outage error
	// cued are the lines that are given in place of the model's next replies.
	cued []string
}

func (m *meter) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	if line, given := m.next(); given {
		return recite(line), nil
	}
	for attempt := 1; ; attempt++ {
		reply, err := m.model.Generate(ctx, req, onText)
		m.count(reply, err == nil)
		failure, ok := errors.AsType[*agent.Error](err)
		if !ok || failure.Kind == agent.Garbled || failure.Kind == agent.Blocked {
			return reply, err
		}
		if failure.Kind == agent.TooLong { // The bot shortens the request, as it would at work. It is an outage only if that does not help.
			m.note(failure)
			return reply, err
		} else if failure.Kind != agent.Passing || attempt == maxAttempts {
			m.note(failure)
			return reply, &agent.Error{Kind: agent.Lasting, Message: failure.Message}
		}
		select {
		case <-time.After(max(failure.RetryAfter, time.Second<<(attempt-1))):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

// cue has a script stand in for the model. It has a line for each reply: a tool's name and its arguments, or words.
func (m *meter) cue(script string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cued = slices.Collect(strings.Lines(script))
}

func (m *meter) next() (line string, given bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if given = len(m.cued) > 0; given {
		line, m.cued = m.cued[0], m.cued[1:]
	}
	return line, given
}

var callLine = regexp.MustCompile(`^(\w+) (\{.*\})$`)

func recite(line string) agent.Reply {
	line = strings.TrimSpace(line)
	reply := agent.Reply{Message: agent.Text(agent.Assistant, line)}
	if call := callLine.FindStringSubmatch(line); call != nil {
		reply.Message.Parts = []agent.Part{{Call: &agent.Call{ID: "call", Name: call[1], Args: json.RawMessage(call[2])}}}
	}
	return reply
}

func (m *meter) count(reply agent.Reply, answered bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cost.Usage = m.cost.Usage.Add(reply.Usage)
	if answered {
		m.cost.Steps++
		if failure, ok := errors.AsType[*agent.Error](m.outage); ok && failure.Kind == agent.TooLong {
			m.outage = nil
		}
	}
	if reply.Model != "" && !slices.Contains(m.cost.Models, reply.Model) {
		m.cost.Models = append(m.cost.Models, reply.Model)
	}
}

func (m *meter) note(failure *agent.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outage = failure
}

func (m *meter) read() (Cost, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cost, m.outage
}
