package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"regexp"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/storage"
)

// IdempotencyHeader holds a request's key.
const IdempotencyHeader = "Idempotency-Key"

var (
	idempotencyKey       = regexp.MustCompile(`^[ -~]{1,255}$`)
	idempotencyParameter = &huma.Param{
		Name: IdempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
		Description: "A repeat of the request with the same key, within a day, has no effect and gets the same answer.",
	}
)

// Once does a request's work, unless its idempotency key has been seen. The key
// commits with the work, so that neither a crash nor a race can repeat it.
func Once[Out any](tx *storage.Tx, c Caller, operation string, in any, work func() (Out, error)) (out Out, err error) {
	if c.IdempotencyKey == "" {
		return work()
	} else if !idempotencyKey.MatchString(c.IdempotencyKey) {
		return out, Invalid("header."+IdempotencyHeader, "An idempotency key has at most 255 printable ASCII characters.")
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{operation, in}); err != nil {
		return out, err
	}
	fingerprint := hex.EncodeToString(hash.Sum(nil)) // It tells a repeat from another request with the same key.
	type request struct{ Fingerprint, Response string }
	switch earlier, err := storage.One[request](tx.Reader, `SELECT fingerprint, response FROM idempotency WHERE person = $1 AND key = $2`, c.Person.ID, c.IdempotencyKey); {
	case errors.Is(err, storage.ErrNotFound):
	case err != nil:
		return out, err
	case earlier.Fingerprint != fingerprint:
		return out, Invalid("header."+IdempotencyHeader, "That idempotency key was used for a different request.")
	default:
		err := json.Unmarshal([]byte(earlier.Response), &out)
		return out, err
	}
	if out, err = work(); err != nil {
		return out, err
	}
	return out, tx.Exec(`INSERT INTO idempotency (person, key, fingerprint, response, created_at) VALUES ($1, $2, $3, $4, $5)`,
		c.Person.ID, c.IdempotencyKey, fingerprint, storage.AsJSON(out), tx.Now)
}

// Keys is the table of idempotency keys. Each is known for at least a day.
var Keys = storage.Table{
	Name: "idempotency", Scoped: true, Theirs: `person = $1`, Documents: []string{"response"},
	Prune: func(ctx context.Context, s *storage.Store, _ time.Time) error {
		return s.WriteUntilDone(ctx, `DELETE FROM idempotency WHERE created_at <= $1`, s.Now().Add(-24*time.Hour))
	},
}
