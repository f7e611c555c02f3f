package eval

import (
	"context"
	"errors"
	"slices"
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
}

func (m *meter) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := m.model.Generate(ctx, req, onText)
		m.count(reply, err == nil)
		failure, ok := errors.AsType[*agent.Error](err)
		if !ok || failure.Kind == agent.Garbled || failure.Kind == agent.Blocked {
			return reply, err
		}
		if failure.Kind != agent.Passing || attempt == maxAttempts {
			return reply, m.giveUp(failure)
		}
		select {
		case <-time.After(max(failure.RetryAfter, time.Second<<(attempt-1))):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

func (m *meter) count(reply agent.Reply, answered bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cost.Usage = m.cost.Usage.Add(reply.Usage)
	if answered {
		m.cost.Steps++
	}
	if reply.Model != "" && !slices.Contains(m.cost.Models, reply.Model) {
		m.cost.Models = append(m.cost.Models, reply.Model)
	}
}

func (m *meter) giveUp(failure *agent.Error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outage = failure
	return &agent.Error{Kind: agent.Lasting, Message: failure.Message}
}

func (m *meter) read() (Cost, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cost, m.outage
}
