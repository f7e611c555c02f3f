package agent

// EventKind says what an Event reports.
type EventKind string

// The kinds of event, in the order in which a step emits them.
const (
	StepStart   EventKind = "step_start"
	TextDelta   EventKind = "text_delta"  // Text is the next piece of the reply
	UsageReport EventKind = "usage"       // Usage is the cost of one request, failed ones included
	Reset       EventKind = "reset"       // the text of this step so far is withdrawn
	ToolCall    EventKind = "tool_call"   // Call is about to run
	ToolResult  EventKind = "tool_result" // Result, which answers Call, is stored
	StepFinish  EventKind = "step_finish"
)

// Event is a live view of a run: a preview, never the record.
type Event struct {
	Kind EventKind
	// Step is the step's index in Turn.Steps.
	Step int
	// CallIndex is the position of Call among the step's calls.
	CallIndex int
	Text      string
	Call      *Call
	Result    *Result
	Usage     Usage
}

func (a *Agent[Tx]) emit(event Event) {
	if a.OnEvent != nil {
		a.OnEvent(event)
	}
}
