package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/when"
)

const (
	// trustFor is how long a look-up stands in for one that the surface is too busy to answer.
	trustFor = time.Hour
	// recheckAfter is how often someone who has not written is looked up, if a feature asks for that.
	recheckAfter = 15 * time.Minute
	recheckBatch = 25
)

// certainty is how sure a surface must be of what it says of a person.
type certainty int

const (
	remembered certainty = iota // its memory will do
	atHome                      // its memory will do only if the person came through it
	afresh
)

// certaintyFor is strictest with those who come another way: a closed account cannot write on its own surface, but can by mail.
func certaintyFor(run *ledger.Run) certainty {
	switch {
	case run.Kind == ledger.ProfileRun:
		return afresh
	case run.Attended():
		return atHome
	}
	return remembered
}

// identify asks the surface who someone is, and stores what has changed.
func (b *Bot) identify(ctx context.Context, id, surface string, sure certainty) (core.Person, error) {
	r := b.Store.Read(ctx)
	known, err := ledger.GetPerson(r, id)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return known, err
	}
	if sure == atHome && known.Surface != "" && known.Surface != surface {
		sure = afresh
	}
	surface = cmp.Or(known.Surface, surface) // Wherever they write from, only their own surface can vouch for them.
	source, ok := b.Sources[surface]
	if !ok {
		return known, notConfigured(surface)
	}
	lookUp := source.Person
	memory, remembers := source.(Rememberer)
	if remembers && sure == afresh {
		lookUp, remembers = memory.PersonNow, false
	}
	age := r.Now.Sub(known.CheckedAt).Abs() // The clock may have been set back since.
	person, err := lookUp(ctx, id)
	// A memory never overrules what is stored, which another replica may have learnt since.
	disputed := err == nil && remembers && person.Active && known.ID != "" && b.asStored(person, known) != known
	if disputed {
		person, err = memory.PersonNow(ctx, id)
	}
	if err != nil {
		if !known.Active || !disputed && age > trustFor {
			return known, err
		}
		known.Active = b.allowed(known)
		return known, nil
	}
	if person = b.asStored(person, known); person == known && age < recheckAfter {
		return person, nil
	}
	return person, b.Store.WriteIn(ctx, storage.Scope{person.ID}, func(tx *storage.Tx) error { return b.UpdatePerson(tx, person) })
}

// asStored returns a surface's word on a person in the form that compares with their row.
func (b *Bot) asStored(person, known core.Person) core.Person {
	person.Active, person.CheckedAt = person.Active && b.allowed(person), known.CheckedAt
	if zone, err := when.Zone(person.Zone); err == nil {
		person.Zone = zone.String()
	} else {
		person.Zone = b.Zone.String()
	}
	return person
}

// UpdatePerson stores what a surface now says of a person, and has the features follow.
func (b *Bot) UpdatePerson(tx *storage.Tx, person core.Person) error {
	before, err := ledger.GetPerson(tx.Reader, person.ID)
	switch {
	case errors.Is(err, storage.ErrNotFound) && !person.Active:
		return nil // Nothing is kept about people whom chief never served.
	case errors.Is(err, storage.ErrNotFound):
		return ledger.SavePerson(tx, person)
	case err != nil:
		return err
	case !person.Active:
		person.Name, person.Email, person.Zone = before.Name, before.Email, before.Zone
	}
	err = ledger.SavePerson(tx, person)
	for _, f := range b.Features {
		if err == nil && f.PersonChanged != nil {
			err = f.PersonChanged(tx, before, person)
		}
	}
	return err
}

// RecheckPeople looks up a few of the people whom a feature works for, and who have not been seen lately.
func (b *Bot) RecheckPeople(ctx context.Context) error {
	var wanted []string
	for _, f := range b.Features {
		wanted = append(wanted, cmp.Or(f.Recheck, "FALSE"))
	}
	r := b.Store.Read(ctx)
	people, err := storage.Many[core.Person](r.Apart(), ledger.SelectPeople+`checked_at NOT BETWEEN $1 AND $2 AND (`+strings.Join(wanted, " OR ")+`) ORDER BY checked_at LIMIT $3`,
		r.Now.Add(-recheckAfter), r.Now.Add(recheckAfter), recheckBatch)
	for i := 0; err == nil && i < len(people); i++ {
		_, err = b.identify(ctx, people[i].ID, people[i].Surface, remembered)
	}
	return err
}

// ErrNotAllowed is what anyone who may not use chief is told.
const ErrNotAllowed = core.Refusal("Sorry, I work only for full members of this workspace who have been given access.")

// Authorise returns a person of a surface as they are now, or ErrNotAllowed.
func (b *Bot) Authorise(ctx context.Context, surface, id string) (core.Person, error) {
	return admitted(b.identify(ctx, id, surface, afresh))
}

// Admit is Authorise for someone who is acting on that very surface, whose memory of them will do.
func (b *Bot) Admit(ctx context.Context, surface, id string) (core.Person, error) {
	return admitted(b.identify(ctx, id, surface, atHome))
}

func admitted(person core.Person, err error) (core.Person, error) {
	if err == nil && !person.Active {
		err = ErrNotAllowed
	}
	return person, err
}

func (b *Bot) allowed(p core.Person) bool {
	return !b.Store.Surfaces.Of(p.Home()).Members || len(b.AllowedUsers) == 0 || slices.Contains(b.AllowedUsers, p.ID)
}

func notConfigured(surface string) error {
	return &Fault{Kind: Passing, Reason: "chief is not set up for " + surface + "."}
}

// turnAway ends the run of someone who may not use chief.
func (b *Bot) turnAway(ctx context.Context, run *ledger.Run) error {
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error {
		if !run.Attended() {
			return ledger.EndRun(tx, run, queue.Cancelled, "Its owner lost access to chief.")
		}
		asked := run.Input.Text != "" || len(run.Input.Attachments) > 0 || run.Kind == ledger.CommandRun || run.Input.Named
		if err := ledger.RefuseRun(tx, run); err != nil || !asked {
			return err
		}
		body := ledger.Body{Answers: run.Input.Ref}
		if !run.Input.Overheard && !run.ByApp { // These get no word, and only lose the sign that chief is at work.
			body.Plain = string(ErrNotAllowed)
		}
		return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: run.Person, RunID: run.ID, Place: privatePlace(run), Body: body, Progress: run.Preview})
	})
}
