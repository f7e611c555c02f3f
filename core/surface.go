// Package core is chief's vocabulary: people, places, grants, effects and what cards show. It does no I/O.
package core

import "fmt"

// The names of the surfaces, as they are stored in a Place. They are for addressing: the
// kernel and storage ask a Surface what it can do, and the linter keeps these names out of them.
const (
	Slack = "slack"
	Mail  = "mail"
	Web   = "web"
)

// Surface is what a surface declares of itself. The zero value can do nothing but send.
type Surface struct {
	Name string
	// Own is what a person calls their own place there, and Help introduces the commands.
	Own, Help string

	// Edits is set if what was sent has working buttons, and can be rewritten.
	Edits bool
	// ReadsBack is set if what was sent can be found and removed again. Elsewhere, what may have reached others is never repeated.
	ReadsBack bool
	// Letters is set if each message stands alone, like a mail: it has a subject, carries its files and keeps no order.
	Letters bool
	// Members is set if its people belong to the workspace, and can be looked up.
	Members bool
	// Threads is set if a message outside any thread begins one.
	Threads bool
	// OneHistory is set if all threads of a person's own place are one conversation.
	OneHistory bool
	// Inbox is set if whoever is there, from whatever surface, is told things there.
	Inbox bool
	// ExplainsWaits is set if people there expect an answer within seconds, and only a message can tell them why none has come.
	ExplainsWaits bool

	// Tries is how often a delivery that meets passing faults is tried again, at most a minute apart.
	Tries int
}

// Surfaces are all that chief has, whether or not they are set up.
type Surfaces []Surface

// Of returns the surface that a place is on. One that is not known has no name, and can do nothing.
func (all Surfaces) Of(p Place) Surface {
	for _, s := range all {
		if s.Name == p.Surface {
			return s
		}
	}
	return Surface{}
}

// Check fails for a place on a surface that is not known.
func (all Surfaces) Check(p Place) error {
	if all.Of(p).Name == "" {
		return fmt.Errorf("unknown surface %q", p.Surface)
	}
	return nil
}

// Conversation names the history that a place belongs to: a whole DM, or else one thread.
func (all Surfaces) Conversation(p Place) string {
	if p.Person != "" && all.Of(p).OneHistory {
		return p.Surface + ":" + p.Person
	}
	return p.Key()
}

// Unrepeatable reports whether a message to a place must not be sent again when nobody knows whether it arrived.
func (all Surfaces) Unrepeatable(p Place) bool { return p.Person == "" && !all.Of(p).ReadsBack }
