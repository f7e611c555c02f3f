package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"chief/core"
	"chief/storage"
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
	ID     string         `db:"id"`
	Person string         `db:"person"`
	Kind   CredentialKind `db:"kind"`
	Name   string         `db:"name"`
	UsedAt time.Time      `db:"used_at"`
}

// hashOf needs no salt and no stretching: a secret is 128 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// AddCredential stores a credential, sets its ID and returns the secret, which cannot be had again.
func AddCredential(tx *storage.Tx, c *Credential) (secret string, err error) {
	var expires time.Time
	switch secret = rand.Text(); c.Kind {
	case SignInLink:
		expires = tx.Now.Add(SignInLinkLife)
	case Session:
		expires = tx.Now.Add(SessionLife)
	case APIToken:
		secret = "chief_" + secret // So that people and scanners can tell what has leaked.
		if tokens, err := storage.One[int](tx.Reader, `SELECT count(*) FROM credentials WHERE person = $1 AND kind = 'token'`, c.Person); err != nil {
			return "", err
		} else if tokens >= MaxTokens {
			return "", core.Refusef("One person can have at most %d tokens. Revoke one first, under Settings in the web page.", MaxTokens)
		}
	}
	if c.ID, err = tx.NewID("credentials", 'k'); err != nil {
		return "", err
	}
	tx.Touch(c.Person)
	return secret, tx.Exec(`INSERT INTO credentials (id, hash, person, kind, name, created_at, used_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, c.ID, hashOf(secret), c.Person, c.Kind, c.Name, tx.Now, c.UsedAt, expires)
}

// endCredential ends one of a person's own credentials, or returns ErrNotFound.
func endCredential(tx *storage.Tx, person string, kind CredentialKind, id string) error {
	tx.Touch(person)
	_, err := storage.One[string](tx.Reader, `DELETE FROM credentials WHERE person = $1 AND kind = $2 AND id = $3 RETURNING id`, person, kind, id)
	return err
}

// endCredentials ends all of a person's links, sessions and tokens.
func endCredentials(tx *storage.Tx, person string) error {
	tx.Touch(person)
	return tx.Exec(`DELETE FROM credentials WHERE person = $1`, person)
}

// signOutInactive ends the links, sessions and tokens of someone who may no
// longer use chief, so that none comes back to life if they are let in again.
func signOutInactive(tx *storage.Tx, _, person core.Person) error {
	if person.Active {
		return nil
	}
	return endCredentials(tx, person.ID)
}

func pruneCredentials(ctx context.Context, s *storage.Store, _ time.Time) error {
	return s.WriteUntilDone(ctx, `DELETE FROM credentials WHERE kind <> 'token' AND expires_at <= $1`, s.Now())
}
