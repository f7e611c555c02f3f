package core

// Ending is how the model ended a run with finish_task.
type Ending struct {
	Summary      string `json:"summary"`
	Notify       bool   `json:"notify,omitempty"`
	ConditionMet bool   `json:"condition_met,omitempty"`
	Failed       bool   `json:"failed,omitempty"`
}

// Source is a page that a run read.
type Source struct {
	Title string `json:"title,omitempty"`
	URL   string `json:"url"`
}
