package core

// Actor is a person doing something, and where they are doing it.
type Actor struct {
	Person Person
	// Here is the place that the request came from, if any.
	Here Place
	// Room is as in Audience.
	Room string
	// RunID is the run whose answer shows the receipts; zero if there is none.
	RunID int64
}

// Audience says whose things the actor may see from where they are.
func (a Actor) Audience() Audience { return Audience{Person: a.Person.ID, Room: a.Room} }

// Home is the person's home or, while they are in the web page, its inbox.
func (a Actor) Home() Place {
	if a.Here.Surface == Web {
		return Place{Surface: Web, Person: a.Person.ID}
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
	case p.Person == a.Person.ID && p.Surface == Mail:
		name = "your mailbox"
	case p.Person == a.Person.ID && p.Surface == Web:
		name = "your web page"
	case p.Person == a.Person.ID:
		name = "your DM"
	case name == "":
		name = p.Channel
	}
	if p.Thread != "" {
		return "a thread in " + name
	}
	return name
}
