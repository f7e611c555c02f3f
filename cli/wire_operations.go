package cli

import (
	"context"
	"time"
)

func (w *wiring) addOperations() error {
	w.routes.HandleFunc("GET /metrics", w.serveMetrics)
	store, retention := w.Store, time.Duration(w.cfg.RetentionDays)*24*time.Hour
	w.chores = append(w.chores,
		chore{"count finished work", 5 * time.Minute, store.Tally}, // So that no scrape finds much left to count.
		chore{"prune", time.Hour, func(ctx context.Context) error { return store.Prune(ctx, retention) }},
	)
	return nil
}
