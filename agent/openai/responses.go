package openai

import (
	"cmp"
	"encoding/json"

	"chief/agent"
)

// The Responses API says the same things as chat completions in other shapes,
// so a request is translated on its way out, and the events on their way in.

type responsesRequest struct {
	Model      string            `json:"model"`
	Input      []json.RawMessage `json:"input"`
	Tools      []responsesTool   `json:"tools,omitempty"`
	ToolChoice string            `json:"tool_choice,omitempty"`
	Include    []string          `json:"include,omitempty"`
	Stream     bool              `json:"stream"`
	Store      *bool             `json:"store,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	declaration
	// Strict is on unless it is sent, and then makes the model fill every optional argument.
	Strict bool `json:"strict"`
}

// item is a message, a call, a call's output, or reasoning.
type item struct {
	Type      string     `json:"type"`
	ID        string     `json:"id,omitempty"`
	Role      string     `json:"role,omitempty"`
	Phase     string     `json:"phase,omitempty"`
	Content   []itemPart `json:"content,omitempty"`
	CallID    string     `json:"call_id,omitempty"`
	Name      string     `json:"name,omitempty"`
	Arguments arguments  `json:"arguments,omitempty"`
	Output    string     `json:"output,omitempty"`
	Encrypted string     `json:"encrypted_content,omitempty"`
}

type itemPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Image    string `json:"image_url,omitempty"`
	FileName string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

func toResponses(chat request, q quirks) responsesRequest {
	body := responsesRequest{Model: chat.Model, ToolChoice: chat.ToolChoice, Stream: true, Store: chat.Store}
	if !q.noMemos {
		body.Include = []string{"reasoning.encrypted_content"} // Nothing is stored, so this is how reasoning outlasts a step.
	}
	for _, tool := range chat.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: tool.Type, declaration: tool.Function})
	}
	for _, m := range chat.Messages {
		body.Input = append(body.Input, m.memo.Reasoning...)
		for _, next := range toItems(m) {
			body.Input = append(body.Input, encode(next))
		}
	}
	return body
}

func toItems(m message) (items []item) {
	if m.Role == "tool" {
		return []item{{Type: "function_call_output", CallID: m.ToolCallID, Output: m.Content[0].Text}}
	}
	types := map[string]string{"text": "input_text", imagePart: "input_image", filePart: "input_file"}
	if m.Role == "assistant" {
		types["text"] = "output_text"
	}
	said := item{Type: "message", ID: m.memo.Item, Role: m.Role, Phase: m.memo.Phase}
	for _, part := range m.Content {
		said.Content = append(said.Content, itemPart{types[part.Type], part.Text, part.Image.URL, part.File.Name, part.File.Data})
	}
	if said.Content != nil {
		items = append(items, said)
	}
	for _, call := range m.ToolCalls {
		items = append(items, item{Type: "function_call", ID: call.memo.Item, CallID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return items
}

type event struct {
	Type     string          `json:"type"`
	Delta    json.RawMessage `json:"delta"`
	Item     json.RawMessage `json:"item"`
	Error    any             `json:"error"`
	Response struct {
		Model      string          `json:"model"`
		Error      json.RawMessage `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input   int      `json:"input_tokens"`
			Output  int      `json:"output_tokens"`
			Details cacheUse `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

func (r *response) addEvent(data []byte) error {
	var next event
	if err := decode(data, &next); err != nil {
		return err
	}
	switch whole := next.Response; {
	case next.Type == "error", next.Error != nil:
		return parseRefusal(0, data)
	case next.Type == "response.failed":
		return parseRefusal(0, whole.Error)
	case next.Type == "response.output_text.delta":
		r.addDelta(delta{Content: deltaContent{text: stringIn(next.Delta)}})
	case next.Type == "response.refusal.delta":
		r.refused = true
	case next.Type == "response.output_item.added", next.Type == "response.output_item.done":
		return r.addItem(next.Item, next.Type == "response.output_item.done")
	case next.Type == "response.completed", next.Type == "response.incomplete":
		r.model, r.finish = whole.Model, cmp.Or(whole.Incomplete.Reason, "stop")
		r.usage = agent.Usage{Input: whole.Usage.Input, Output: whole.Usage.Output, Cached: whole.Usage.Details.Cached}
	}
	return nil
}

// addItem takes an item only when it is done: until then, even its encrypted reasoning may be partial.
func (r *response) addItem(raw json.RawMessage, done bool) error {
	var next item
	switch err := decode(raw, &next); {
	case err != nil:
		return err
	case !done && next.Type == "message" && r.memo.Item != "":
		r.addDelta(delta{Content: deltaContent{text: "\n\n"}})
	case !done:
	case next.Type == "message":
		r.memo.Item, r.memo.Phase = next.ID, next.Phase
	case next.Type == "reasoning" && next.Encrypted != "":
		r.memo.Reasoning = append(r.memo.Reasoning, raw)
	case next.Type == "function_call":
		r.addDelta(delta{ToolCalls: []toolCall{{
			Index: len(r.calls), ID: next.CallID, Function: function{next.Name, next.Arguments}, memo: memo{Item: next.ID},
		}}})
	}
	return nil
}
