package fakeopenai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var (
	functionName = regexp.MustCompile(`^[\w-]{1,64}$`)
	callID       = regexp.MustCompile(`^[\w-]{1,40}$`)
	imageData    = regexp.MustCompile(`^data:image/(png|jpeg|webp|gif);base64,[A-Za-z0-9+/]+=*$`)
	pdfData      = regexp.MustCompile(`^data:application/pdf;base64,[A-Za-z0-9+/]+=*$`)
)

func (b requestBody) validate() error {
	return cmp.Or(b.validateSettings(), b.validateTools(), b.validateMessages(), b.validateCalls())
}

func (b requestBody) validateSettings() error {
	switch {
	case !b.Stream:
		return errors.New("only streaming is served")
	case b.Store == nil || *b.Store:
		// The real service would accept this, and might keep the conversation.
		return errors.New("the request does not forbid storing it")
	case !slices.Contains([]string{"", "auto", "none", "required"}, b.ToolChoice):
		return fmt.Errorf("invalid tool_choice %q", b.ToolChoice)
	case b.ToolChoice != "" && b.Tools == nil:
		return errors.New("tool_choice is only allowed when tools are specified")
	case b.Tools != nil && (len(b.Tools) == 0 || len(b.Tools) > 128):
		return errors.New("tools must hold 1 to 128 items")
	}
	return nil
}

func (b requestBody) validateTools() error {
	seen := map[string]bool{}
	for _, tool := range b.Tools {
		name := tool.Function.Name
		var root struct {
			Type       string                     `json:"type"`
			Properties map[string]json.RawMessage `json:"properties"`
		}
		switch {
		case tool.Type != "function" || !functionName.MatchString(name) || seen[name]:
			return fmt.Errorf("invalid or repeated function %q", name)
		case json.Unmarshal(tool.Function.Parameters, &root) != nil || root.Type != "object" || root.Properties == nil:
			return fmt.Errorf("invalid schema for function %q: it must be an object with properties", name)
		}
		seen[name] = true
	}
	return nil
}

func (b requestBody) validateMessages() error {
	previous := ""
	for i, m := range b.Messages {
		switch {
		case !slices.Contains([]string{"user", "assistant", "tool"}, m.Role) && (m.Role != "system" || i > 0):
			return fmt.Errorf("messages[%d]: role %q is not allowed here", i, m.Role)
		case m.Role == previous && m.Role != "tool":
			return fmt.Errorf("messages[%d]: conversation roles must alternate", i)
		case len(m.Content) == 0 && len(m.ToolCalls) == 0:
			return fmt.Errorf("messages[%d] is empty", i)
		case slices.ContainsFunc(m.Content, func(p part) bool { return !p.valid(m.Role) }):
			return fmt.Errorf("messages[%d] has an invalid part", i)
		}
		previous = m.Role
	}
	if previous != "user" && previous != "tool" {
		return errors.New("the last message must come from the user or a tool")
	}
	return nil
}

func (p part) valid(role string) bool {
	switch p.Type {
	case "text":
		return p.Text != ""
	case "thinking":
		return role == "assistant" && p.Thinking.text() == Reasoning
	case "image_url":
		return role == "user" && imageData.MatchString(p.Image.URL)
	case "file":
		return role == "user" && p.File.Name != "" && pdfData.MatchString(p.File.Data)
	case "input_audio":
		return role == "user" && len(p.Audio.Data) > 0 && (p.Audio.Format == "wav" || p.Audio.Format == "mp3")
	}
	return false
}

// validateCalls checks that calls are well formed and answered at once, in order.
func (b requestBody) validateCalls() error {
	var open []string
	seen := map[string]bool{}
	for i, m := range b.Messages {
		if m.Role == "tool" {
			if len(open) == 0 || open[0] != m.ToolCallID {
				return fmt.Errorf("messages[%d] does not answer the next open tool call", i)
			}
			open = open[1:]
		} else if len(open) > 0 {
			break
		}
		for _, call := range m.ToolCalls {
			if m.Role != "assistant" || call.Type != "function" || !callID.MatchString(call.ID) || seen[call.ID] ||
				!functionName.MatchString(call.Function.Name) || !json.Valid([]byte(call.Function.Args)) {
				return fmt.Errorf("messages[%d]: invalid or repeated tool call %q", i, call.ID)
			}
			open, seen[call.ID] = append(open, call.ID), true
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool calls without a response: %v", open)
	}
	return nil
}
