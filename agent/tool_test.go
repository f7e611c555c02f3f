package agent_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"chief/agent"
)

type target struct {
	To []string `json:"to,omitempty" enum:"here,email"`
}

type row struct {
	Label *string `json:"label,omitempty"`
}

type order struct {
	Mode string `json:"mode" enum:"remind,run"`
	target
	Count int   `json:"count,omitempty"`
	Rows  []row `json:"rows,omitempty"`
}

func orderTool(got *order) tool {
	docs := map[string]string{"mode": "How.", "to": "Where."}
	return agent.NewTool("order", "", docs, func(_ context.Context, in order) (commit, error) {
		*got = in
		return agent.Output[*tx](nil), nil
	})
}

func TestSchemaIsFlatPlainAndCompact(t *testing.T) {
	const want = `{"type":"object","required":["mode"],"properties":{
		"mode":{"type":"string","description":"How.","enum":["remind","run"]},
		"to":{"type":"array","description":"Where.","items":{"type":"string","enum":["here","email"]}},
		"count":{"type":"integer"},
		"rows":{"type":"array","items":{"type":"object","properties":{"label":{"type":"string"}}}}}}`
	equal(t, "schema", viaJSON[any](orderTool(nil).Schema), viaJSON[any](json.RawMessage(want)))
}

func TestArgumentsAreReadAsModelsWriteThem(t *testing.T) {
	var got order
	args := `{"mode":"run","count":5.0,"to":null,"rows":[{"label":null}]}`
	if _, err := orderTool(&got).Run(t.Context(), []byte(args)); err != nil {
		t.Fatal(err)
	}
	equal(t, "input", viaJSON[any](got), viaJSON[any](order{Mode: "run", Count: 5, Rows: []row{{}}}))
}

func TestBadArgumentsAreNamedBriefly(t *testing.T) {
	for args, hint := range map[string]string{
		``:                                "mode",
		`null`:                            "mode",
		`[1]`:                             "object",
		`{"mode":`:                        "JSON",
		`{"mode":"walk"}`:                 "remind",
		`{"mode":"run","colour":"red"}`:   "colour",
		`{"mode":"run","when":"now"}`:     "order(mode, to?, count?, rows?)",
		`{"mode":"run","count":5.5}`:      "count",
		`{"mode":"run","count":1e30}`:     "count",
		`{"mode":"run","to":["fax"]}`:     "email",
		`{"mode":"run","rows":[{"z":1}]}`: `"z"`,
		`{"mode":"` + strings.Repeat("x", 5000) + `"}`: "mode",
	} {
		_, err := orderTool(new(order)).Run(t.Context(), []byte(args))
		if !agent.IsMistake(err) || !strings.Contains(err.Error(), hint) || len(err.Error()) > 500 {
			t.Errorf("%.40s: got %v, want a short mistake that names %s", args, err, hint)
		}
	}
}
