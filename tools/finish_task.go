package tools

import (
	"context"
	"strings"

	"chief/storage"
)

var finishTask = spec{name: "finish_task", bind: typed((*Session).finishTask)}

// Finish is how the model ended a run with finish_task.
type Finish struct {
	Summary      string `json:"summary"`
	Notify       bool   `json:"notify,omitempty"`
	ConditionMet bool   `json:"condition_met,omitempty"`
	Failed       bool   `json:"failed,omitempty"`
}

func (s *Session) finishTask(_ context.Context, in Finish) (commit, error) {
	if strings.TrimSpace(in.Summary) == "" {
		return nil, storage.Refusal("Give a summary: it is your answer.")
	}
	return output("finished"), nil
}
