package core

import (
	"cmp"
	"strings"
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
	// Secret is the name of a private channel that was named from another channel, where only its Name may be shown.
	Secret string `json:"secret,omitempty"`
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

// Readers names who reads the place: its person, or else its channel.
func (p Place) Readers() string { return cmp.Or(p.Person, p.Channel) }

// Key is equal for two places exactly when a message to either arrives in the same spot.
func (p Place) Key() string {
	return strings.Join([]string{p.Surface, p.Readers(), p.Thread}, ":")
}

// Secrets names the private channels among places, for their owner's eyes only.
func Secrets(places ...Place) string {
	var names []string
	for _, p := range places {
		if p.Secret != "" {
			names = append(names, "Private channel: "+p.Secret)
		}
	}
	return strings.Join(names, "\n")
}

// AsideFor returns the same spot, shown to one person only.
func (p Place) AsideFor(person string) Place {
	p.Person, p.Aside = person, true
	return p
}
