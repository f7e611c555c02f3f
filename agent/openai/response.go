package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"chief/agent"
)

const (
	maxEventBytes  = 4 << 20
	maxStreamBytes = 64 << 20
	bytesPerToken  = 4
)

// response gathers the chunks of one stream.
type response struct {
	onText func(string)

	begun, refused  bool
	text, reasoning strings.Builder
	calls           []*partialCall
	usage           agent.Usage
	model, finish   string
}

type partialCall struct {
	index    int
	id, name string
	args     strings.Builder
}

// read consumes server-sent events, each of which is one line in this protocol.
func (r *response) read(body io.Reader, progress func()) error {
	lines := bufio.NewScanner(io.LimitReader(body, maxStreamBytes))
	lines.Buffer(nil, maxEventBytes)
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		data = bytes.TrimSpace(data)
		switch {
		case string(field) == "error":
			return parseRefusal(0, data)
		case string(field) != "data" || len(data) == 0:
			continue
		case string(data) == "[DONE]":
			return nil
		}
		progress()
		var next chunk
		if err := json.Unmarshal(data, &next); err != nil {
			return cmp.Or(lines.Err(), err)
		}
		if next.Error != nil {
			return parseRefusal(0, data)
		}
		r.add(next)
	}
	return lines.Err()
}

func (r *response) add(next chunk) {
	r.begun, r.model = true, cmp.Or(next.Model, r.model)
	if u := next.Usage; u != nil { // A running total, not an increment.
		r.usage = agent.Usage{Input: u.Prompt, Output: u.Completion, Cached: u.Details.Cached}
	}
	if len(next.Choices) == 0 {
		return
	}
	delta := next.Choices[0].Delta
	r.finish = cmp.Or(next.Choices[0].FinishReason, r.finish)
	r.refused = r.refused || delta.Refusal != ""
	r.reasoning.WriteString(delta.Reasoning)
	r.text.WriteString(delta.Content)
	if delta.Content != "" && r.onText != nil {
		r.onText(delta.Content)
	}
	for _, piece := range delta.ToolCalls {
		call := r.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.args.WriteString(piece.Function.Arguments)
	}
}

// callFor returns the call that a piece continues, or a new one.
func (r *response) callFor(piece toolCall) *partialCall {
	for _, call := range slices.Backward(r.calls) {
		if call.index == piece.Index {
			if call.continuedBy(piece) {
				return call
			}
			break
		}
	}
	r.calls = append(r.calls, &partialCall{index: piece.Index})
	return r.calls[len(r.calls)-1]
}

// continuedBy tells apart the calls of a server that gives them all the same index.
func (c *partialCall) continuedBy(piece toolCall) bool {
	switch {
	case piece.Function.Name == "" || c.name == "":
		return true
	case piece.ID != "" && c.id != "":
		return piece.ID == c.id
	}
	return piece.Function.Name == c.name && !json.Valid([]byte(c.args.String()))
}

// message returns what was gathered, and whether every call in it is whole.
func (r *response) message(asked string) (_ agent.Message, whole bool) {
	gathered := agent.Message{Role: agent.Assistant, Model: asked}
	if r.reasoning.Len() > 0 {
		gathered.Parts = append(gathered.Parts, agent.Part{Text: r.reasoning.String(), Thought: true})
	}
	if r.text.Len() > 0 {
		gathered.Parts = append(gathered.Parts, agent.Part{Text: r.text.String()})
	}
	whole = true
	for _, call := range r.calls {
		args := strings.TrimSpace(call.args.String())
		if args == "" || args == "null" {
			args = "{}"
		}
		whole = whole && call.name != "" && args[0] == '{' && json.Valid([]byte(args))
		gathered.Parts = append(gathered.Parts, agent.Part{Call: &agent.Call{ID: call.id, Name: call.name, Args: []byte(args)}})
	}
	return gathered, whole
}

// reply judges a stream that ended without an error.
func (r *response) reply(asked string, sent request) (agent.Reply, error) {
	gathered, whole := r.message(asked)
	reply := agent.Reply{Usage: r.usage, Model: cmp.Or(r.model, asked)}
	if reply.Usage.Total() == 0 {
		reply.Usage = estimate(sent, gathered)
	}
	var failure *agent.Error
	switch truncated := r.finish == "length"; {
	case r.refused, r.finish == "content_filter":
		failure = fail(agent.Blocked, "The model's content filters blocked the answer; try asking in other words.")
	case r.finish == "", r.finish == "error", r.finish == "abort":
		failure = fail(agent.Passing, "The model's answer was cut off; please try again in a moment.")
	// Text that stops short is still worth reading; half of a step's calls is not worth running.
	case !whole, gathered.Blank(), truncated && len(r.calls) > 0:
		failure = fail(agent.Garbled, "The model gave no usable answer; please ask again, perhaps in other words.")
	default:
		reply.Message, reply.Truncated = gathered, truncated
		return reply, nil
	}
	failure.Detail = fmt.Sprintf("finish reason %.40q", r.finish)
	return reply, failure
}

// estimate stands in for a server that reports no usage, so that budgets still bind.
func estimate(sent request, got agent.Message) agent.Usage {
	tools, _ := json.Marshal(sent.Tools) // They have been encoded once already.
	in, out := len(tools), 0
	for _, message := range sent.Messages {
		for _, part := range message.Content {
			in += len(part.Text)
		}
		for _, call := range message.ToolCalls {
			in += len(call.Function.Arguments)
		}
	}
	for _, part := range got.Parts {
		out += len(part.Text)
		if part.Call != nil {
			out += len(part.Call.Args)
		}
	}
	return agent.Usage{Input: in/bytesPerToken + 1, Output: out/bytesPerToken + 1}
}
