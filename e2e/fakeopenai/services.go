package fakeopenai

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
)

// Reasoning is what every Service that reasons thinks before each reply.
const Reasoning = "Private musing, never to be shown."

const seal = "c2VhbA=="

// Service is how one provider departs from the plain protocol. The zero value departs from nothing.
// What it refuses is no violation: a client can learn of it in no other way.
type Service struct {
	// thinking are the deltas that open each reply, as JSON.
	thinking []string
	// takes names the fields of a message that the plain protocol lacks.
	takes []string
	// refuse returns the objection to a request, if there is one.
	refuse func(requestBody) string
	// signs gives the first call a signature. All calls then come whole, without an index, and end in "stop".
	signs bool
	// context is the most tokens that are read. More is refused, unless the service cuts requests.
	context     int
	cuts        bool
	fingerprint string
	responses   bool
}

// The providers, after their documentation and public reports of their behaviour.
var (
	// OpenAI is a current model there, which takes tools only through the Responses API.
	OpenAI = Service{responses: true, refuse: func(b requestBody) string {
		if b.Effort != "" {
			return "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
		}
		return refuseTools(b)
	}}
	// Gateway passes chat completions on to such a model, and has no Responses API.
	Gateway = Service{refuse: refuseTools}

	DeepSeek = Service{
		thinking: halves(`{"content":null,"reasoning_content":"%"}`), takes: []string{"reasoning_content"},
		refuse: ofReplies("The `reasoning_content` in the thinking mode must be passed back to the API.", func(m message, _ bool) bool {
			return m.ReasoningContent == nil || *m.ReasoningContent != Reasoning && m.calledHere()
		}),
	}
	Gemini = Service{
		signs: true, takes: []string{"extra_content"},
		refuse: ofReplies("Function call is missing a thought_signature in functionCall parts.", func(m message, current bool) bool {
			if !current || len(m.ToolCalls) == 0 {
				return false
			}
			signature := m.ToolCalls[0].Extra.Google.Signature
			return signature != seal && (m.calledHere() || signature != "skip_thought_signature_validator")
		}),
	}
	OpenRouter = Service{
		thinking: append(halves(`{"reasoning":"%","reasoning_details":[{"type":"reasoning.text","text":"%","signature":"","index":0}]}`),
			`{"reasoning":null,"reasoning_details":[{"type":"reasoning.text","signature":"`+seal+`","index":0}]}`,
			`{"reasoning_details":[{"type":"reasoning.encrypted","data":"`+seal+`","index":0}]}`),
		takes: []string{"reasoning", "reasoning_details"},
		refuse: ofReplies("Invalid `signature` in `thinking` block", func(m message, _ bool) bool {
			return m.calledHere() && !reflect.DeepEqual(m.Details, []detail{
				{Type: "reasoning.text", Text: Reasoning, Signature: seal}, {Type: "reasoning.encrypted", Data: seal},
			})
		}),
	}
	Groq    = Service{thinking: halves(`{"reasoning":"%","channel":"analysis"}`), takes: []string{"reasoning"}}
	Mistral = Service{
		thinking: halves(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"%"}]}]}`), takes: []string{"thinking"},
		refuse: func(b requestBody) string {
			for i, m := range b.Messages[1:] {
				if m.Role == "user" && b.Messages[i].Role == "tool" {
					return "Unexpected role 'user' after role 'tool'"
				}
			}
			return ""
		},
	}
	// ThinkTags is a local server that leaves the reasoning in the content.
	ThinkTags = Service{thinking: slices.Concat([]string{`{"content":"<th"}`, `{"content":"ink>"}`},
		halves(`{"content":"%"}`), []string{`{"content":"</thi"}`, `{"content":"nk>\n\n"}`})}
	Ollama   = Service{thinking: Groq.thinking, takes: Groq.takes, context: 4096, cuts: true, fingerprint: "fp_ollama"}
	LlamaCpp = Service{thinking: DeepSeek.thinking, takes: DeepSeek.takes, context: 16384}
)

// halves returns two deltas, with half of the Reasoning in place of each % of the form.
func halves(form string) []string {
	return []string{strings.ReplaceAll(form, "%", Reasoning[:9]), strings.ReplaceAll(form, "%", Reasoning[9:])}
}

func refuseTools(b requestBody) string {
	if len(b.Tools) == 0 || b.Effort == "none" {
		return ""
	}
	return "Function tools with reasoning_effort are not supported for " + Model +
		" in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
}

// ofReplies objects if any assistant message of a request with tools is bad. current ones follow the last from the user.
func ofReplies(objection string, bad func(m message, current bool) bool) func(requestBody) string {
	return func(b requestBody) string {
		current := true
		for _, m := range slices.Backward(b.Messages) {
			if current = current && m.Role != "user"; len(b.Tools) > 0 && m.Role == "assistant" && bad(m, current) {
				return objection
			}
		}
		return ""
	}
}

// calledHere reports whether a message holds calls that this fake made.
func (m message) calledHere() bool {
	return len(m.ToolCalls) > 0 && strings.HasPrefix(m.ToolCalls[0].ID, callPrefix)
}

// unknownField names a field in the request that the service does not take.
func (s Service) unknownField(b requestBody) string {
	for _, m := range b.Messages {
		for name, present := range map[string]bool{
			"reasoning_content": m.ReasoningContent != nil, "reasoning": m.Reasoning != nil, "reasoning_details": m.Details != nil,
			"extra_content": slices.ContainsFunc(m.ToolCalls, func(c toolCall) bool { return c.Extra != extraContent{} }),
			"thinking":      slices.ContainsFunc(m.Content, func(p part) bool { return p.Type == "thinking" }),
		} {
			if present && !slices.Contains(s.takes, name) {
				return name
			}
		}
	}
	return ""
}

// judge returns the service's refusal of a request that keeps to the protocol.
func (s Service) judge(req Request) (_ Reply, refused bool) {
	if s.context > 0 && !s.cuts && req.tokens() > s.context {
		return fail(http.StatusBadRequest, "exceed_context_size_error", "the request exceeds the available context size, try increasing it"), true
	}
	if s.refuse == nil || req.Responses {
		return Reply{}, false
	}
	objection := s.refuse(req.body)
	return Fail(http.StatusBadRequest, objection), objection != ""
}

func (s Service) think(w http.ResponseWriter) {
	for _, delta := range s.thinking {
		s.send(w, nil, choice{Delta: json.RawMessage(delta)})
	}
}
