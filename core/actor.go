package core

import (
	"cmp"
	"time"
)

// Actor is a person doing something, and where they are doing it.
type Actor struct {
	Person Person
	// Here is the place that the request came from, if any.
	Here Place
	// Room is as in Audience.
	Room string
	// RunID is the run whose answer shows the receipts; zero if there is none.
	RunID int64
	// WrittenAt is set if the request was delayed on its way.
	WrittenAt time.Time
	Surfaces  Surfaces
}

// Asked returns the time from which the actor's "tomorrow" and "in an hour" count.
func (a Actor) Asked(now time.Time) time.Time { return cmp.Or(a.WrittenAt, now) }

// Audience says whose things the actor may see from where they are.
func (a Actor) Audience() Audience { return Audience{Person: a.Person.ID, Room: a.Room} }

// Conversation names the history of where the actor is.
func (a Actor) Conversation() string { return a.Surfaces.Conversation(a.Here) }

// Home is the person's home or, while they are on a surface with an inbox, that.
func (a Actor) Home() Place {
	if a.Surfaces.Of(a.Here).Inbox {
		return Place{Surface: a.Here.Surface, Person: a.Person.ID}
	}
	return a.Person.Home()
}

// Outward reports whether sending to a place would reach anyone who cannot already read this request's answer.
func (a Actor) Outward(to Place) bool {
	sameRoom := to.Surface == a.Here.Surface && to.Room() != "" && to.Room() == a.Room
	return to.Person != a.Person.ID && !sameRoom
}

// Label names a place as the actor knows it.
func (a Actor) Label(p Place) string {
	name := p.Name
	switch {
	case p.Thread != "" && p.Key() == a.Here.Key():
		return "this thread"
	case p.Person == a.Person.ID:
		name = a.Surfaces.Of(p).Own
	case name == "" && a.Surfaces.Of(p).Members:
		name = "a channel"
	case name == "":
		name = p.Channel
	}
	if p.Thread != "" {
		return "a thread in " + name
	}
	return name
}
