package tools

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"chief/agent"
	"chief/core"
)

// Ends stops a run once a tool has ended it.
var Ends = agent.Any(agent.Called(finishTask.name), agent.Called(continuePrivately.name))

// Outcome is what a run's calls came to, as far as its answer depends on it.
type Outcome struct {
	// Finish is set if the model called finish_task.
	Finish *core.Ending
	// Moved is set if the request went on in the DM.
	Moved bool
	// Scheduled is set if a task was made, changed or looked at.
	Scheduled bool
	// refused and worked name the tools that had a call fail, and succeed.
	refused, worked []string
	// Sources are the pages that were read.
	Sources []core.Source
	// Looked is set if a search or a read worked. Blind is the error of one that
	// failed with none working in a later step.
	Looked bool
	Blind  string
	// Cut names the channels of which only the latest messages were read.
	Cut []string
	// TeamFiles are the team's files that were read, or that a search put first.
	TeamFiles []string
	// Did says what was done, call by call.
	Did []string
}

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
			case looks(result.Name):
				blind = result.Error
			default:
				o.refused = append(o.refused, result.Name)
			}
		}
		if blind != "" {
			o.Blind = blind
		}
	}
	return o
}

// TaskRefused reports whether an attempt to make a task failed.
func (o Outcome) TaskRefused() bool { return slices.Contains(o.refused, scheduleTask.name) }

// NothingScheduled contradicts a model that says otherwise.
const NothingScheduled = "**Nothing was scheduled:** no task was stored for this."

// Undone has a sentence for each kind of act that was tried and never worked. A model may say
// "Done." all the same, in any words or language, so code tells the person.
func (o Outcome) Undone() (sentences []string) {
	for _, act := range []struct {
		tool     string
		worked   bool
		sentence string
	}{
		{scheduleTask.name, o.Scheduled, NothingScheduled},
		{manageTask.name, o.Scheduled, "**No task was changed.**"},
		{sendEmail.name, slices.Contains(o.worked, sendEmail.name), "**No mail was sent.**"},
		{sendSlack.name, slices.Contains(o.worked, sendSlack.name), "**No message was sent.**"},
		{todos.name, slices.Contains(o.worked, todos.name), "**No todo was added or changed.**"},
		{remember.name, slices.Contains(o.worked, remember.name), "**No note was saved or changed.**"},
	} {
		if !act.worked && slices.Contains(o.refused, act.tool) {
			sentences = append(sentences, act.sentence)
		}
	}
	return sentences
}

func (o *Outcome) succeeded(call agent.Call, result agent.Result) {
	o.worked = append(o.worked, call.Name)
	if did := Activity(call); did != "" {
		o.Did = append(o.Did, did)
	}
	switch call.Name {
	case finishTask.name:
		if finish := new(core.Ending); json.Unmarshal(call.Args, finish) == nil {
			o.Finish, finish.Notify = finish, finish.Notify || finish.ConditionMet // A watch never ends in silence.
		}
	case continuePrivately.name:
		o.Moved = true
	case scheduleTask.name:
		o.Scheduled = true
	case manageTask.name:
		var task taskOutput
		o.Scheduled = o.Scheduled || json.Unmarshal(result.Output, &task) != nil || task.ID != "" // Not for a mere list.
	case todos.name:
		o.Scheduled = o.Scheduled || bytes.Contains(result.Output, []byte("due ")) // A due todo nudges.
	case readPage.name:
		o.saw(decoded[core.Source](result))
	case delegateName:
		for _, found := range decoded[[]finding](result) {
			if found.Error == "" {
				o.saw(found.Sources...)
			} else {
				o.Blind = found.Error
			}
		}
	case readSlack.name:
		if o.saw(); decoded[transcriptOutput](result).Cut {
			o.Cut = append(o.Cut, decoded[transcriptOutput](result).Channel)
		}
	case recall.name:
		best := decoded[recalled](result)
		if team := decoded[recallOutput](result).Team; len(team) > 0 {
			best = team[0]
		}
		if name, ok := strings.CutPrefix(best.ID, teamFile); ok && !slices.Contains(o.TeamFiles, name) {
			o.TeamFiles = append(o.TeamFiles, name)
		}
	default:
		if looks(call.Name) {
			o.saw()
		}
	}
}

// looks reports whether a tool looks at the world outside. Connected tools are named server__tool.
func looks(tool string) bool {
	return slices.Contains([]string{readPage.name, webSearch.name, readSlack.name, useTool.name}, tool) || strings.Contains(tool, "__")
}

func (o *Outcome) saw(sources ...core.Source) {
	o.Looked, o.Blind = true, ""
	for _, source := range sources {
		if !slices.Contains(o.Sources, source) {
			o.Sources = append(o.Sources, source)
		}
	}
}

// decoded reads back an output that a tool of this package wrote.
func decoded[T any](result agent.Result) (output T) {
	_ = json.Unmarshal(result.Output, &output)
	return output
}

// Planned reports whether the model keeps a plan in these steps.
func Planned(steps []agent.Step) bool { return agent.Called(plan.name)(steps) == agent.End }
