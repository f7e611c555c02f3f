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

// Act is a kind of change that a person may be told of, such as sending a mail.
type Act struct {
	// What names one, as in "a mail". Denial is the Markdown which says that there was none,
	// and is added unless an act with the same Denial was done.
	What   string `json:"what"`
	Denial string `json:"denial"`
}

// Effect is what a tool call came to. It is stored with the call's result, and all that
// code later says or decides about the call comes from it, never from what the model was shown.
type Effect struct {
	// Changed are the acts that the call did, and Refused is the one that it tried in vain.
	Changed []Act `json:"changed,omitempty"`
	Refused Act   `json:"refused,omitzero"`
	// Did says in a few words what a call that worked did.
	Did string `json:"did,omitempty"`

	// Outside is set if the result may hold text that the person did not write, and Links are the addresses in that.
	Outside bool     `json:"outside,omitempty"`
	Links   []string `json:"links,omitempty"`
	// Looked is set if a search or a read worked. Blind is why one failed.
	Looked bool   `json:"looked,omitempty"`
	Blind  string `json:"blind,omitempty"`
	// Sources are the pages that were read, and Consulted the team's files.
	Sources   []Source `json:"sources,omitempty"`
	Consulted []string `json:"consulted,omitempty"`
	// Caveat is a limit that the call met, which the answer's readers must hear of.
	Caveat string `json:"caveat,omitempty"`

	Plan *Plan `json:"plan,omitempty"`
	// Ending and Moved end the run: with that answer, or because it goes on in private.
	Ending *Ending `json:"ending,omitempty"`
	Moved  bool    `json:"moved,omitempty"`
}

// Scan implements sql.Scanner.
func (e *Effect) Scan(src any) error { return ScanJSON(e, src) }
