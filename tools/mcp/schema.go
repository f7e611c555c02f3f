package mcp

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	maxSchemaBytes = 12 << 10
	maxSchemaNodes = 10_000
)

// portableName matches the argument names that every provider accepts.
var portableName = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)

// object is a piece of a schema. Servers write any draft, so no struct can hold them all.
type object = map[string]any

// digested is a tool's schema in the forms that chief needs.
type digested struct {
	// shown is what every provider accepts. One refused schema would fail a whole request.
	shown json.RawMessage
	// rest is what had to be left out of shown, if anything.
	rest json.RawMessage
	// rules is the whole schema, or nil if it refers to itself or to another document.
	rules json.RawMessage
}

// digest fails for a schema that is too large even without its prose.
func digest(schema any) (digested, bool) {
	root, _ := schema.(object)
	body := maps.Clone(root)
	for _, key := range []string{"$schema", "$id", "$defs", "definitions"} {
		delete(body, key)
	}
	for _, terse := range []bool{false, true} {
		f := flattener{root: root, terse: terse}
		flat, _ := f.flatten(body, nil).(object)
		if f.nodes > maxSchemaNodes || f.bytes > maxSchemaBytes {
			continue
		}
		d := split(flat)
		if !f.lossy {
			d.rules = encode(flat)
		}
		if len(d.shown)+len(d.rest) <= maxSchemaBytes && len(d.rules) <= 2*maxSchemaBytes {
			return d, true
		}
	}
	return digested{}, false
}

// flattener copies a schema with its references filled in, so that nothing can follow them forever.
type flattener struct {
	root         object
	terse, lossy bool
	nodes, bytes int
}

func (f *flattener) flatten(node any, within []string) any {
	if f.nodes++; f.nodes > maxSchemaNodes {
		return nil
	}
	switch node := node.(type) {
	case string:
		f.bytes += len(node)
	case []any:
		items := []any{}
		for _, item := range node {
			if f.nodes <= maxSchemaNodes {
				items = append(items, f.flatten(item, within))
			}
		}
		return items
	case object:
		return f.flattenObject(node, within)
	}
	return node
}

func (f *flattener) flattenObject(node object, within []string) object {
	flat := object{}
	if ref, ok := node["$ref"].(string); ok {
		if target := f.lookUp(ref); target == nil || slices.Contains(within, ref) {
			f.lossy = true
		} else if filled, ok := f.flatten(target, append(within, ref)).(object); ok {
			flat = filled
		}
	}
	for key, value := range node {
		_, isText := value.(string)
		switch {
		case f.nodes > maxSchemaNodes:
			return flat
		case isText && strings.HasPrefix(key, "$"):
			f.lossy = f.lossy || key == "$dynamicRef"
		case isText && f.terse && (key == "description" || key == "title"):
		default:
			f.bytes += len(key)
			flat[key] = f.flatten(value, within)
		}
	}
	if flat["type"] == "array" && flat["items"] == nil { // OpenAI refuses a list without them.
		flat["items"] = object{"description": "any value"}
	}
	return flat
}

func (f *flattener) lookUp(ref string) object {
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	node := f.root
	for key := range strings.SplitSeq(path, "/") {
		node, _ = node[key].(object)
	}
	return node
}

// split parts a flat schema into a plain object with portable properties, and the rest.
func split(flat object) digested {
	all, _ := flat["properties"].(object)
	required, _ := flat["required"].([]any)
	plain, odd, rest := object{}, object{}, object{}
	var plainRequired []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !portableName.MatchString(name) || json.Unmarshal(encode(all[name]), new(jsonschema.Schema)) != nil {
			odd[name] = all[name]
			rest["properties"] = odd
			continue
		}
		plain[name] = all[name]
		if slices.Contains(required, any(name)) {
			plainRequired = append(plainRequired, name)
		}
	}
	if len(plainRequired) < len(required) {
		rest["required"] = required
	}
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		if flat[key] != nil {
			rest[key] = flat[key]
		}
	}
	d := digested{shown: encode(struct {
		Type       string   `json:"type"`
		Properties object   `json:"properties"`
		Required   []string `json:"required,omitempty"`
	}{"object", plain, plainRequired})}
	if len(rest) > 0 {
		d.rest = encode(rest)
	}
	return d
}

func encode(decoded any) json.RawMessage {
	encoded, _ := json.Marshal(decoded) // What came from JSON can go back.
	return encoded
}

// validate checks args against rules. Rules that Go cannot apply, such as a pattern that looks
// ahead, are left to the server.
func validate(rules, args json.RawMessage) error {
	var value object
	if json.Unmarshal(args, &value) != nil {
		return errors.New("they are not a JSON object")
	}
	var schema jsonschema.Schema
	if json.Unmarshal(rules, &schema) == nil {
		if resolved, err := schema.Resolve(nil); err == nil {
			return resolved.Validate(value)
		}
	}
	return nil
}
