package tools

import (
	"encoding/json"
	"slices"

	"chief/agent"
)

// Ends stops a run once a tool has ended it.
var Ends = agent.Any(agent.Called(finishTask.name), agent.Called(continuePrivately.name))

// Outcome is what a run's calls came to, as far as its answer depends on it.
type Outcome struct {
	// Finish is set if the model called finish_task.
	Finish *Finish
	// Moved is set if the request went on in the DM.
	Moved bool
	// Scheduled is set if a task was made, changed or looked at, and Refused if an attempt to make one failed.
	Scheduled, Refused bool
	// Sources are the pages that were read.
	Sources []Source
	// Looked is set if a search or a read worked. Blind is the error of one that
	// failed with none working in a later step.
	Looked bool
	Blind  string
}

// Source is a page that a run read.
type Source struct{ Title, URL string }

// OutcomeOf reads the outcome from a run's steps.
func OutcomeOf(steps []agent.Step) Outcome {
	var o Outcome
	for _, step := range steps {
		blind := ""
		calls := step.Reply.Message.Calls()
		for i, result := range step.Results {
			switch {
			case result == nil:
			case result.Error == "":
				o.succeeded(calls[i], *result)
			case result.Name == scheduleTask.name:
				o.Refused = true
			case result.Name == readPage.name || result.Name == webSearch.name:
				blind = result.Error
			}
		}
		if blind != "" {
			o.Blind = blind
		}
	}
	return o
}

func (o *Outcome) succeeded(call agent.Call, result agent.Result) {
	switch call.Name {
	case finishTask.name:
		if finish := new(Finish); json.Unmarshal(call.Args, finish) == nil {
			o.Finish = finish
		}
	case continuePrivately.name:
		o.Moved = true
	case scheduleTask.name:
		o.Scheduled = true
	case manageTask.name:
		var task taskOutput
		o.Scheduled = o.Scheduled || json.Unmarshal(result.Output, &task) != nil || task.ID != "" // Not for a mere list.
	case webSearch.name:
		o.Looked, o.Blind = true, ""
	case readPage.name:
		o.Looked, o.Blind = true, ""
		var source Source
		if json.Unmarshal(result.Output, &source) == nil && !slices.Contains(o.Sources, source) {
			o.Sources = append(o.Sources, source)
		}
	}
}
