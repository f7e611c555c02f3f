package todos

import (
	"cmp"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// DefaultList is where a todo goes when no list is named.
const DefaultList = "todos"

// everyonesNames are what anyone may call a list of their own. A todo must never slip onto another's list of such a name.
var everyonesNames = []string{DefaultList, "todo", "tasks", "personal", "private", "mine", "inbox", "home", "work", "today", "later"}

// Shelf is the lists that an actor can see.
type Shelf struct {
	lists []List
	actor core.Actor
}

// Lists returns the lists that the actor can see from where they are.
func Lists(r storage.Reader, actor core.Actor) (Shelf, error) {
	lists, err := readLists(r, actor.Audience())
	for i, list := range lists {
		if lists[i].Label = list.Name; list.Owner != actor.Person.ID {
			lists[i].Label = list.OwnerName + "'s " + list.Name
		} else if room := slices.IndexFunc(list.Readers, func(r ListReader) bool { return r.ID == list.Room }); room >= 0 && list.Room != actor.Room {
			lists[i].Label += " in " + list.Readers[room].Name
		}
	}
	return Shelf{lists, actor}, err
}

// get returns the list with an id, or else the zero List.
func (s Shelf) get(id string) List {
	if i := slices.IndexFunc(s.lists, func(l List) bool { return l.ID == id }); i >= 0 {
		return s.lists[i]
	}
	return List{}
}

// Name returns what the actor calls a list.
func (s Shelf) Name(id string) string { return s.get(id).Label }

// Describe names a list and says whether others read it.
func (s Shelf) Describe(id string) string {
	list := s.get(id)
	switch {
	case len(list.Readers) == 0:
		return list.Label
	case list.Owner != s.actor.Person.ID || s.actor.Room != "": // Who else reads it is its owner's business.
		return list.Label + " (shared)"
	}
	return list.Label + " (shared with " + names(list.Readers) + ")"
}

// Find returns the list with the given id, label or name. The actor's own come first.
func (s Shelf) Find(name string) (List, bool) {
	name = strings.Join(strings.Fields(name), " ")
	for _, match := range []func(List) bool{
		func(l List) bool { return l.ID == name || strings.EqualFold(l.Label, name) },
		func(l List) bool {
			return strings.EqualFold(l.Name, name) && !slices.Contains(everyonesNames, l.Name)
		},
	} {
		if i := slices.IndexFunc(s.lists, match); i >= 0 {
			return s.lists[i], true
		}
	}
	return List{}, false
}

// findOrMakeList makes a list that is private, or, in a channel, shared with that channel.
func findOrMakeList(tx *storage.Tx, actor core.Actor, name string) (List, error) {
	shelf, err := Lists(tx.Reader, actor)
	if list, ok := shelf.Find(name); err != nil || ok {
		return list, err
	}
	list := List{Owner: actor.Person.ID, Room: actor.Room, Name: strings.ToLower(words.Line(name, maxListName))}
	if own, err := storage.One[int](tx.Reader, `SELECT count(*) FROM lists WHERE owner = $1`, list.Owner); err != nil || own >= maxLists {
		return list, cmp.Or(err, core.Refusef("One person can have at most %d lists.", maxLists))
	}
	if actor.Room != "" {
		list.Readers = []ListReader{{ID: actor.Room, Name: cmp.Or(actor.Here.Name, "a channel")}}
	}
	return list, insertList(tx, &list)
}
