package gemini

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/agent"
)

// opened returns a schema in which each bare object below the root says that it takes any properties.
// That is what it means anyway, but Gemini leaves it empty unless it is told.
func opened(schema *jsonschema.Schema, root bool) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	open := *schema
	isObject := open.Type == "object" || slices.Contains(open.Types, "object")
	if open.AdditionalProperties = opened(open.AdditionalProperties, false); isObject && !root && len(open.Properties) == 0 && open.AdditionalProperties == nil {
		open.AdditionalProperties = &jsonschema.Schema{}
	}
	open.Items = opened(open.Items, false)
	for _, named := range []*map[string]*jsonschema.Schema{&open.Properties, &open.Defs} {
		*named = maps.Clone(*named)
		for name, member := range *named {
			(*named)[name] = opened(member, false)
		}
	}
	for _, choices := range []*[]*jsonschema.Schema{&open.AnyOf, &open.OneOf} {
		*choices = slices.Clone(*choices)
		for i, choice := range *choices {
			(*choices)[i] = opened(choice, false)
		}
	}
	return &open
}

// encodings holds the last encoding of each tool's schema, by its name and arguments. Encoding them
// anew was a sixth of what a message cost.
var encodings sync.Map

type encoding struct {
	schema *jsonschema.Schema
	text   json.RawMessage
}

// parameters is a tool's schema as Gemini is sent it.
func parameters(tool agent.Definition) any {
	key := tool.Name + " " + strings.Join(tool.Schema.PropertyOrder, " ")
	if last, ok := encodings.Load(key); ok && reflect.DeepEqual(last.(encoding).schema, tool.Schema) {
		return last.(encoding).text
	}
	open := opened(tool.Schema, true)
	text, err := json.Marshal(open)
	if err != nil {
		return open // The request fails on it, and says why.
	}
	encodings.Store(key, encoding{tool.Schema, text})
	return json.RawMessage(text)
}
