package storage

import (
	"time"

	"chief/core"
)

const selectPeople = `SELECT id, surface, name, email, zone, active, checked_at FROM people WHERE `

// Person returns a person, or ErrNotFound.
func (r Reader) Person(id string) (core.Person, error) {
	return one[core.Person](r, selectPeople+`id = $1`, id)
}

// SavePerson stores a person as checked now.
func (tx *Tx) SavePerson(p core.Person) error {
	return tx.exec(`INSERT INTO people (id, surface, name, email, zone, active, checked_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET name = $3, email = $4, zone = $5, active = $6, checked_at = $7`,
		p.ID, p.Surface, p.Name, p.Email, p.Zone, p.Active, tx.Now)
}

// OwnersCheckedBefore lists people with an active task, least recently checked first.
func (r Reader) OwnersCheckedBefore(t time.Time, limit int) ([]core.Person, error) {
	return many[core.Person](r, selectPeople+`checked_at < $1
		AND EXISTS (SELECT 1 FROM tasks WHERE owner = people.id AND state = 'active')
		ORDER BY checked_at LIMIT $2`, t, limit)
}
