package bot

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"chief/storage"
	"chief/tools"
	"chief/words"
)

var (
	stopWord   = regexp.MustCompile(`(?i)^[\s\pP]*(?:please\s+)?(?:stop|cancel)(?:[\s,]+(?:it|that|now|please))*[\s\pP]*$`)
	errStopped = errors.New("the person stopped the run")
)

// stoppable lists the runs that a request to stop means: its person's own in
// its thread or, if it begins a thread of a DM, in the whole DM.
func stoppable(r storage.Reader, request *storage.Run) ([]storage.Run, error) {
	runs, err := r.OpenRuns(request.Person, request.Place)
	if request.Place.Thread == request.Input.Ref {
		return runs, err
	}
	return slices.DeleteFunc(runs, func(run storage.Run) bool { return run.Place.Thread != request.Place.Thread }), err
}

// stop marks the runs, so that they stop wherever they are worked and however often they are resumed. Each then answers for itself.
func (b *Bot) stop(ctx context.Context, request *storage.Run) error {
	err := b.Store.Write(ctx, func(tx *storage.Tx) error {
		runs, err := stoppable(tx.Reader, request)
		if err != nil {
			return err
		}
		var said storage.Body
		if request.Input.Text != "" {
			said.Note = "That had already finished."
		}
		for _, run := range runs {
			if run.ID > request.ID {
				continue // It was asked for afterwards.
			}
			if err := tx.RequestStop(run.ID); err != nil {
				return err
			}
			said.Note = ""
		}
		return answer(tx, request, storage.Done, said)
	})
	return errors.Join(err, b.haltStopped(ctx))
}

// haltStopped interrupts the marked runs that this process is working.
func (b *Bot) haltStopped(ctx context.Context) error {
	ids, err := b.Store.Read(ctx).StoppingRuns()
	for _, id := range ids {
		if halt, ok := b.atWork.Load(id); ok {
			halt.(context.CancelCauseFunc)(errStopped)
		}
	}
	return err
}

// stopped ends a run that its person stopped, saying what it had done by then.
func (b *Bot) stopped(tx *storage.Tx, run *storage.Run) error {
	var did []string
	if len(run.Prompt) > 0 {
		turn, err := storedTurn(tx.Reader, run)
		if err != nil {
			return err
		}
		did = tools.OutcomeOf(turn.Steps).Did
	}
	note := "Stopped. I had not done anything yet."
	if len(did) > 0 {
		note = words.Lines("Stopped. These steps were already done:", words.Bullets(did...))
	}
	return b.conclude(tx, run, storage.Cancelled, storage.Body{Note: note})
}
