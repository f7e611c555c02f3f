package fakeopenai

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The Responses API. A request is checked for what is particular to it, and then read as a chat completion.

type responsesBody struct {
	Model string `json:"model"`
	Input []item `json:"input"`
	Tools []struct {
		Type string `json:"type"`
		declaration
		Strict *bool `json:"strict"`
	} `json:"tools"`
	ToolChoice string   `json:"tool_choice"`
	Include    []string `json:"include"`
	Stream     bool     `json:"stream"`
	Store      *bool    `json:"store"`
}

type item struct {
	Type      string     `json:"type"`
	ID        string     `json:"id,omitempty"`
	Role      string     `json:"role,omitempty"`
	Phase     string     `json:"phase,omitempty"`
	Content   []itemPart `json:"content,omitempty"`
	CallID    string     `json:"call_id,omitempty"`
	Name      string     `json:"name,omitempty"`
	Arguments string     `json:"arguments,omitempty"`
	Output    string     `json:"output,omitempty"`
	Summary   []itemPart `json:"summary,omitzero"`
	Encrypted string     `json:"encrypted_content,omitempty"`
}

type itemPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Image    string `json:"image_url,omitempty"`
	FileName string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

func parseResponses(ctx context.Context, raw []byte) (Request, error) {
	req := Request{Context: ctx, Raw: raw, Responses: true}
	var body responsesBody
	if err := decodeStrictly(raw, &body); err != nil {
		return req, err
	}
	req.body = requestBody{Model: body.Model, ToolChoice: body.ToolChoice, Stream: body.Stream, Store: body.Store}
	for _, t := range body.Tools {
		if t.Strict == nil || *t.Strict {
			return req, errors.New("a strict function must require every property, and strict is the default")
		}
		req.body.Tools = append(req.body.Tools, tool{t.Type, t.declaration})
	}
	for i, next := range body.Input {
		if err := cmp.Or(checkReasoning(body.Input, i), req.body.addItem(next)); err != nil {
			return req, fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return req.described()
}

// checkReasoning wants reasoning back whole, and together with the items that it led to.
func checkReasoning(input []item, i int) error {
	next := input[i]
	reasoned := slices.ContainsFunc(input[:i], func(earlier item) bool {
		return earlier.Type == "reasoning" && strings.Contains(next.ID, strings.TrimPrefix(earlier.ID, "rs_"))
	})
	switch {
	case next.Type == "reasoning" && (next.Encrypted != seal || next.Summary == nil):
		return errors.New("the encrypted content could not be verified")
	case next.Type == "reasoning" && (i+1 == len(input) || input[i+1].ID == ""):
		return errors.New("an item of type 'reasoning' was provided without its required following item")
	case next.Type != "reasoning" && next.ID != "" && !reasoned, strings.HasPrefix(next.CallID, callPrefix) && next.Name != "" && !reasoned:
		return errors.New("an item was provided without its required 'reasoning' item")
	case next.Type == "message" && next.ID != "" && next.Phase == "":
		return errors.New("a message lost its phase")
	}
	return nil
}

func (b *requestBody) addItem(next item) error {
	switch next.Type {
	case "reasoning":
	case "message":
		said := message{Role: next.Role}
		types := map[string]string{"input_text": "text", "input_image": "image_url", "input_file": "file"}
		if next.Role == "assistant" {
			types = map[string]string{"output_text": "text"}
		}
		for _, p := range next.Content {
			converted := part{Type: types[p.Type], Text: p.Text}
			converted.Image.URL, converted.File.Name, converted.File.Data = p.Image, p.FileName, p.FileData
			said.Content = append(said.Content, converted)
		}
		b.Messages = append(b.Messages, said)
	case "function_call":
		if len(b.Messages) == 0 || b.Messages[len(b.Messages)-1].Role != "assistant" {
			b.Messages = append(b.Messages, message{Role: "assistant"})
		}
		last := &b.Messages[len(b.Messages)-1]
		last.ToolCalls = append(last.ToolCalls, toolCall{ID: next.CallID, Type: "function", Function: FunctionCall{next.Name, next.Arguments}})
	case "function_call_output":
		b.Messages = append(b.Messages, message{Role: "tool", ToolCallID: next.CallID, Content: content{{Type: "text", Text: next.Output}}})
	default:
		return fmt.Errorf("unknown type %q", next.Type)
	}
	return nil
}

func (r Reply) writeEvents(w http.ResponseWriter, req Request) {
	emit := func(kind, field string, value any) {
		encoded, _ := json.Marshal(value) // Strings and structs of them.
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",%q:%s}\n\n", kind, field, encoded)
		_ = http.NewResponseController(w).Flush() // Fails only if the client has gone.
	}
	id := rand.Text()
	emit("created", "response", json.RawMessage(`{"status":"in_progress","error":null,"incomplete_details":null,"usage":null}`))
	emit("output_item.added", "item", item{Type: "reasoning", ID: "rs_" + id, Encrypted: seal[:2]})
	emit("reasoning_summary_text.delta", "delta", Reasoning)
	emit("output_item.done", "item", item{Type: "reasoning", ID: "rs_" + id, Summary: []itemPart{}, Encrypted: seal})
	if said := (item{Type: "message", ID: "msg_" + id, Role: "assistant", Phase: "final_answer"}); len(r.texts) > 0 {
		emit("output_item.added", "item", said)
		r.eachText(func(text string) { emit("output_text.delta", "delta", text) })
		said.Content = []itemPart{{Type: "output_text", Text: strings.Join(r.texts, "")}}
		emit("output_item.done", "item", said)
	}
	for i, call := range r.calls {
		called := item{Type: "function_call", ID: fmt.Sprint("fc_", id, i), CallID: callPrefix + rand.Text(), Name: call.Name}
		emit("output_item.added", "item", called)
		emit("function_call_arguments.delta", "delta", call.Args)
		called.Arguments = call.Args
		emit("output_item.done", "item", called)
	}
	if r.cut {
		return
	}
	kind, details := "completed", "null"
	if r.finish != "" {
		kind, details = "incomplete", fmt.Sprintf(`{"reason":%q}`, strings.Replace(r.finish, "length", "max_output_tokens", 1))
	}
	used := r.usage(req)
	emit(kind, "response", json.RawMessage(fmt.Sprintf(
		`{"model":%q,"incomplete_details":%s,"usage":{"input_tokens":%d,"output_tokens":%d}}`, Model, details, used.Prompt, used.Completion)))
}
