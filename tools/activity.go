package tools

import (
	"cmp"
	"encoding/json"
	"slices"

	"chief/agent"
	"chief/core"
	"chief/words"
)

// Activity says what a call does, in a few words for whoever is watching. It is empty for a call that is not worth showing.
func Activity(call agent.Call) string {
	i := slices.IndexFunc(registry, func(tool spec) bool { return tool.name == call.Name })
	if i < 0 {
		return "Using " + words.Line(call.Name, 64)
	}
	doing := registry[i].doing
	var args struct{ Query, URL, Title, Subject, Name, Action string }
	_ = json.Unmarshal(call.Args, &args) // Bad arguments are shown without any.
	if what := cmp.Or(args.Query, args.URL, args.Title, args.Subject, args.Name, args.Action); what != "" && doing != "" {
		return doing + ": " + words.Line(what, 100)
	}
	return doing
}

// PlanIn returns the plan that a call stored, if it did.
func PlanIn(result agent.Result) (p core.Plan, ok bool) {
	return p, result.Name == plan.name && result.Error == "" && json.Unmarshal(result.Output, &p) == nil
}
