package agent

import (
	"encoding/json"
	"strings"
)

// Role says who wrote a message.
type Role string

// The two sides of a conversation. Tool results come from the User side.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one entry of a conversation. It survives a round trip through JSON.
type Message struct {
	Role  Role   `json:"role,omitempty"`
	Parts []Part `json:"parts,omitempty"`
	// Model is the id of the model that was asked for this message, if that is known.
	// The message's signatures and thoughts mean nothing to any other.
	Model string `json:"model,omitempty"`
}

// Part holds at most one of Text, Call, Result and File.
type Part struct {
	Text string `json:"text,omitempty"`
	// Thought marks Text as the model's reasoning, which is never shown as an answer.
	Thought bool    `json:"thought,omitempty"`
	Call    *Call   `json:"call,omitempty"`
	Result  *Result `json:"result,omitempty"`
	File    *File   `json:"file,omitempty"`
	// Signature is opaque. The provider wants it back unchanged, on this same part.
	Signature []byte `json:"signature,omitempty"`
}

// File is an attachment that the model reads directly, such as an image.
type File struct {
	MIME string `json:"mime,omitempty"`
	Data []byte `json:"data,omitempty"`
	// ID lets a message be stored without the Data. Whoever stored it must put that back before a request.
	ID string `json:"id,omitempty"`
}

// Call is the model's request to run a tool.
type Call struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Result answers the Call with the same ID and Name, with either Output or Error.
type Result struct {
	ID     string          `json:"id,omitempty"`
	Name   string          `json:"name,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
	// Note is an instruction that rides inside the result for one request only.
	Note string `json:"-"`
	// Effect is for the caller, and never reaches the model. See Annotated and Agent.Assess.
	Effect any `json:"-"`
}

// Text returns a message of plain text.
func Text(role Role, text string) Message {
	return Message{Role: role, Parts: []Part{{Text: text}}}
}

// Text returns the message's text, without thoughts.
func (m Message) Text() string {
	var text strings.Builder
	for _, part := range m.Parts {
		if !part.Thought {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// Calls returns the message's tool calls, in order.
func (m Message) Calls() []Call {
	var calls []Call
	for _, part := range m.Parts {
		if part.Call != nil {
			calls = append(calls, *part.Call)
		}
	}
	return calls
}

// Blank reports whether the message neither says nor calls anything.
func (m Message) Blank() bool {
	return strings.TrimSpace(m.Text()) == "" && len(m.Calls()) == 0
}

func (c Call) failed(reason string) Result {
	return Result{ID: c.ID, Name: c.Name, Error: reason}
}
