package openai

import "github.com/google/jsonschema-go/jsonschema"

type request struct {
	Model         string         `json:"model"`
	Messages      []message      `json:"messages"`
	Tools         []tool         `json:"tools,omitempty"`
	ToolChoice    string         `json:"tool_choice,omitempty"`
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
	Reasoning  string     `json:"reasoning_content,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type contentPart struct {
	Type  string   `json:"type"`
	Text  string   `json:"text,omitempty"`
	Image image    `json:"image_url,omitzero"`
	File  document `json:"file,omitzero"`
	Audio audio    `json:"input_audio,omitzero"`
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
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chunk struct {
	Model   string `json:"model"`
	Choices []struct {
		Delta        delta  `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	// Error is a string or an object, depending on the server.
	Error any `json:"error"`
}

type delta struct {
	Content   string     `json:"content"`
	Reasoning string     `json:"reasoning_content"`
	Refusal   string     `json:"refusal"`
	ToolCalls []toolCall `json:"tool_calls"`
}
