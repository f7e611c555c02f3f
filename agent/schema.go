package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemas holds what schemaFor has worked out, since tools are built for every run.
var schemas sync.Map

type schemaKey struct {
	input reflect.Type
	docs  string
}

// inputSchema describes a tool's arguments: in full to validate them, and as the model is shown them.
type inputSchema struct{ full, shown *jsonschema.Schema }

// schemaFor returns the schema of arguments of type In. It is shared, and must not be changed.
func schemaFor[In any](docs map[string]string) inputSchema {
	key := schemaKey{reflect.TypeFor[In](), fmt.Sprint(docs)}
	if known, ok := schemas.Load(key); ok {
		return known.(inputSchema)
	}
	full, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("agent: tool input: %v", err))
	}
	refine(full, key.input, docs)
	schema := inputSchema{full, compact(full)}
	schemas.Store(key, schema)
	return schema
}

// refine walks a type beside its schema, adding descriptions and enums and removing "null".
func refine(schema *jsonschema.Schema, t reflect.Type, docs map[string]string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	switch {
	case schema.Items != nil:
		refine(schema.Items, t.Elem(), docs)
	case t.Kind() == reflect.Map:
		refine(schema.AdditionalProperties, t.Elem(), docs)
	case t.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			name = cmp.Or(name, field.Name)
			if property := schema.Properties[name]; property != nil && field.IsExported() && !field.Anonymous {
				property.Description = docs[name]
				refine(property, field.Type, docs)
				restrict(property, field.Tag.Get("enum"))
			}
		}
	}
}

// restrict limits a string, or the strings of a list, to the comma-separated values.
func restrict(schema *jsonschema.Schema, values string) {
	if values == "" {
		return
	}
	schema = cmp.Or(schema.Items, schema)
	for value := range strings.SplitSeq(values, ",") {
		schema.Enum = append(schema.Enum, value)
	}
}

// compact returns the schema as the model sees it: without "additionalProperties": false,
// which would cost tokens in every request and is enforced here anyway.
func compact(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	short := *schema
	short.Items = compact(schema.Items)
	short.AdditionalProperties = nil
	if extra := schema.AdditionalProperties; extra != nil && extra.Not == nil {
		short.AdditionalProperties = compact(extra)
	}
	if schema.Properties != nil {
		short.Properties = make(map[string]*jsonschema.Schema, len(schema.Properties))
		for name, property := range schema.Properties {
			short.Properties[name] = compact(property)
		}
	}
	return &short
}

// signature reminds a model what a tool takes, as in "It is called as todo(action, id?)".
func signature(tool string, schema *jsonschema.Schema) string {
	var names []string
	for _, name := range schema.PropertyOrder {
		if !slices.Contains(schema.Required, name) {
			name += "?"
		}
		names = append(names, name)
	}
	return "It is called as " + tool + "(" + strings.Join(names, ", ") + ")."
}

// decode validates args against schema and stores them in the struct that in points to.
func decode(schema *jsonschema.Schema, args json.RawMessage, in any) error {
	value, normal, err := normalize(args)
	if err != nil {
		return err
	}
	// Resolved here, because tools are built for every run and most are never called.
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	if err := resolved.Validate(value); err != nil {
		return err
	}
	return json.Unmarshal(normal, in)
}

// normalize evens out the ways in which models write the same arguments: null means absent,
// no arguments mean {}, 5.0 is 5, and keys are sorted. It returns them decoded and encoded.
func normalize(args json.RawMessage) (value any, normal []byte, err error) {
	if len(args) > 0 {
		if err := json.Unmarshal(args, &value); err != nil {
			return nil, nil, err
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	dropNulls(value)
	normal, err = json.Marshal(value)
	return value, normal, err
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if member == nil {
				delete(value, key)
			}
			dropNulls(member)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}
