package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

const (
	maxPlanSteps = 20
	maxStepTitle = 150
)

var planSpec = Spec{Name: "plan", Needs: core.AnyGrant, Inside: true, Bind: Typed(keepPlan), State: (*Session).planSnapshot}

// Models have many words for these, and a plan is not worth a wasted step.
var statuses = map[string]core.Status{
	"": core.Pending, "pending": core.Pending, "todo": core.Pending, "not_started": core.Pending,
	"in_progress": core.InProgress, "running": core.InProgress, "doing": core.InProgress, "active": core.InProgress,
	"done": core.Complete, "complete": core.Complete, "completed": core.Complete,
	"failed": core.Failed, "error": core.Failed,
}

func keepPlan(_ context.Context, s *Session, p core.Plan) (Commit, error) {
	if len(p.Steps) == 0 || len(p.Steps) > maxPlanSteps {
		return nil, core.Refusef("A plan has from 1 to %d steps.", maxPlanSteps)
	}
	p.Goal = words.Line(p.Goal, maxStepTitle)
	for i, step := range p.Steps {
		status, ok := statuses[strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(string(step.Status)))]
		if p.Steps[i] = (core.PlanStep{Title: words.Line(step.Title, maxStepTitle), Status: status}); !ok || p.Steps[i].Title == "" {
			return nil, core.Refusal("Each step needs a title, and the status pending, in_progress, done or failed.")
		}
	}
	body, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	kept := With(p, core.Effect{Plan: &p})
	return func(tx *storage.Tx) (any, error) {
		if err := ledger.SavePlan(tx, s.Run, body); err != nil || !s.Run.Attended() {
			return kept, err
		}
		if err := ledger.DropReceipt(tx, s.Run.ID, "plan"); err != nil {
			return nil, err
		}
		return kept, ledger.Receipt(tx, s.Actor, ledger.Card{Subject: "plan", Face: core.Face{Title: "Plan: " + p.Goal, Lines: p.Checklist()}})
	}, nil
}

func (s *Session) planSnapshot(r storage.Reader) (string, error) {
	body, err := ledger.GetPlan(r, s.Run)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var p core.Plan
	if err := json.Unmarshal(body, &p); err != nil || !slices.ContainsFunc(p.Steps, func(step core.PlanStep) bool { return step.Status != core.Complete }) {
		return "", err
	}
	return s.Prompts.Render("plan", p)
}
