package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chief/config"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// KeyFile is in the data folder, and so in no backup.
const KeyFile = "secret.key"

const errOff = core.Refusal("Personal accounts are off: whoever runs chief needs to set CHIEF_SECRET_KEY.")

// FindKey returns the key in the settings or else, beside a SQLite database, the one in the data folder. It may be empty.
func FindKey(cfg config.Config) (config.Secret, error) {
	if cfg.Accounts.SecretKey != "" || cfg.DatabaseURL != "" {
		return cfg.Accounts.SecretKey, nil
	}
	key, err := os.ReadFile(filepath.Join(cfg.DataDir, KeyFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return config.Secret(strings.TrimSpace(string(key))), err
}

// MakeKey is FindKey for the chief that runs on the database: it makes the key that a SQLite database lacks.
func MakeKey(cfg config.Config) (config.Secret, error) {
	if key, err := FindKey(cfg); err != nil || key != "" || cfg.DatabaseURL != "" {
		return key, err
	}
	file, err := os.OpenFile(filepath.Join(cfg.DataDir, KeyFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	key := rand.Text() + rand.Text()
	_, err = file.WriteString(key + "\n")
	return config.Secret(key), errors.Join(err, file.Sync(), file.Close())
}

// seal encrypts a value so that it opens only for the same row and owner.
func (k *Keeper) seal(value any, id, owner string) string {
	plain, _ := json.Marshal(value) // It has only strings and times.
	return k.sealer.Seal(plain, id+" "+owner)
}

func (k *Keeper) open(sealed, id, owner string, into any) bool {
	plain, ok := k.sealer.Open(sealed, id+" "+owner)
	return ok && json.Unmarshal(plain, into) == nil
}

// A stash holds a secret on its way, so that a run or a link need only carry its id. The id says what sort it is.
type stash struct {
	id, owner string
}

func newStash(sort, owner string) stash { return stash{sort + rand.Text(), owner} }

func (k *Keeper) put(tx *storage.Tx, s stash, value any, life time.Duration) error {
	if k.sealer == nil {
		return errOff
	}
	return tx.Exec(`INSERT INTO stashes (id, owner, secret, expires_at) VALUES ($1, $2, $3, $4)`, s.id, s.owner, k.seal(value, s.id, s.owner), tx.Now.Add(life))
}

// peek reads a stash. Its error is storage.ErrNotFound if that has gone or expired, or is of another sort or owner.
func (k *Keeper) peek(r storage.Reader, sort string, s stash, into any) error {
	sealed, err := storage.One[string](r, `SELECT secret FROM stashes WHERE id = $1 AND expires_at > $2`, s.id, r.Now)
	if err == nil && (!strings.HasPrefix(s.id, sort) || !k.open(sealed, s.id, s.owner, into)) {
		return storage.ErrNotFound
	}
	return err
}

func (s stash) drop(tx *storage.Tx) error {
	return tx.Exec(`DELETE FROM stashes WHERE id = $1 AND owner = $2`, s.id, s.owner)
}

var tables = []storage.Table{
	{Name: "accounts", Scoped: true, Theirs: storage.Owned, Hidden: []string{"secret"}, Revocable: identity, BeforeRevoke: tellOfRestore},
	{Name: "stashes", Scoped: true, Theirs: storage.Owned, Hidden: []string{"id", "secret"}, Unrestored: true, Prune: pruneStashes},
	{Name: "registrations", Hidden: []string{"secret"}},
}

// identity tells an account from one that has since been given its id.
const identity = `id || ' ' || owner || ' ' || kind`

// tellOfRestore is for an account that its owner may not have disconnected, and may count on.
func tellOfRestore(tx *storage.Tx, key string) error {
	a, err := storage.One[row](tx.Reader, `SELECT * FROM accounts WHERE `+identity+` = $1`, key)
	if err != nil {
		return err
	}
	return ledger.Tell(tx, a.Owner, ledger.Body{Plain: "chief was restored from a backup, and your " + string(a.Use) + " (" + cmp.Or(a.Name, a.Kind) +
		") is not connected. If you want it to be, use /chief connect " + a.Kind + "."})
}

func pruneStashes(ctx context.Context, s *storage.Store, _ time.Time) error {
	return s.WriteUntilDone(ctx, `DELETE FROM stashes WHERE expires_at <= $1`, s.Now())
}
