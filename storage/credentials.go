package storage

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"chief/core"
)

// CredentialKind is what a credential is for.
type CredentialKind string

// The kinds of credential.
const (
	SignInLink CredentialKind = "link"    // opens one session
	Session    CredentialKind = "session" // a browser's cookie
	APIToken   CredentialKind = "token"   // lasts until it is revoked
)

// How long credentials last, and how many tokens a person can have.
const (
	SignInLinkLife = 15 * time.Minute
	SessionLife    = 30 * 24 * time.Hour
	MaxTokens      = 100
)

// Credential lets a person into the web page and the API. Of its secret, only a hash is kept.
type Credential struct {
	ID        string         `db:"id"`
	Person    string         `db:"person"`
	Kind      CredentialKind `db:"kind"`
	Name      string         `db:"name"`
	CreatedAt time.Time      `db:"created_at"`
	UsedAt    time.Time      `db:"used_at"`
}

const (
	credentialColumns = `id, person, kind, name, created_at, used_at`
	// isCredential takes a hash, a kind and the time.
	isCredential = `hash = $1 AND kind = $2 AND (kind = 'token' OR expires_at > $3)`
)

// hashOf needs no salt and no stretching: a secret is 128 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// AddCredential stores a credential, completes c and returns the secret, which cannot be had again.
func (tx *Tx) AddCredential(c *Credential) (secret string, err error) {
	var expires time.Time
	switch secret = rand.Text(); c.Kind {
	case SignInLink:
		expires = tx.Now.Add(SignInLinkLife)
	case Session:
		expires = tx.Now.Add(SessionLife)
	case APIToken:
		secret = "chief_" + secret // So that people and scanners can tell what has leaked.
		if tokens, err := tx.Tokens(c.Person, 0, MaxTokens); err != nil {
			return "", err
		} else if len(tokens) == MaxTokens {
			return "", core.Refusef("One person can have at most %d tokens. Revoke one first, under Settings in the web page.", MaxTokens)
		}
	}
	if c.ID, err = tx.newID("credentials", 'k'); err != nil {
		return "", err
	}
	c.CreatedAt = tx.Now
	tx.Touch(c.Person)
	return secret, tx.exec(`INSERT INTO credentials (id, hash, person, kind, name, created_at, used_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, c.ID, hashOf(secret), c.Person, c.Kind, c.Name, c.CreatedAt, c.UsedAt, expires)
}

// Credential returns the unexpired credential of a kind that has the secret, or ErrNotFound.
func (r Reader) Credential(kind CredentialKind, secret string) (Credential, error) {
	return one[Credential](r, `SELECT `+credentialColumns+` FROM credentials WHERE `+isCredential, hashOf(secret), kind, r.Now)
}

// UseCredential notes that a credential was used now.
func (tx *Tx) UseCredential(id string) error {
	return tx.exec(`UPDATE credentials SET used_at = $2 WHERE id = $1`, id, tx.Now)
}

// Tokens lists a person's API tokens, newest first.
func (r Reader) Tokens(person string, offset, limit int) ([]Credential, error) {
	return many[Credential](r, `SELECT `+credentialColumns+` FROM credentials WHERE person = $1 AND kind = 'token'
		ORDER BY created_at DESC, id LIMIT $2 OFFSET $3`, person, limit, offset)
}

// EndCredential ends one of a person's own credentials, or returns ErrNotFound.
func (tx *Tx) EndCredential(person string, kind CredentialKind, id string) error {
	tx.Touch(person)
	_, err := one[string](tx.Reader, `DELETE FROM credentials WHERE person = $1 AND kind = $2 AND id = $3 RETURNING id`, person, kind, id)
	return err
}

// EndCredentials ends all of a person's links, sessions and tokens.
func (tx *Tx) EndCredentials(person string) error {
	tx.Touch(person)
	return tx.exec(`DELETE FROM credentials WHERE person = $1`, person)
}

// InactiveHolders lists people who may no longer use chief and still have a credential.
func (r Reader) InactiveHolders(limit int) ([]string, error) {
	return many[string](r, `SELECT id FROM people WHERE NOT active AND id IN (SELECT person FROM credentials) LIMIT $1`, limit)
}

// PruneExpired deletes the links, sessions and idempotency keys whose time has run out.
func (tx *Tx) PruneExpired() error {
	if err := tx.exec(`DELETE FROM credentials WHERE kind <> 'token' AND expires_at <= $1`, tx.Now); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM idempotency WHERE created_at <= $1`, tx.Now.Add(-IdempotencyLife))
}
