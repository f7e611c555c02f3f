package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chief/storage"
	"chief/words"
)

const (
	maxPlanSteps = 20
	maxStepTitle = 150
)

var plan = spec{name: "plan", bind: typed((*Session).plan), snapshot: (*Session).planSnapshot}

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

// Models have many words for these, and a plan is not worth a wasted step.
var statuses = map[string]Status{
	"": Pending, "pending": Pending, "todo": Pending, "not_started": Pending,
	"in_progress": InProgress, "running": InProgress, "doing": InProgress, "active": InProgress,
	"done": Complete, "complete": Complete, "completed": Complete,
	"failed": Failed, "error": Failed,
}

var marks = map[Status]string{Pending: "○", InProgress: "◐", Complete: "✓", Failed: "✗"}

// Checklist writes a plan's steps, one to a line.
func (p Plan) Checklist() []string {
	var lines []string
	for _, step := range p.Steps {
		lines = append(lines, marks[step.Status]+" "+step.Title)
	}
	return lines
}

func (s *Session) plan(_ context.Context, p Plan) (commit, error) {
	if len(p.Steps) == 0 || len(p.Steps) > maxPlanSteps {
		return nil, storage.Refusef("A plan has from 1 to %d steps.", maxPlanSteps)
	}
	p.Goal = words.Line(p.Goal, maxStepTitle)
	for i, step := range p.Steps {
		status, ok := statuses[strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(string(step.Status)))]
		if p.Steps[i] = (PlanStep{words.Line(step.Title, maxStepTitle), status}); !ok || p.Steps[i].Title == "" {
			return nil, storage.Refusal("Each step needs a title, and the status pending, in_progress, done or failed.")
		}
	}
	body, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) {
		if err := tx.SavePlan(s.run, body); err != nil || !s.live() {
			return p, err
		}
		if err := tx.DropReceipt(s.run.ID, "plan"); err != nil {
			return nil, err
		}
		return p, tx.Receipt(s.actor, storage.Card{Subject: "plan", Face: storage.Face{Title: "Plan: " + p.Goal, Lines: p.Checklist()}})
	}, nil
}

func (s *Session) planSnapshot(r storage.Reader) (string, error) {
	body, err := r.Plan(s.run)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var p Plan
	if err := json.Unmarshal(body, &p); err != nil || !slices.ContainsFunc(p.Steps, func(step PlanStep) bool { return step.Status != Complete }) {
		return "", err
	}
	return s.Prompts.Render("plan", p)
}
