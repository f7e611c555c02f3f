package web

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/danielgtaylor/huma/v2"

	"chief/storage"
)

const idempotencyHeader = "Idempotency-Key"

var (
	idempotencyKey       = regexp.MustCompile(`^[ -~]{1,255}$`)
	idempotencyParameter = &huma.Param{
		Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
		Description: "A repeat of the request with the same key, within a day, has no effect and gets the same answer.",
	}
)

// once does a request's work, unless its idempotency key has been seen. The key
// commits with the work, so that neither a crash nor a race can repeat it.
func once[Out any](tx *storage.Tx, c caller, operation string, in any, work func() (Out, error)) (out Out, err error) {
	if c.idempotencyKey == "" {
		return work()
	} else if !idempotencyKey.MatchString(c.idempotencyKey) {
		return out, invalid("header."+idempotencyHeader, "An idempotency key has at most 255 printable ASCII characters.")
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{operation, in}); err != nil {
		return out, err
	}
	request := storage.KeyedRequest{Person: c.ID, Key: c.idempotencyKey, Fingerprint: hex.EncodeToString(hash.Sum(nil))}
	switch earlier, err := tx.KeyedRequest(c.ID, c.idempotencyKey); {
	case errors.Is(err, storage.ErrNotFound):
	case err != nil:
		return out, err
	case earlier.Fingerprint != request.Fingerprint:
		return out, invalid("header."+idempotencyHeader, "That idempotency key was used for a different request.")
	default:
		err := json.Unmarshal(earlier.Response, &out)
		return out, err
	}
	if out, err = work(); err != nil {
		return out, err
	}
	if request.Response, err = json.Marshal(out); err != nil {
		return out, err
	}
	return out, tx.AddKeyedRequest(request)
}
