package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/when"
)

const (
	// trustFor is how long a look-up stands in for one that the surface is too busy to answer.
	trustFor = time.Hour
	// recheckAfter is how often the owners of tasks are looked up, in case news of a change was lost.
	recheckAfter = 15 * time.Minute
	recheckBatch = 25
)

// identify asks the surface who someone is now, and stores what has changed.
func (b *Bot) identify(ctx context.Context, id, surface string) (core.Person, error) {
	r := b.Store.Read(ctx)
	known, err := r.Person(id)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return known, err
	}
	surface = cmp.Or(known.Surface, surface) // Wherever they write from, only their own surface can vouch for them.
	source, ok := b.Sources[surface]
	if !ok {
		return known, notConfigured(surface)
	}
	person, err := source.Person(ctx, id)
	if err != nil {
		if !known.Active || r.Now.Sub(known.CheckedAt) > trustFor {
			return known, err
		}
		known.Active = b.allowed(known)
		return known, nil
	}
	person.Active = person.Active && b.allowed(person)
	if zone, err := when.Zone(person.Zone); err == nil {
		person.Zone = zone.String()
	} else {
		person.Zone = b.Zone.String()
	}
	if person.CheckedAt = known.CheckedAt; person == known && r.Now.Sub(known.CheckedAt) < recheckAfter {
		return person, nil
	}
	return person, b.Store.Write(ctx, func(tx *storage.Tx) error { return scheduler.UpdateOwner(tx, person) })
}

// ErrNotAllowed is what anyone who may not use chief is told.
const ErrNotAllowed = core.Refusal("Sorry, I work only for full members of this workspace who have been given access.")

// Authorise returns a person of a surface as they are now, or ErrNotAllowed.
func (b *Bot) Authorise(ctx context.Context, surface, id string) (core.Person, error) {
	person, err := b.identify(ctx, id, surface)
	if err == nil && !person.Active {
		err = ErrNotAllowed
	}
	return person, err
}

func (b *Bot) allowed(p core.Person) bool {
	return p.Surface != core.Slack || len(b.AllowedUsers) == 0 || slices.Contains(b.AllowedUsers, p.ID)
}

func notConfigured(surface string) error {
	return &Fault{Kind: Passing, Reason: "chief is not set up for " + surface + "."}
}

// RecheckOwners looks up a few of the people who have tasks and have not been seen lately.
func (b *Bot) RecheckOwners(ctx context.Context) error {
	owners, err := b.Store.Read(ctx).OwnersCheckedBefore(b.Store.Now().Add(-recheckAfter), recheckBatch)
	for _, owner := range owners {
		if _, err := b.identify(ctx, owner.ID, owner.Surface); err != nil {
			return err
		}
	}
	return err
}

// turnAway ends the run of someone who may not use chief.
func (b *Bot) turnAway(ctx context.Context, run *storage.Run) error {
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		if run.Kind == storage.TaskRun {
			return tx.EndRun(run, storage.Cancelled, "Its owner lost access to chief.")
		}
		asked := run.Input.Text != "" || len(run.Input.Attachments) > 0 || run.Kind == storage.CommandRun || run.Input.Named
		if err := tx.RefuseRun(run); err != nil || !asked || run.Input.Overheard {
			return err
		}
		place := run.Place
		if place.Room() != "" {
			place = asideAt(run)
		}
		return tx.Deliver(&storage.Delivery{Purpose: storage.Answer, Owner: run.Person, RunID: run.ID, Place: place, Body: storage.Body{
			Note: string(ErrNotAllowed), Answers: run.Input.Ref,
		}, Progress: run.Preview})
	})
}
