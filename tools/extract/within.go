package extract

import "context"

// within gives up on read when ctx ends or time runs out, and answers a panic with broken, since the libraries that
// are fed a stranger's file take no deadline.
func within(ctx context.Context, broken error, read func(context.Context) (Content, error)) (Content, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	type outcome struct {
		content Content
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- outcome{err: broken}
			}
		}()
		content, err := read(ctx)
		done <- outcome{content, err}
	}()
	select {
	case o := <-done:
		return o.content, o.err
	case <-ctx.Done():
		return Content{}, errTooSlow
	}
}
