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
	if wanted, err := b.wanted(b.Store.Read(ctx), run); err != nil || !wanted {
		return false, err
	}
	if run.Kind == storage.MessageRun && IsCommand(run.Input.Text) {
		run.Kind = storage.CommandRun
		if run.Place.Room() != "" {
			run.Place = asideAt(run)
		}
	}
	added := false
	err := b.Store.Write(ctx, func(tx *storage.Tx) (err error) {
		added, err = tx.AddRun(run)
		return err
	})
	return added && err == nil, err
}

// wanted keeps out of the database what is none of chief's business.
func (b *Bot) wanted(r storage.Reader, run *storage.Run) (bool, error) {
	switch {
	case run.Input.Overheard:
		return r.InConversation(run.Place)
	case run.Kind == storage.ProfileRun:
		_, err := r.Person(run.Person)
		if errors.Is(err, storage.ErrNotFound) {
			return false, nil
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
