package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// addProbes serves /healthz, which says that the process works, and /readyz, which says that messages can reach it too.
func (a *App) addProbes() {
	a.routes.Handle("GET /healthz", probe(a.alive))
	a.routes.Handle("GET /readyz", probe(func(ctx context.Context) error {
		err := a.alive(ctx)
		for _, check := range a.checks {
			err = errors.Join(err, check())
		}
		return err
	}))
}

func (a *App) alive(ctx context.Context) error {
	if err := a.Store.Ping(ctx); err != nil {
		a.log.Error("the database does not answer", "error", err)
		return errors.New("the database does not answer")
	}
	return nil
}

func probe(check func(context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := check(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
