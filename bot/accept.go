package bot

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"chief/core"
	"chief/storage"
)

var commandPrefix = regexp.MustCompile(`^\s*!\pL`)

// IsCommand reports whether a message is a command, such as "!tasks".
func IsCommand(text string) bool { return commandPrefix.MatchString(text) }

// Accept stores what a surface received, in one transaction, and gives an ID to each run that is new work.
// Once it has returned without an error, the surface may acknowledge: the
// person will get an answer or a notice, whatever happens to this process.
func (b *Bot) Accept(ctx context.Context, runs ...*storage.Run) error {
	r := b.Store.Read(ctx)
	if !slices.ContainsFunc(runs, func(run *storage.Run) bool {
		wanted, err := classify(r, new(*run))
		return wanted || err != nil
	}) {
		return nil // Most of what is said in a channel is not worth the write lock.
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		for _, run := range runs {
			if _, err := AcceptIn(tx, run); err != nil {
				return err
			}
		}
		return nil
	})
}

// AcceptIn is Accept for a surface that keeps rows of its own, which must commit together with the run.
func AcceptIn(tx *storage.Tx, run *storage.Run) (bool, error) {
	if wanted, err := classify(tx.Reader, run); err != nil || !wanted {
		return false, err
	}
	return tx.AddRun(run)
}

// classify settles what kind of run something is, and keeps out of the database what is none of chief's business.
func classify(r storage.Reader, run *storage.Run) (wanted bool, err error) {
	switch run.Kind {
	case storage.MessageRun:
		return classifyMessage(r, run)
	case storage.ProfileRun:
		if _, err = r.Person(run.Person); errors.Is(err, storage.ErrNotFound) {
			return false, nil
		}
	}
	return err == nil, err
}

func classifyMessage(r storage.Reader, run *storage.Run) (wanted bool, err error) {
	command := IsCommand(run.Input.Text)
	if relayed, err := answersRelay(r, run); err != nil {
		return false, err
	} else if relayed && !command {
		run.Kind = storage.RelayRun
		return true, nil
	}
	if run.Input.Overheard {
		if ours, err := r.InConversation(run.Place); err != nil || !ours || run.Input.Elsewhere {
			return false, err
		}
	}
	switch {
	case command:
		run.Kind = storage.CommandRun
		if run.Place.Room() != "" {
			run.Place = asideAt(run)
		}
	case stopWord.MatchString(run.Input.Text):
		runs, err := stoppable(r, run)
		if len(runs) > 0 { // Otherwise it may mean a task, which the model can work out.
			run.Kind = storage.StopRun
		}
		return err == nil, err
	case isPlainReminder(r, run):
		run.Lane = "reminders:" + run.Person // "In two minutes" cannot wait behind half an hour of research.
	}
	return true, nil
}

// asideAt is where a remark for a run's person alone goes: next to their message.
func asideAt(run *storage.Run) core.Place {
	place := run.Place.AsideFor(run.Person)
	if place.Thread == run.Input.Ref {
		place.Thread = "" // The thread does not exist yet, so nothing in it would be seen.
	}
	return place
}
