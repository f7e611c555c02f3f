package core

// Plan is the model's list of steps.
type Plan struct {
	Goal  string     `json:"goal"`
	Steps []PlanStep `json:"steps"`
}

// PlanStep is one step of a plan.
type PlanStep struct {
	Title  string `json:"title"`
	Status Status `json:"status,omitempty"`
}

// Status is how far a step of a plan, or a call, has got.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Complete   Status = "done"
	Failed     Status = "failed"
)

var marks = map[Status]string{Pending: "○", InProgress: "◐", Complete: "✓", Failed: "✗"}

// Checklist writes a plan's steps, one to a line.
func (p Plan) Checklist() []string {
	var lines []string
	for _, step := range p.Steps {
		lines = append(lines, marks[step.Status]+" "+step.Title)
	}
	return lines
}
