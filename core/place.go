package core

import (
	"cmp"
	"strings"
)

// The surfaces that a Place can be on.
const (
	Slack = "slack"
	Mail  = "mail"
	Web   = "web"
	// Tool is a connected tool that writes. The Channel is its name.
	Tool = "tool"
)

// Place is where a message came from, or where one goes.
type Place struct {
	Surface string `json:"surface"`
	// Person is set when only that person reads the place: their DM or mailbox.
	Person string `json:"person,omitempty"`
	// Channel is the surface's address for the place: a channel id or a mail
	// address. With a Person it may be empty, and the surface looks it up.
	Channel string `json:"channel,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Name is how people know a channel or a person.
	Name string `json:"name,omitempty"`
	// Aside marks a passing remark that Person alone sees inside Channel.
	Aside bool `json:"aside,omitempty"`
	// ReplyURL is a short-lived way to answer an aside, where the surface gave one.
	ReplyURL string `json:"reply_url,omitempty"`
}

// Scan implements sql.Scanner.
func (p *Place) Scan(src any) error { return ScanJSON(p, src) }

// Room names the shared channel that the place is in. It is empty for a place that one person reads.
func (p Place) Room() string {
	if p.Person != "" {
		return ""
	}
	return p.Channel
}

// Conversation names the history that the place belongs to: a whole DM, or else one thread.
func (p Place) Conversation() string {
	if p.Person != "" && p.Surface == Slack {
		return p.Surface + ":" + p.Person
	}
	return p.Key()
}

// Key is equal for two places exactly when a message to either arrives in the same spot.
func (p Place) Key() string {
	return strings.Join([]string{p.Surface, cmp.Or(p.Person, p.Channel), p.Thread}, ":")
}

// AsideFor returns the same spot, shown to one person only.
func (p Place) AsideFor(person string) Place {
	p.Person, p.Aside = person, true
	return p
}

// Audience says whose things a run may see.
type Audience struct {
	// Person is who the run works for.
	Person string
	// Room is empty when only Person will read the output, and the run sees all
	// that they own. Otherwise it sees only what was made in that room.
	Room string
}

// Private reports whether only the person will read the output.
func (a Audience) Private() bool { return a.Room == "" }
