package storage

import (
	"math/rand/v2"
	"slices"
	"time"
)

// NewID returns an id that is free in the table and easy to type: a letter for
// its kind, a digit so that it is never a word, and three or more characters
// that cannot be mistaken for one another. Ids are not secrets.
func (tx *Tx) NewID(table string, kind byte) (string, error) {
	const digits, alphabet = "23456789", "23456789abcdefghjkmnpqrstuvwxyz"
	pick := func(from string) byte { return from[rand.IntN(len(from))] }
	id := []byte{kind, pick(digits), pick(alphabet), pick(alphabet)}
	for {
		id = append(id, pick(alphabet))
		if mine, err := tx.reserve(table + string(id)); err != nil {
			return "", err
		} else if !mine {
			continue
		}
		taken, err := One[bool](tx.Reader, `SELECT EXISTS (SELECT 1 FROM `+table+` WHERE id = $1)`, string(id))
		if err != nil || !taken {
			return string(id), err
		}
	}
}

// reserve keeps a name from the writes that go on beside this one, unless one of them has it.
func (tx *Tx) reserve(name string) (bool, error) {
	if tx.fence == nil {
		return true, nil
	} else if slices.Contains(tx.pipeline.reserved, name) {
		return false, nil
	}
	tx.pipeline.reserved = append(tx.pipeline.reserved, name)
	return One[bool](tx.Reader, `SELECT pg_try_advisory_xact_lock(hashtextextended(current_schema() || $1, 0))`, name)
}

// Once reports whether this is the first time that key was given. It is how a
// person is told something once.
func (tx *Tx) Once(key string) (bool, error) { return tx.OnceUntil(key, tx.Now) }

// OnceUntil is Once for a key that pruning must spare until a later time.
func (tx *Tx) OnceUntil(key string, until time.Time) (bool, error) {
	return tx.Changes(`INSERT INTO once (key, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key, until)
}
