package fakegemini

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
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

	body requestBody
}

// Result is a tool's result as the model reads it. Output is JSON.
type Result struct {
	Name, Output, Error string
}

func parseRequest(ctx context.Context, model string, raw []byte) (Request, error) {
	req := Request{Context: ctx, Raw: raw, Model: model}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req.body); err != nil {
		return req, refusal(fmt.Sprintf("Invalid JSON payload received. %v", err))
	}
	if system := req.body.SystemInstruction; system != nil {
		req.System = strings.Join(system.texts(), "\n")
	}
	for _, d := range req.body.declarations() {
		req.Tools = append(req.Tools, d.Name)
	}
	req.NoCalls = req.body.ToolConfig.FunctionCallingConfig.Mode == "NONE"
	return req, nil
}

// Prompt returns the last text part of the user content that opens the current turn.
func (r Request) Prompt() string {
	if start := r.body.turnStart(); start >= 0 {
		if texts := r.body.Contents[start].texts(); len(texts) > 0 {
			return texts[len(texts)-1]
		}
	}
	return ""
}

// Step returns how many times the model has replied since Prompt.
func (r Request) Step() int {
	steps := 0
	for _, c := range r.body.Contents[r.body.turnStart()+1:] {
		if c.Role == "model" {
			steps++
		}
	}
	return steps
}

// Results returns the results of the latest step, in call order. At step 0 there are none.
func (r Request) Results() []Result {
	if r.Step() == 0 {
		return nil
	}
	var results []Result
	for _, response := range r.body.Contents[len(r.body.Contents)-1].responses() {
		result := Result{Name: response.Name, Output: readable(response.Response["output"])}
		if failure, ok := response.Response["error"]; ok && json.Unmarshal(failure, &result.Error) != nil {
			result.Error = string(failure)
		}
		results = append(results, result)
	}
	return results
}

// readable re-encodes JSON without escaping <, > and &, so that tests can look for a URL in it.
func readable(raw json.RawMessage) string {
	var value any
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if json.Unmarshal(raw, &value) != nil || encoder.Encode(value) != nil {
		return string(raw)
	}
	return strings.TrimSpace(out.String())
}

// Contains reports whether s occurs in any decoded string of the request, keys included.
func (r Request) Contains(s string) bool {
	decoder := json.NewDecoder(bytes.NewReader(r.Raw))
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if text, ok := token.(string); ok && strings.Contains(text, s) {
			return true
		}
	}
}
