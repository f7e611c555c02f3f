package bot

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
	"chief/words"
)

// stopWord leaves "no, cancel that" to the model, since that may mean what has just been made.
var stopWord = regexp.MustCompile(`(?i)^[\s\pP]*(?:(?:(?:no+|nope|wait|oh|oops|ok|okay|actually|sorry|just|please|stop)[\s\pP]+)*stop|(?:please\s+)?cancel)` +
	`(?:[\s,]+(?:it|that|now|please))*[\s\pP]*$`)

// stoppable lists the runs that a request to stop means: its person's own in its
// thread, or joined from there, or, if it begins a thread of a DM, in the whole DM.
func stoppable(r storage.Reader, request *ledger.Run) ([]ledger.Run, error) {
	runs, err := ledger.OpenRuns(r, request.Person)
	underway, readErr := ledger.Underway(r, request.Person, request.Place, maxUnderway)
	return slices.DeleteFunc(runs, func(run ledger.Run) bool {
		if written := request.Input.WrittenAt; !written.IsZero() && run.Written().Sub(written) >= time.Second {
			return true // The request was held up, and this was asked for after it was written.
		}
		at := run.Place
		if at.Aside { // A command in a channel, which is answered beside its message.
			at.Person, at.Thread = "", cmp.Or(at.Thread, run.Input.Ref)
		}
		whole := request.Place.Thread == request.Input.Ref ||
			slices.ContainsFunc(underway, func(m ledger.Run) bool {
				return m.Follows && m.Lane == run.Lane && m.Place.Thread == request.Place.Thread
			})
		return r.Surfaces.Conversation(at) != r.Surfaces.Conversation(request.Place) || !whole && at.Thread != request.Place.Thread
	}), cmp.Or(err, readErr)
}

// stop marks the runs, so that they stop wherever they are worked and however often they are resumed. Each then answers for itself.
func stop(ctx context.Context, b *Bot, request *ledger.Run, _ core.Person) error {
	err := b.Store.WriteIn(ctx, request.Scope(), func(tx *storage.Tx) error {
		runs, err := stoppable(tx.Reader, request)
		if err != nil {
			return err
		}
		var said ledger.Body
		if request.Input.Text != "" {
			said.Plain = "That had already finished."
		}
		for _, run := range runs {
			if run.ID > request.ID {
				continue // It was asked for afterwards.
			}
			if err := ledger.RequestStop(tx, run.ID); err != nil {
				return err
			}
			said.Plain = ""
		}
		return answer(tx, request, queue.Done, said)
	})
	return errors.Join(err, b.haltStopped(ctx))
}

// haltStopped interrupts the marked runs that this process is working.
func (b *Bot) haltStopped(ctx context.Context) error {
	ids, err := ledger.StoppingRuns(b.Store.Read(ctx))
	for _, id := range ids {
		if halt, ok := b.atWork.Load(id); ok {
			halt.(context.CancelCauseFunc)(ledger.ErrStopped)
		}
	}
	return err
}

// cutOff is an error that ended a reply, with what had been written of that.
type cutOff struct {
	error
	text string
}

func (c cutOff) Unwrap() error { return c.error }

// stopped ends a run that its person stopped, with what it had written and done by then.
func (b *Bot) stopped(tx *storage.Tx, run *ledger.Run, cause error) error {
	if err := passOver(tx, run); err != nil {
		return err
	} else if deleted, err := ledger.IsForgotten(tx.Reader, run); err != nil {
		return err
	} else if deleted {
		return withdrawn(tx, run)
	}
	turn, err := storedTurn(tx.Reader, run)
	if err != nil {
		return err
	}
	outcome := tools.OutcomeOf(turn.Steps)
	cut, _ := errors.AsType[cutOff](cause)
	body, lead := ledger.Body{Plain: "Stopped. I had not done anything yet."}, "Stopped."
	if text := words.Paragraphs(written(turn.Steps, outcome), strings.TrimSpace(cut.text)); text != "" {
		lead = "Stopped. What I had written is below; say “continue” for the rest."
		body.Plain = lead
		body.Markdown = words.Paragraphs(slices.Insert(outcome.Corrections(), 0, guarded(tx.Reader, run, b.Tools.Named(text)))...)
	}
	if len(outcome.Did) > 0 {
		body.Plain = words.Lines(lead+" These steps were already done:", words.Bullets(outcome.Did...))
	}
	if err := enclose(tx.Reader, run, &body); err != nil {
		return err
	}
	return b.conclude(tx, run, queue.Cancelled, body)
}
