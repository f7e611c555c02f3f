package storage

import (
	"time"

	"chief/scheduler/when"
)

// Person is someone that chief works for, as their surface last described them.
type Person struct {
	ID      string `db:"id"`
	Surface string `db:"surface"`
	Name    string `db:"name"`
	Email   string `db:"email"`
	Zone    string `db:"zone"`
	// Active is false for anyone who may not use chief.
	Active    bool      `db:"active"`
	CheckedAt time.Time `db:"checked_at"`
}

const selectPeople = `SELECT id, surface, name, email, zone, active, checked_at FROM people WHERE `

// Home is where the person is told things: their DM.
func (p Person) Home() Place { return Place{Surface: p.Surface, Person: p.ID} }

// Location is the person's time zone.
func (p Person) Location() *time.Location {
	zone, err := when.Zone(p.Zone)
	if err != nil {
		return time.UTC // Zones are checked before they are stored.
	}
	return zone
}

// Person returns a person, or ErrNotFound.
func (r Reader) Person(id string) (Person, error) {
	return one[Person](r, selectPeople+`id = $1`, id)
}

// SavePerson stores a person as checked now.
func (tx *Tx) SavePerson(p Person) error {
	return tx.exec(`INSERT INTO people (id, surface, name, email, zone, active, checked_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET name = $3, email = $4, zone = $5, active = $6, checked_at = $7`,
		p.ID, p.Surface, p.Name, p.Email, p.Zone, p.Active, tx.Now)
}

// OwnersCheckedBefore lists people with an active task, least recently checked first.
func (r Reader) OwnersCheckedBefore(t time.Time, limit int) ([]Person, error) {
	return many[Person](r, selectPeople+`checked_at < $1
		AND EXISTS (SELECT 1 FROM tasks WHERE owner = people.id AND state = 'active')
		ORDER BY checked_at LIMIT $2`, t, limit)
}
