package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/agent"
)

var notInNames = regexp.MustCompile(`[^\w-]`)

// dummySignature is Google's documented stand-in for a signature that is not at hand.
var dummySignature = fields{"extra_content": json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)}

func (m *Model) toRequest(req agent.Request, q quirks) request {
	body := request{Model: m.name, Messages: m.toMessages(req, q), Stream: true}
	if !q.noStore {
		body.Store = new(false) // Otherwise the provider may keep the conversation.
	}
	if !q.noStreamOptions {
		body.StreamOptions = &streamOptions{IncludeUsage: true}
	}
	if q.noThinking {
		body.Effort = "none"
	}
	for _, definition := range req.Tools {
		body.Tools = append(body.Tools, toTool(definition))
	}
	if req.NoCalls && len(req.Tools) > 0 && !q.noToolChoice {
		body.ToolChoice = "none"
	}
	return body
}

func toTool(definition agent.Definition) tool {
	schema := *cmp.Or(definition.Schema, &jsonschema.Schema{Type: "object"})
	if schema.Properties == nil { // OpenAI refuses an object without them.
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return tool{Type: "function", Function: declaration{definition.Name, definition.Description, &schema}}
}

// transcript is a conversation being converted for one model.
type transcript struct {
	quirks
	model    string
	messages []message
	ids      map[string]bool
	// unanswered holds the latest calls that have no result yet. Results come in call order.
	unanswered []toolCall
}

func (m *Model) toMessages(req agent.Request, q quirks) []message {
	t := transcript{quirks: q, model: m.name, ids: map[string]bool{}}
	t.add(message{Role: "system", Content: text(req.System)})
	start := turnStart(req.Messages)
	for i, stored := range req.Messages {
		if stored.Role == agent.Assistant {
			t.addAssistant(stored)
			continue
		}
		t.addUser(stored, func(file agent.File) bool { return (i >= start || !q.noEarlierFiles) && m.reads(file, q) })
	}
	return t.messages
}

// add drops an empty message and joins neighbours of one role, which many chat templates refuse.
func (t *transcript) add(next message) {
	if len(next.Content) == 0 && len(next.ToolCalls) == 0 {
		return
	}
	switch last := len(t.messages) - 1; {
	case last < 0 || next.Role == "tool":
	case t.messages[last].Role == next.Role:
		next.Content = slices.Concat(t.messages[last].Content, next.Content)
		t.messages = t.messages[:last]
	case t.messages[last].Role == "tool" && next.Role == "user" && t.noUserAfterTool:
		t.messages = append(t.messages, message{Role: "assistant", Content: text("…")})
	}
	t.messages = append(t.messages, next)
}

func (t *transcript) addAssistant(stored agent.Message) {
	own := stored.Model == t.model
	next, reasoning := message{Role: "assistant", Content: text(stored.Text())}, ""
	for _, part := range stored.Parts {
		var kept memo
		if own && !t.noMemos {
			kept = readMemo(part.Signature)
		}
		if part.Call != nil {
			next.ToolCalls = append(next.ToolCalls, t.toCall(*part.Call, own, kept))
		} else if part.Thought && own {
			next.memo, reasoning = kept, reasoning+part.Text
		}
	}
	// A server that sends its reasoning wants it back with the calls that it led to.
	calls := len(next.ToolCalls) > 0
	if !t.noMemos && (t.allReasoning || calls && reasoning != "") {
		next.Reasoning = &reasoning
	}
	if calls {
		next.Content = slices.Concat(next.memo.inContent(), next.Content)
	}
	if calls && t.dummySignature && next.ToolCalls[0].memo.Fields == nil {
		next.ToolCalls[0].memo.Fields = dummySignature
	}
	t.unanswered = next.ToolCalls
	t.add(next)
}

// inContent returns the reasoning that came within the content, in the form in which it came.
func (m memo) inContent() content {
	if m.Thinking != "" {
		return content{{Type: "thinking", Thinking: text(m.Thinking)}}
	}
	return text(strings.TrimSpace(m.Tagged))
}

func (t *transcript) toCall(call agent.Call, own bool, kept memo) toolCall {
	return toolCall{ID: t.callID(call.ID, own), Type: "function", memo: kept, Function: function{
		// A model may have made the name up, and the server checks those in the history too.
		Name:      fmt.Sprintf("%.64s", notInNames.ReplaceAllString(call.Name, "_")),
		Arguments: arguments(cmp.Or(string(call.Args), "{}")),
	}}
}

// callID keeps the model's own id. One that is foreign, missing or taken becomes nine letters
// and digits, the only form that the strictest servers accept.
func (t *transcript) callID(id string, own bool) string {
	if !own {
		id = ""
	}
	for n := len(t.ids); id == "" || t.ids[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	t.ids[id] = true
	return id
}

func (t *transcript) addUser(stored agent.Message, readable func(agent.File) bool) {
	for _, part := range stored.Parts {
		switch {
		case part.Result != nil && len(t.unanswered) > 0:
			t.add(message{Role: "tool", ToolCallID: t.unanswered[0].ID, Content: text(resultText(*part.Result))})
			t.unanswered = t.unanswered[1:]
		case holdsFile(part) && readable(*part.File):
			t.add(message{Role: "user", Content: toFile(*part.File)})
		case holdsFile(part):
			t.add(message{Role: "user", Content: text("[" + part.File.MIME + " attachment omitted]")})
		default:
			t.add(message{Role: "user", Content: text(part.Text)})
		}
	}
}

func resultText(result agent.Result) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// The model reads this text as it is, so it must not find \u0026 in an address.
	decoder := json.NewDecoder(strings.NewReader(string(result.Output)))
	decoder.UseNumber()
	var output any
	_ = decoder.Decode(&output) // A failed call has none.
	_ = encoder.Encode(struct { // What was decoded can be encoded.
		Output any    `json:"output,omitempty"`
		Error  string `json:"error,omitempty"`
		Note   string `json:"note,omitempty"`
	}{output, result.Error, result.Note})
	return strings.TrimSpace(out.String())
}

// content is sent as one string unless it holds a file, since not every server reads lists.
type content []contentPart

func text(s string) content {
	if s == "" {
		return nil
	}
	return content{{Type: "text", Text: s}}
}

func (c content) MarshalJSON() ([]byte, error) {
	texts := make([]string, len(c))
	for i, part := range c {
		if part.Type != "text" {
			return json.Marshal([]contentPart(c))
		}
		texts[i] = part.Text
	}
	return json.Marshal(strings.Join(texts, "\n\n"))
}
