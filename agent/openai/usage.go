package openai

import (
	"math/bits"
	"regexp"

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

// estimate stands in for a server that reports no usage, so that budgets still bind.
func estimate(sent request, got agent.Message) agent.Usage {
	in, out := len(encode(sent.Tools)), 0
	for _, text := range sent.texts() {
		in += len(text)
	}
	for _, part := range got.Parts {
		out += len(part.Text) + len(readMemo(part.Signature).Tagged)
		if part.Call != nil {
			out += len(part.Call.Args)
		}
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
