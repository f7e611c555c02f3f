package fakeopenai

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// Request is what a client asked of the model.
type Request struct {
	// Context ends when the client hangs up or the server closes.
	Context context.Context
	// Raw is the body as it was sent.
	Raw    []byte
	Model  string
	System string
	// Tools names the declared functions, in order.
	Tools []string
	// NoCalls reports whether function calling was switched off.
	NoCalls bool
	// Responses reports whether it came through the Responses API.
	Responses bool

	body requestBody
}

// Result is a tool's result as the model reads it. Output is JSON.
type Result struct {
	Name, Output, Error string
}

// parseRequest returns as much of the request as it can read, and why it is refused, if it is.
func parseRequest(ctx context.Context, raw []byte) (Request, error) {
	req := Request{Context: ctx, Raw: raw}
	if err := decodeStrictly(raw, &req.body); err != nil {
		return req, err
	}
	return req.described()
}

// described fills in the fields that sum up the body.
func (r Request) described() (Request, error) {
	r.Model, r.NoCalls = r.body.Model, r.body.ToolChoice == "none"
	if messages := r.body.Messages; len(messages) > 0 && messages[0].Role == "system" {
		r.System = messages[0].Content.text()
	}
	for _, tool := range r.body.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	return r, r.body.validate()
}

func (r Request) tokens() int { return len(r.Raw)/4 + 20 }

// turn returns the messages after the latest user message.
func (r Request) turn() []message {
	for i, m := range slices.Backward(r.body.Messages) {
		if m.Role == "user" {
			return r.body.Messages[i+1:]
		}
	}
	return nil
}

// Step returns how many times the model has replied in the current turn.
func (r Request) Step() int {
	steps := 0
	for _, m := range r.turn() {
		if m.Role == "assistant" {
			steps++
		}
	}
	return steps
}

// Results returns the results of the latest step, in call order. At step 0 there are none.
func (r Request) Results() []Result {
	rest := r.turn()
	var results []Result
	names := map[string]string{}
	for _, m := range rest {
		if m.Role != "tool" {
			results = nil
			for _, call := range m.ToolCalls {
				names[call.ID] = call.Function.Name
			}
			continue
		}
		var fields struct {
			Output json.RawMessage
			Error  string
		}
		if text := []byte(m.Content.text()); json.Unmarshal(text, &fields) != nil {
			fields.Output = text
		}
		results = append(results, Result{names[m.ToolCallID], string(fields.Output), fields.Error})
	}
	return results
}

// Contains reports whether s occurs in any decoded string of the request, keys included.
// It looks inside arguments and results too, which are JSON within a string.
func (r Request) Contains(s string) bool { return contains(r.Raw, s) }

func contains(raw []byte, s string) bool {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		text, _ := token.(string)
		if strings.Contains(text, s) || (strings.HasPrefix(text, "{") && contains([]byte(text), s)) {
			return true
		}
	}
}
