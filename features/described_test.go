package features_test

import (
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/bot"
	"chief/cli"
	"chief/e2e/storetest"
	"chief/features"
	"chief/prompts"
	"chief/tools"
)

func TestEveryArgumentOfEveryToolIsDescribed(t *testing.T) {
	words := storetest.Must(prompts.Load(""))
	b := storetest.Must(bot.New(bot.Options{Prompts: words, Tools: &tools.Box{Prompts: words}, Features: cli.Features(features.Engines{})}))
	checked := 0
	var check func(path string, schema *jsonschema.Schema)
	check = func(path string, schema *jsonschema.Schema) {
		if schema.Items != nil {
			check(path, schema.Items)
		}
		for name, property := range schema.Properties {
			if checked++; property.Description == "" {
				t.Errorf("%s.%s has no line in its tool's prompt", path, name)
			}
			check(path+"."+name, property)
		}
	}
	for _, feature := range b.Features {
		for _, spec := range feature.Tools {
			check(spec.Name, spec.Bind(&tools.Session{}, spec.Name, storetest.Must(words.Tool(spec.Name, spec.Limits))).Schema)
		}
	}
	if checked < 80 {
		t.Errorf("only %d arguments were found", checked)
	}
}
