package core

import (
	"time"

	"chief/when"
)

// DayStart is when the person's day begins, the given number of days from now.
func DayStart(now time.Time, person Person, days int) time.Time {
	y, m, d := now.In(person.Location()).Date()
	noon := time.Date(y, m, d+days, 12, 0, 0, 0, person.Location())
	start := time.Date(y, m, d+days, 0, 0, 0, 0, person.Location())
	if start.Day() != noon.Day() { // The clocks skip this midnight.
		start = start.Add(time.Hour)
	}
	return start
}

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
