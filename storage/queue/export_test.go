package queue

import "context"

func (q *Queue) Rescue(ctx context.Context) error { return q.rescue(ctx, false) }
