package web

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
)

// problem turns an error into problem details that the caller may read.
func (s *Server) problem(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*huma.ErrorModel](err); ok || err == nil {
		return err
	}
	if refusal, ok := errors.AsType[core.FieldRefusal](err); ok {
		return api.Invalid("body."+refusal.Field, refusal.Error())
	}
	if core.IsRefusal(err) {
		return huma.Error409Conflict(bot.Explain(err))
	}
	if _, ok := errors.AsType[*bot.Fault](err); ok {
		return huma.Error503ServiceUnavailable(bot.Explain(err))
	}
	if ctx.Err() == nil {
		s.Log.Error("a request failed", "error", err)
	}
	return huma.Error500InternalServerError(bot.Explain(err))
}

func statusOf(problem error) int {
	model, _ := errors.AsType[*huma.ErrorModel](problem)
	return model.Status
}

func refuse(w http.ResponseWriter, status int, detail string) {
	writeProblem(w, huma.NewError(status, detail))
}

// writeProblem answers a request that did not get as far as huma.
func writeProblem(w http.ResponseWriter, problem error) {
	if extra, ok := errors.AsType[huma.HeadersError](problem); ok {
		maps.Copy(w.Header(), extra.GetHeaders())
	}
	model, _ := errors.AsType[*huma.ErrorModel](problem)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(model.Status)
	_ = json.NewEncoder(w).Encode(model) // Only the connection could fail.
}

// withoutValues keeps a problem from repeating the request, which can hold megabytes of files.
func withoutValues(_ huma.Context, _ string, body any) (any, error) {
	if model, ok := body.(*huma.ErrorModel); ok {
		for _, detail := range model.Errors {
			detail.Value = nil
		}
	}
	return body, nil
}
