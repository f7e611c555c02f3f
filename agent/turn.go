package agent

import (
	"cmp"
	"slices"
)

// Turn is one prompt and all that the agent did about it.
type Turn struct {
	// History holds earlier turns.
	History []Message `json:"history,omitempty"`
	Prompt  Message   `json:"prompt,omitzero"`
	// Steps are those stored so far. Run resumes after them.
	Steps []Step `json:"steps,omitempty"`
}

// Step is one model reply and what came of it, or else a message that was added to the prompt.
type Step struct {
	// Added came while the turn was under way. The unfinished calls before it are never made.
	Added *Message `json:"added,omitempty"`
	// Reply's Usage includes the garbled attempts that preceded it.
	Reply Reply `json:"reply,omitzero"`
	// Results are indexed by call. One that is not stored yet is nil, or past the end.
	Results []*Result `json:"results,omitempty"`
	// Objection is why Agent.Review refused this reply as the answer.
	Objection string `json:"objection,omitempty"`
}

// Prompts returns the prompt and the messages that were added to it.
func (t *Turn) Prompts() []*Message {
	prompts := []*Message{&t.Prompt}
	for _, step := range t.Steps {
		if step.Added != nil {
			prompts = append(prompts, step.Added)
		}
	}
	return prompts
}

// sinceAdded returns the steps after the last added message.
func sinceAdded(steps []Step) []Step {
	for n, step := range slices.Backward(steps) {
		if step.Added != nil {
			return steps[n+1:]
		}
	}
	return steps
}

// Answer returns the text of the last step, unless the review objected to it.
func (t Turn) Answer() string {
	if len(t.Steps) == 0 {
		return ""
	}
	last := t.Steps[len(t.Steps)-1]
	if last.Objection != "" {
		return ""
	}
	return last.Reply.Message.Text()
}

// Messages returns the prompt and the steps as history for later turns. A call that never
// finished gets the error Interrupted. A refused answer and its objection are left out,
// because the person neither read the one nor wrote the other.
func (w Wording) Messages(t Turn) []Message {
	messages := []Message{t.Prompt}
	for _, step := range t.Steps {
		if step.Objection == "" {
			messages = append(messages, step.messages(w.Interrupted)...)
		}
	}
	return messages
}

// messages returns the reply and the message that responds to it, if any does.
func (s Step) messages(interrupted string) []Message {
	if s.Added != nil {
		return []Message{{Role: s.Added.Role, Parts: slices.Clone(s.Added.Parts)}}
	} else if s.Objection != "" {
		return []Message{s.Reply.Message, Text(User, s.Objection)}
	}
	calls := s.Reply.Message.Calls()
	if len(calls) == 0 {
		return []Message{s.Reply.Message}
	}
	results := Message{Role: User}
	for i, call := range calls {
		result := call.failed(cmp.Or(interrupted, "interrupted"))
		if stored := s.result(i); stored != nil {
			result = *stored
		}
		results.Parts = append(results.Parts, Part{Result: &result})
	}
	return []Message{s.Reply.Message, results}
}

func (s Step) result(call int) *Result {
	if call < len(s.Results) {
		return s.Results[call]
	}
	return nil
}

// Final reports whether the step is an accepted answer.
func (s Step) Final() bool {
	return s.Added == nil && s.Objection == "" && len(s.Reply.Message.Calls()) == 0
}

// unfinished returns the indexes of the calls that have no result.
func (s Step) unfinished() []int {
	var indexes []int
	for i := range s.Reply.Message.Calls() {
		if s.result(i) == nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
