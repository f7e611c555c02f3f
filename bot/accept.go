package bot

import (
	"context"
	"errors"
	"regexp"

	"chief/storage"
)

var commandPrefix = regexp.MustCompile(`^\s*!\pL`)

// IsCommand reports whether a message is a command, such as "!tasks".
func IsCommand(text string) bool { return commandPrefix.MatchString(text) }

// Accept stores what a surface received, and reports whether it is new work.
// Once it has returned without an error, the surface may acknowledge: the
// person will get an answer or a notice, whatever happens to this process.
func (b *Bot) Accept(ctx context.Context, run *storage.Run) (bool, error) {
	if wanted, err := classify(b.Store.Read(ctx), run); err != nil || !wanted {
		return false, err
	}
	added := false
	err := b.Store.Write(ctx, func(tx *storage.Tx) (err error) {
		added, err = tx.AddRun(run)
		return err
	})
	return added && err == nil, err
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
	}
	return true, nil
}

// asideAt is where a remark for a run's person alone goes: next to their message.
func asideAt(run *storage.Run) storage.Place {
	place := run.Place.AsideFor(run.Person)
	if place.Thread == run.Input.Ref {
		place.Thread = "" // The thread does not exist yet, so nothing in it would be seen.
	}
	return place
}
