package tools

import (
	"context"
	"strings"

	"chief/core"
)

var finishTask = spec{name: "finish_task", bind: typed((*Session).finishTask)}

func (s *Session) finishTask(_ context.Context, in core.Ending) (commit, error) {
	if strings.TrimSpace(in.Summary) == "" {
		return nil, core.Refusal("Give a summary: it is your answer.")
	}
	return output("finished"), nil
}
