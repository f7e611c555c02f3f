package storage

import (
	"time"

	"chief/core"
)

// IdempotencyLife is how long a request is at least known by its key.
const IdempotencyLife = 24 * time.Hour

// KeyedRequest is an API request that came with an idempotency key, and what it was answered.
type KeyedRequest struct {
	Person string `db:"person"`
	Key    string `db:"key"`
	// Fingerprint tells a repeat from another request with the same key.
	Fingerprint string    `db:"fingerprint"`
	Response    core.JSON `db:"response"`
}

// KeyedRequest returns a person's request with the key, or ErrNotFound.
func (r Reader) KeyedRequest(person, key string) (KeyedRequest, error) {
	return one[KeyedRequest](r, `SELECT person, key, fingerprint, response FROM idempotency WHERE person = $1 AND key = $2`, person, key)
}

// AddKeyedRequest belongs in the transaction of the request's own writes.
func (tx *Tx) AddKeyedRequest(k KeyedRequest) error {
	return tx.exec(`INSERT INTO idempotency (person, key, fingerprint, response, created_at) VALUES ($1, $2, $3, $4, $5)`,
		k.Person, k.Key, k.Fingerprint, k.Response, tx.Now)
}
