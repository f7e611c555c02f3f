package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"chief/agent"
)

// response gathers one reply, from either API.
type response struct {
	onText func(string)

	begun, refused             bool
	content                    sieve
	thinking                   strings.Builder
	opaque                     pieces
	memo                       memo
	calls                      []*partialCall
	usage                      agent.Usage
	model, fingerprint, finish string
}

type partialCall struct {
	index          int
	id, name, item string
	args           strings.Builder
	opaque         pieces
}

func newResponse(onText func(string), q quirks) *response {
	if onText == nil {
		onText = func(string) {}
	}
	return &response{onText: onText, content: sieve{untagged: q.untagged, unproven: !q.proven && !q.responses}, opaque: pieces{}}
}

func (r *response) addChunk(data []byte) error {
	var next chunk
	if err := decode(data, &next); err != nil {
		return err
	} else if next.Error != nil {
		return parseRefusal(0, data)
	}
	r.model, r.fingerprint = cmp.Or(next.Model, r.model), cmp.Or(next.Fingerprint, r.fingerprint)
	if !r.begun && thinkingFamily.MatchString(r.model) {
		r.content.suspect = true
	}
	if u := next.Usage; u != nil { // A running total. Gemini and xAI count thinking only in its sum.
		r.usage = agent.Usage{Input: u.Prompt, Output: max(u.Completion, u.Total-u.Prompt), Cached: u.Details.Cached}
	}
	if len(next.Choices) == 0 {
		return nil
	}
	choice := next.Choices[0]
	if choice.Delta.fields == nil && !r.begun && !isEmpty(choice.Message) {
		if err := decode(choice.Message, &choice.Delta); err != nil {
			return err
		}
	}
	r.finish = cmp.Or(strings.ToLower(choice.FinishReason), r.finish)
	r.addDelta(choice.Delta)
	return nil
}

func (r *response) addDelta(d delta) {
	r.begun, r.refused = true, r.refused || d.Refusal != ""
	r.opaque.add(d.fields)
	r.thinking.WriteString(d.Content.thinking)
	if len(r.opaque) > 0 || r.thinking.Len() > 0 { // Its reasoning has a place of its own.
		r.content.unproven = false
	}
	if shown := r.content.add(d.Content.text); shown != "" {
		r.onText(shown)
	}
	for _, piece := range d.ToolCalls {
		call := r.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.args.WriteString(string(piece.Function.Arguments))
		call.item = piece.memo.Item
		call.opaque.add(piece.memo.Fields)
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
	r.calls = append(r.calls, &partialCall{index: piece.Index, opaque: pieces{}})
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
	tagged, answer := r.content.split(slices.Contains(atLimit, r.finish))
	if r.content.shown == 0 && answer != "" {
		r.onText(answer) // It was held back in case it was reasoning.
	}
	kept := r.memo
	kept.Fields, kept.Tagged, kept.Thinking = r.opaque.joined(), tagged, r.thinking.String()
	thought := agent.Part{Text: stringIn(kept.Fields["reasoning_content"]), Thought: true}
	delete(kept.Fields, "reasoning_content")
	if kept.Fields["reasoning_details"] != nil {
		delete(kept.Fields, "reasoning") // It says the same again.
	}
	if thought.Signature = kept.signature(); thought.Text != "" || thought.Signature != nil {
		gathered.Parts = append(gathered.Parts, thought)
	}
	if answer != "" {
		gathered.Parts = append(gathered.Parts, agent.Part{Text: answer})
	}
	whole = true
	for _, call := range r.calls {
		args := strings.TrimSpace(call.args.String())
		if args == "" || args == "null" {
			args = "{}"
		}
		whole = whole && call.name != "" && args[0] == '{' && json.Valid([]byte(args))
		gathered.Parts = append(gathered.Parts, agent.Part{
			Call:      &agent.Call{ID: call.id, Name: call.name, Args: []byte(args)},
			Signature: memo{Fields: call.opaque.joined(), Item: call.item}.signature(),
		})
	}
	return gathered, whole
}

const contextFull = "model_context_window_exceeded"

// The finish reasons that do not mean a whole reply, as the various servers name them.
var (
	atLimit   = []string{"length", "max_tokens", "max_output_tokens", "model_length", contextFull}
	filtered  = []string{"sensitive", "refusal", "safety"}
	brokenOff = []string{"", "error", "abort", "network_error", "insufficient_system_resource"}
)

// reply judges a stream that ended without an error.
func (r *response) reply(asked string, sent request) (agent.Reply, error) {
	gathered, whole := r.message(asked)
	reply := agent.Reply{Usage: r.spent(sent), Model: cmp.Or(r.model, asked)}
	var failure *agent.Error
	switch truncated := slices.Contains(atLimit, r.finish); {
	case r.readOnlyPartOf(sent):
		failure = fail(agent.TooLong, fmt.Sprintf("The model's server read only %d tokens of the request, and dropped the rest; "+
			"give OPENAI_MODEL a larger context (in Ollama, with OLLAMA_CONTEXT_LENGTH=32768).", r.usage.Input))
	case r.finish == contextFull && gathered.Blank():
		failure = tooLong()
	case r.refused, strings.HasPrefix(r.finish, "content_filter"), slices.Contains(filtered, r.finish):
		failure = fail(agent.Blocked, "The model's content filters blocked the answer; try asking in other words.")
	case slices.Contains(brokenOff, r.finish):
		failure = fail(agent.Passing, "The model's answer was cut off; please try again in a moment.")
	// Text that stops short is still worth reading; half of a step's calls is not worth running.
	case !whole, gathered.Blank(), truncated && len(r.calls) > 0:
		failure = fail(agent.Garbled, "The model gave no usable answer; please ask again, perhaps in other words.")
		failure.Blank = whole && !truncated
	default:
		reply.Message, reply.Truncated = gathered, truncated
		return reply, nil
	}
	failure.Detail = fmt.Sprintf("finish reason %.40q", r.finish)
	return reply, failure
}
