package gemini

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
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
