package cli

import (
	"context"
	"runtime/debug"

	"chief/memory"
	"chief/storage/queue"
)

// heapLimiter returns how to tell Go's collector of the budget. A lower GOMEMLIMIT stays in force.
func heapLimiter() func(int64) {
	ceiling := debug.SetMemoryLimit(-1)
	return func(limit int64) { debug.SetMemoryLimit(min(limit, ceiling)) }
}

// workers are the bot's, within the budget.
func (a *App) workers() queue.Workers {
	w := a.Bot.Workers()
	run, deliver := w.Run, w.Deliver
	w.Run = func(ctx context.Context, id int64) error { return run(memory.With(ctx, a.Memory), id) }
	w.Deliver = func(ctx context.Context, id int64) error { return deliver(memory.With(ctx, a.Memory), id) }
	return w
}
