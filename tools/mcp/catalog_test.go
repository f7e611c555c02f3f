package mcp

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestNamesAreValidAndDistinct(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`)
	word := func() string {
		letters := make([]rune, 1+random.IntN(1<<random.IntN(8)))
		for i := range letters {
			letters[i] = []rune("aZ9_-. /李")[random.IntN(9)]
		}
		return string(letters)
	}
	owners := map[string][2]string{}
	for range 5000 {
		prefix, tool := prefixFor(word()), word()
		name := toolName(prefix, tool)
		owner, taken := owners[name]
		if !valid.MatchString(name) || strings.Index(name, "__") != len(prefix)-2 || taken && owner != [2]string{prefix, tool} {
			t.Fatalf("%q and %q give %q, which is invalid or belongs to %q", prefix, tool, name, owner)
		}
		owners[name] = [2]string{prefix, tool}
	}
}

func cataloged(t *testing.T, schema string) catalog {
	t.Helper()
	tool := &sdk.Tool{Name: "t", Description: strings.Repeat("d", 5000)}
	if err := json.Unmarshal([]byte(schema), &tool.InputSchema); err != nil {
		t.Fatal(err)
	}
	var c catalog
	c.add(config{prefix: "s__", secrets: hiding(nil)}, tool)
	return c
}

func TestSchemasAreMadePortable(t *testing.T) {
	for _, c := range []struct{ schema, shown, rest, good, bad string }{
		{`null`, `{}`, "", `{"a":1}`, `1`},
		{`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`, `{"a":{"type":"integer"}}`, "", `{"a":1}`, `{"a":"1"}`},
		{`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"$ref":"#/$defs/n"}}}`, `{"a":{}}`, "", `{"a":1}`, `1`},
		{`{"$ref":"#"}`, `{}`, "", `{}`, `1`},
		{`{"properties":{"a-b":{"type":"string"}},"required":["a-b"]}`, `{}`, `"a-b":{"type":"string"}`, `{"a-b":""}`, `{}`},
		{`{"anyOf":[{"required":["a"]}]}`, `{}`, "anyOf", `{"a":1}`, `{}`},
		{`{"properties":{"a":{"pattern":"(?=x)"}}}`, `{"a":{"pattern":"(?=x)"}}`, "", `{"a":"x"}`, `1`},
		{`{"properties":{"title":{"type":"string","description":"` + strings.Repeat("x", maxSchemaBytes) + `"}}}`, `{"title":{"type":"string"}}`, "", `{}`, `{"title":1}`},
	} {
		tool := cataloged(t, c.schema).tools[0]
		equal(t, "schema", string(tool.Schema), `{"type":"object","properties":`+c.shown+`}`)
		rest := tool.Description[maxDescriptionBytes:]
		equal(t, "description goes on with "+c.rest, strings.Contains(rest, c.rest) && (rest == "") == (c.rest == ""), true)
		equal(t, c.good, validate(tool.rules, []byte(c.good)), nil)
		equal(t, c.bad+" refused", validate(tool.rules, []byte(c.bad)) != nil, true)
	}
}

func TestASchemaThatExplodesIsLeftOut(t *testing.T) {
	var schema strings.Builder
	for i := range 60 {
		fmt.Fprintf(&schema, `"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	c := cataloged(t, `{"$ref":"#/$defs/d0","$defs":{`+schema.String()+`"d60":{}}}`)
	equal(t, "tools", len(c.tools), 0)
	equal(t, "warnings", c.warnings, []string{`"t" is left out: its schema is larger than 12 KiB`})
}

func TestContentBecomesText(t *testing.T) {
	s := &server{config: config{secrets: hiding(nil)}}
	data := object{"id": "ABC-1"}
	for want, result := range map[string]*sdk.CallToolResult{
		"[no output]":               {},
		`{"id":"ABC-1"}`:            {StructuredContent: data},
		`{ "id": "ABC-1" }`:         {StructuredContent: data, Content: []sdk.Content{&sdk.TextContent{Text: `{ "id": "ABC-1" }`}}},
		"Made.\n{\"id\":\"ABC-1\"}": {StructuredContent: data, Content: []sdk.Content{&sdk.TextContent{Text: "Made."}}},
		"[image omitted]\npage":     {Content: []sdk.Content{&sdk.ImageContent{}, &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{Text: "page"}}}},
	} {
		equal(t, "text", s.render(result, maxOutputBytes), want)
	}
}
