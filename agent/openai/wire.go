package openai

import (
	"cmp"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

type request struct {
	Model         string         `json:"model"`
	Messages      []message      `json:"messages"`
	Tools         []tool         `json:"tools,omitempty"`
	ToolChoice    string         `json:"tool_choice,omitempty"`
	Effort        string         `json:"reasoning_effort,omitempty"`
	Stream        bool           `json:"stream"`
	StreamOptions *streamOptions `json:"stream_options,omitempty"`
	Store         *bool          `json:"store,omitempty"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type message struct {
	Role       string     `json:"role"`
	Content    content    `json:"content"`
	Reasoning  *string    `json:"reasoning_content,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	memo       memo
}

func (m message) MarshalJSON() ([]byte, error) {
	type plain message
	return m.memo.Fields.beside(plain(m))
}

type contentPart struct {
	Type     string        `json:"type"`
	Text     string        `json:"text,omitempty"`
	Thinking []contentPart `json:"thinking,omitempty"`
	Image    image         `json:"image_url,omitzero"`
	File     document      `json:"file,omitzero"`
	Audio    audio         `json:"input_audio,omitzero"`
}

type image struct {
	URL string `json:"url"`
}

type document struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

type audio struct {
	Format string `json:"format"`
	Data   string `json:"data"`
}

type tool struct {
	Type     string      `json:"type"`
	Function declaration `json:"function"`
}

type declaration struct {
	Name        string             `json:"name"`
	Description string             `json:"description,omitempty"`
	Parameters  *jsonschema.Schema `json:"parameters"`
}

type toolCall struct {
	// Index says which call a streamed piece belongs to.
	Index    int      `json:"index,omitempty"`
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
	memo     memo
}

func (c toolCall) MarshalJSON() ([]byte, error) {
	type plain toolCall
	return c.memo.Fields.beside(plain(c))
}

func (c *toolCall) UnmarshalJSON(raw []byte) error {
	type plain toolCall
	return cmp.Or(json.Unmarshal(raw, (*plain)(c)), json.Unmarshal(raw, &c.memo.Fields))
}

type function struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

// arguments are JSON within a string, though some servers send the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' {
		*a = arguments(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(a))
}

type chunk struct {
	Model       string `json:"model"`
	Fingerprint string `json:"system_fingerprint"`
	Choices     []struct {
		Delta delta `json:"delta"`
		// Message is the whole reply of a server that does not stream.
		Message      json.RawMessage `json:"message"`
		FinishReason string          `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int      `json:"prompt_tokens"`
		Completion int      `json:"completion_tokens"`
		Total      int      `json:"total_tokens"`
		Details    cacheUse `json:"prompt_tokens_details"`
	} `json:"usage"`
	// Error is a string or an object, depending on the server.
	Error any `json:"error"`
}

type cacheUse struct {
	Cached int `json:"cached_tokens"`
}

type delta struct {
	Content   deltaContent `json:"content"`
	Refusal   string       `json:"refusal"`
	ToolCalls []toolCall   `json:"tool_calls"`
	fields    fields
}

func (d *delta) UnmarshalJSON(raw []byte) error {
	type plain delta
	return cmp.Or(json.Unmarshal(raw, (*plain)(d)), json.Unmarshal(raw, &d.fields))
}

// deltaContent is a string or, from Mistral and Databricks, a list of parts in which reasoning has its own type.
type deltaContent struct{ text, thinking string }

func (c *deltaContent) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, &c.text)
	}
	var parts []struct {
		Type, Text string
		Thinking   deltaContent
	}
	err := json.Unmarshal(raw, &parts)
	for _, part := range parts {
		if c.thinking += part.Thinking.text; part.Type == "text" {
			c.text += part.Text
		}
	}
	return err
}
