package ledger

import (
	"chief/core"
	"chief/storage"
)

// PeopleAt lists the people of a surface whose mail address this was when they were last looked up.
func PeopleAt(r storage.Reader, surface, address string) ([]core.Person, error) {
	return storage.Many[core.Person](r, SelectPeople+`surface = $1 AND lower(email) = lower($2) ORDER BY id`, surface, address)
}

// SelectPeople begins a query for people.
const SelectPeople = `SELECT id, surface, name, email, zone, active, checked_at FROM people WHERE `

// GetPerson returns a person, or ErrNotFound.
func GetPerson(r storage.Reader, id string) (core.Person, error) {
	return storage.One[core.Person](r, SelectPeople+`id = $1`, id)
}

// SavePerson stores a person as checked now.
func SavePerson(tx *storage.Tx, p core.Person) error {
	return tx.Exec(`INSERT INTO people (id, surface, name, email, zone, active, checked_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET name = $3, email = $4, zone = $5, active = $6, checked_at = $7`,
		p.ID, p.Surface, p.Name, p.Email, p.Zone, p.Active, tx.Now)
}

// Expose notes that outside text may have found its way into what is stored for a person: a note, a
// todo, a title. The model is shown those things, so from then on each of their runs is exposed.
func Expose(tx *storage.Tx, person string) error {
	tx.Needs(person)
	return tx.Exec(`UPDATE people SET exposed = TRUE WHERE id = $1 AND NOT exposed`, person)
}

// Exposed reports whether Expose has been called for a person.
func Exposed(r storage.Reader, person string) (bool, error) {
	return r.Exists(`people WHERE id = $1 AND exposed`, person)
}

// ActorOf returns a person who is nowhere in particular, or ErrNotFound.
func ActorOf(r storage.Reader, id string) (core.Actor, error) {
	person, err := GetPerson(r, id)
	return r.Actor(person), err
}
