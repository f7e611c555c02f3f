package fakegemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
)

// refusal is the message of a 400 reply, in the real service's words where they are known.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

func (b requestBody) validate(signer signer) error {
	return cmp.Or(b.validateSettings(), b.validateDeclarations(), b.validateContents(), b.validateSignatures(signer))
}

func (b requestBody) validateSettings() error {
	mode := b.ToolConfig.FunctionCallingConfig.Mode
	switch {
	case b.Store == nil || *b.Store:
		// The real service would accept this, and keep the conversation.
		return refusal("The request must set store to false.")
	case b.GenerationConfig.ThinkingConfig.ThinkingLevel == "MINIMAL":
		return refusal("Thinking level MINIMAL is not supported for this model. Please retry with other thinking level.")
	case !slices.Contains([]string{"", "AUTO", "ANY", "NONE", "VALIDATED"}, mode):
		return refusef("Invalid value at 'tool_config.function_calling_config.mode': %q", mode)
	case mode != "" && len(b.declarations()) == 0:
		return refusal("Function calling config is set without function_declarations.")
	case b.SystemInstruction != nil:
		return b.SystemInstruction.validateParts("system_instruction")
	}
	return nil
}

func (b requestBody) validateContents() error {
	if len(b.Contents) == 0 {
		return refusal("* GenerateContentRequest.contents: contents is not specified")
	}
	var previous content
	for i, c := range b.Contents {
		if c.Role != "user" && c.Role != "model" {
			return refusal("Please use a valid role: user, model.")
		}
		if err := cmp.Or(c.validateParts(fmt.Sprintf("contents[%d]", i)), c.validateAfter(previous)); err != nil {
			return err
		}
		previous = c
	}
	if previous.Role == "model" {
		return refusal("Requests ending with a model turn are not supported.")
	}
	return nil
}

func (c content) validateParts(path string) error {
	if len(c.Parts) == 0 {
		return refusef("* GenerateContentRequest.%s.parts: contents.parts must not be empty.", path)
	}
	for i, p := range c.Parts {
		fields := 0
		for _, set := range []bool{p.Text != nil && *p.Text != "", p.InlineData != nil, p.FunctionCall != nil, p.FunctionResponse != nil} {
			if set {
				fields++
			}
		}
		switch {
		case fields > 1, fields == 0 && p.ThoughtSignature == "":
			return refusef("* GenerateContentRequest.%s.parts[%d].data: required oneof field 'data' must have one initialized field", path, i)
		case p.InlineData != nil && (p.InlineData.MIMEType == "" || len(p.InlineData.Data) == 0):
			return refusef("* GenerateContentRequest.%s.parts[%d].inline_data: mime_type and data are required", path, i)
		case p.FunctionResponse != nil && p.FunctionResponse.Response == nil:
			return refusef("* GenerateContentRequest.%s.parts[%d].function_response.response: required", path, i)
		}
	}
	return nil
}

// validateAfter checks that calls and their responses pair up.
func (c content) validateAfter(previous content) error {
	calls, responses := previous.calls(), c.responses()
	switch {
	case len(c.calls()) > 0 && (c.Role != "model" || previous.Role != "user"):
		return refusal("Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
	case len(responses) > 0 && (c.Role != "user" || len(calls) == 0):
		return refusal("Please ensure that function response turn comes immediately after a function call turn.")
	case len(responses) != len(calls):
		return refusal("Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
	// The real service accepts the last two faults, and then answers badly.
	case len(responses) > 0 && len(responses) != len(c.Parts):
		return refusal("A function response turn must hold nothing but function responses.")
	}
	for i, response := range responses {
		if call := calls[i].FunctionCall; call.ID != response.ID || call.Name != response.Name {
			return refusef("Function response %d does not match the id and name of its call.", i)
		}
	}
	return nil
}

var (
	functionName  = regexp.MustCompile(`^[A-Za-z_][\w.:-]{0,127}$`)
	parameterName = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

	// openAPIKeywords are those that "parameters" allows; "parametersJsonSchema" allows any.
	openAPIKeywords = regexp.MustCompile(`^(anyOf|default|description|enum|example|format|items|(min|max)(Items|Length|Properties|imum)|nullable|pattern|properties|propertyOrdering|required|title|type)$`)
)

func (b requestBody) validateDeclarations() error {
	seen := map[string]bool{}
	for _, d := range b.declarations() {
		if seen[d.Name] {
			return refusef("Duplicate function declaration found: %s", d.Name)
		}
		seen[d.Name] = true
		if err := d.validate(); err != nil {
			return err
		}
	}
	return nil
}

func (d declaration) validate() error {
	switch {
	case !functionName.MatchString(d.Name):
		return refusef("Invalid function name %q.", d.Name)
	case d.Parameters != nil && d.ParametersJSONSchema != nil:
		return refusef("%s: parameters and parameters_json_schema are mutually exclusive.", d.Name)
	case d.Parameters != nil:
		return validateOpenAPI(d.Name, d.Parameters)
	case d.ParametersJSONSchema == nil:
		return nil
	}
	var root struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if json.Unmarshal(d.ParametersJSONSchema, &root) != nil || root.Type != "object" {
		return refusef("%s: parameters_json_schema must describe an object.", d.Name)
	}
	for name := range root.Properties {
		if !parameterName.MatchString(name) {
			return refusef("%s: invalid parameter name %q.", d.Name, name)
		}
	}
	return nil
}

func validateOpenAPI(path string, raw json.RawMessage) error {
	var keywords map[string]json.RawMessage
	var schema struct {
		Type       string                     `json:"type"`
		Items      json.RawMessage            `json:"items"`
		AnyOf      []json.RawMessage          `json:"anyOf"`
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if err := cmp.Or(json.Unmarshal(raw, &keywords), json.Unmarshal(raw, &schema)); err != nil {
		return refusef("Invalid JSON payload received at '%s': %v", path, err)
	}
	for keyword := range keywords {
		if !openAPIKeywords.MatchString(keyword) {
			return refusef("Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", keyword, path)
		}
	}
	children := schema.AnyOf
	if schema.Items != nil {
		children = append(children, schema.Items)
	}
	for _, property := range schema.Properties {
		children = append(children, property)
	}
	for _, child := range children {
		if err := validateOpenAPI(path, child); err != nil {
			return err
		}
	}
	return nil
}
