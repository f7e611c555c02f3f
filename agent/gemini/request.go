package gemini

import (
	"encoding/json"
	"fmt"
	"slices"

	"google.golang.org/genai"

	"chief/agent"
)

// dummySignature is Google's documented stand-in for a signature that is not at hand.
const dummySignature = "skip_thought_signature_validator"

func toConfig(req agent.Request) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{
		Store: new(false), // Otherwise Google keeps the conversation.
		// The SDK would follow continuations without limit.
		AutomaticContinuation: new(false),
	}
	if req.NoCalls && len(req.Tools) > 0 {
		config.ToolConfig = &genai.ToolConfig{
			FunctionCallingConfig: &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone},
		}
	}
	// The SDK encodes and decodes all of a config, its ExtraBody too, which for these two would be most of the cost of a request.
	config.HTTPOptions = &genai.HTTPOptions{ExtrasRequestProvider: func(body map[string]any) map[string]any {
		if req.System != "" {
			body["systemInstruction"] = genai.NewContentFromText(req.System, genai.RoleUser)
		}
		if len(req.Tools) > 0 {
			body["tools"] = []*genai.Tool{toTool(req)}
		}
		return body
	}}
	return config
}

func toTool(req agent.Request) *genai.Tool {
	tool := &genai.Tool{}
	for _, definition := range req.Tools {
		declaration := &genai.FunctionDeclaration{Name: definition.Name, Description: definition.Description}
		if definition.Schema != nil {
			declaration.ParametersJsonSchema = parameters(definition)
		}
		tool.FunctionDeclarations = append(tool.FunctionDeclarations, declaration)
	}
	return tool
}

// toContents converts messages for the named model, leaving out what only another could read.
func toContents(messages []agent.Message, model string) ([]*genai.Content, error) {
	contents := make([]*genai.Content, len(messages))
	for i, message := range messages {
		contents[i] = &genai.Content{Role: genai.RoleUser}
		if message.Role == agent.Assistant {
			contents[i].Role = genai.RoleModel
		}
		for _, part := range message.Parts {
			if message.Model != "" && message.Model != model {
				if part.Thought {
					continue
				}
				part.Signature = nil
			}
			converted, err := toPart(part)
			if err != nil {
				return nil, err
			}
			contents[i].Parts = append(contents[i].Parts, converted)
		}
	}
	return withDummies(withoutEmpty(contents)), nil
}

func toPart(part agent.Part) (*genai.Part, error) {
	converted := &genai.Part{Text: part.Text, Thought: part.Thought, ThoughtSignature: part.Signature}
	switch {
	case part.Call != nil:
		converted.FunctionCall = &genai.FunctionCall{ID: part.Call.ID, Name: part.Call.Name}
		if len(part.Call.Args) > 0 {
			if err := json.Unmarshal(part.Call.Args, &converted.FunctionCall.Args); err != nil {
				return nil, fmt.Errorf("arguments of %s: %w", part.Call.Name, err)
			}
		}
	case part.Result != nil:
		converted.FunctionResponse = toResponse(*part.Result)
	case part.File != nil && len(part.File.Data) > 0:
		converted.InlineData = &genai.Blob{MIMEType: part.File.MIME, Data: part.File.Data}
	}
	return converted, nil
}

func toResponse(result agent.Result) *genai.FunctionResponse {
	response := map[string]any{"output": result.Output}
	if result.Error != "" {
		response = map[string]any{"error": result.Error}
	}
	if result.Note != "" {
		response["note"] = result.Note
	}
	return &genai.FunctionResponse{ID: result.ID, Name: result.Name, Response: response}
}

// withoutEmpty removes the parts and contents that hold nothing, which the service refuses.
// A signature alone counts as something.
func withoutEmpty(contents []*genai.Content) []*genai.Content {
	for _, content := range contents {
		content.Parts = slices.DeleteFunc(content.Parts, func(p *genai.Part) bool {
			return p.Text == "" && len(p.ThoughtSignature) == 0 &&
				p.FunctionCall == nil && p.FunctionResponse == nil && p.InlineData == nil
		})
	}
	return slices.DeleteFunc(contents, func(c *genai.Content) bool { return len(c.Parts) == 0 })
}

// withoutSignatures leaves no signature but the dummies that the service requires.
func withoutSignatures(contents []*genai.Content) []*genai.Content {
	for _, content := range contents {
		for _, part := range content.Parts {
			part.ThoughtSignature = nil
		}
	}
	return withDummies(withoutEmpty(contents))
}

// withDummies fills in a missing signature where the service requires one: on the first call of
// each step since the user last wrote.
func withDummies(contents []*genai.Content) []*genai.Content {
	for _, content := range slices.Backward(contents) {
		if content.Role == genai.RoleUser && content.Parts[0].FunctionResponse == nil {
			break
		}
		first := slices.IndexFunc(content.Parts, func(p *genai.Part) bool { return p.FunctionCall != nil })
		if first >= 0 && len(content.Parts[first].ThoughtSignature) == 0 {
			content.Parts[first].ThoughtSignature = []byte(dummySignature)
		}
	}
	return contents
}
