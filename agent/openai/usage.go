package openai

import (
	"math/bits"
	"strings"
	"unicode"

	"chief/agent"
)

const bytesPerToken = 4

// texts returns what the model reads of a request, bar its files and schemas.
func (r request) texts() (texts []string) {
	for _, tool := range r.Tools {
		texts = append(texts, tool.Function.Description)
	}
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
	in, out := 0, 0
	for _, tool := range sent.Tools {
		in += len(encode(tool.Function.Parameters))
	}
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

// readOnlyPartOf reports whether the server has cut a request to fit its context, as Ollama does without an error.
// A word is at least one token, so a count below the words proves it, unless the server leaves out what it has cached.
// Hence only Ollama is suspected, and any server whose count is the size of a context.
func (r *response) readOnlyPartOf(sent request) bool {
	read := r.usage.Input
	if read == 0 || r.fingerprint != "fp_ollama" && !isContextSize(read) {
		return false
	}
	words := 0
	for _, text := range sent.texts() {
		for range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsMark(c) && !unicode.IsDigit(c) }) {
			words++
		}
	}
	return read+r.usage.Cached < words*9/10
}

// isContextSize reports whether a count is within a few tokens of a power of two from 2,048 up.
func isContextSize(tokens int) bool {
	const few = 8
	return tokens >= 2048-few && bits.Len(uint(tokens-few-1)) != bits.Len(uint(tokens+few))
}
