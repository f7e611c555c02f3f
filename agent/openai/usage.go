package openai

import (
	"math/bits"
	"regexp"
	"slices"

	"chief/agent"
)

const bytesPerToken = 4

// texts returns the text of a request's messages.
func (r request) texts() (texts []string) {
	for _, message := range r.Messages {
		for _, part := range message.Content {
			texts = append(texts, part.Text)
		}
		for _, call := range message.ToolCalls {
			texts = append(texts, string(call.Function.Arguments))
		}
	}
	return texts
}

// spent estimates the usage of a reply that was begun and came without any, so that budgets and the cap still bind.
// Some servers report none, and the others only at the end, which a stream that is stopped or breaks off never reaches.
func (r *response) spent(sent request) agent.Usage {
	if r.usage.Total() > 0 || !r.begun {
		return r.usage
	}
	in, out := len(encode(sent.Tools)), r.content.content.Len()+r.thinking.Len()
	for _, text := range sent.texts() {
		in += len(text)
	}
	for _, piece := range slices.Concat(r.opaque["reasoning_content"], r.opaque["reasoning"]) {
		out += len(stringIn(piece))
	}
	for _, call := range r.calls {
		out += call.args.Len()
	}
	return agent.Usage{Input: in/bytesPerToken + 1, Output: out/bytesPerToken + 1}
}

// leastToken matches what no tokenizer joins to its neighbour: a word, a number, or marks before a space.
var leastToken = regexp.MustCompile(`[\pL\pM']+|\pN+|[^\s\pL\pM\pN]+\s`)

// readOnlyPartOf reports whether the server has cut a request to fit its context, as Ollama does without an error.
// Too low a count proves it, unless the server leaves out what it has cached. Hence only Ollama is suspected, and any
// server whose count is the size of a context. Tools are not counted, since some templates omit them after a result.
func (r *response) readOnlyPartOf(sent request) bool {
	read := r.usage.Input
	if read == 0 || r.fingerprint != "fp_ollama" && !isContextSize(read) {
		return false
	}
	least := 0
	for _, text := range sent.texts() {
		least += len(leastToken.FindAllStringIndex(text, -1))
	}
	return read+r.usage.Cached < least*9/10
}

// isContextSize reports whether a count is within a few tokens of a power of two from 2,048 up.
func isContextSize(tokens int) bool {
	const few = 8
	return tokens >= 2048-few && bits.Len(uint(tokens-few-1)) != bits.Len(uint(tokens+few))
}
