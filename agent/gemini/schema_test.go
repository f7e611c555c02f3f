package gemini

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestBareObjectsAreDeclaredOpenAtAnyDepth(t *testing.T) {
	for _, form := range []string{
		`{"type":"object"}`,
		`{"type":"object","properties":{"a":{"type":"object"%}}}`,
		`{"type":"object","properties":{"a":{"type":"array","items":{"anyOf":[{"type":["null","object"]%}]}}}}`,
		`{"type":"object","properties":{"a":{"type":"object","additionalProperties":false}}}`,
	} {
		var schema *jsonschema.Schema
		equal(t, "error", json.Unmarshal([]byte(strings.ReplaceAll(form, "%", "")), &schema), nil)
		sent, _ := json.Marshal(opened(schema, true))
		equal(t, "sent", string(sent), strings.ReplaceAll(form, "%", `,"additionalProperties":true`))
		kept, _ := json.Marshal(schema)
		equal(t, "the tool's own", string(kept), strings.ReplaceAll(form, "%", ""))
	}
}
