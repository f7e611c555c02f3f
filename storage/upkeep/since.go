package upkeep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/storage"
	"chief/words"
)

// A restore must not undo an erasure or a revocation. Only the database that it replaces knows of those since the backup.

const erasurePrefix = "erased:"

// erasureOf begins the key, in the table once, of each erasure of a person. It finds them in a backup, but does not spell their id.
func erasureOf(person string) string {
	return fmt.Sprintf("%s%x:", erasurePrefix, sha256.Sum256([]byte(person)))
}

// noteErasure keeps its key for ever, since a backup may be of any age.
func noteErasure(tx *storage.Tx, key string) error {
	_, err := tx.OnceUntil(key, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC))
	return err
}

func erasures(r storage.Reader) ([]string, error) {
	return storage.Many[string](r, `SELECT key FROM once WHERE key LIKE '`+erasurePrefix+`%'`)
}

// hindsight is what the replaced database knows. Its zero value vouches for nothing.
type hindsight struct {
	erasures []string
	// secrets has the Revocable of each row, by table.
	secrets map[string][]string
	// firstRun is the key of its oldest run, if its erasures could be read. A backup that has it is of the same database.
	firstRun string
}

// lookBack reads as much as it can: the database may be missing, damaged, or of another version.
func (r Restore) lookBack(ctx context.Context) (h hindsight) {
	replaced, err := storage.OpenExisting(ctx, r.To, r.Options)
	if err != nil {
		return h
	}
	defer replaced.Close() //nolint:errcheck // It was only read.
	read := replaced.Read(ctx)
	if h.erasures, err = erasures(read); err == nil {
		h.firstRun, _ = storage.One[string](read, `SELECT key FROM runs ORDER BY id LIMIT 1`)
	}
	h.secrets = map[string][]string{}
	for _, table := range r.Tables {
		if table.Revocable != "" {
			h.secrets[table.Name], _ = storage.Many[string](read, `SELECT `+table.Revocable+` FROM `+table.Name)
		}
	}
	return h
}

// Amends is what a restore has left out of a backup.
type Amends struct {
	people, secrets int
	// blind is set if no database could say who has been erased since.
	blind bool
}

// String is a line for the operator. It is empty if there is nothing to say.
func (a Amends) String() string {
	secrets := "API tokens, sign-ins and connected accounts: " + words.Number(a.secrets)
	switch {
	case a.blind && a.secrets > 0:
		return "What happened after the backup is not known: erase again anyone who was erased since, and have people renew what was ended to be safe (" + secrets + ")."
	case a.blind:
		return "What happened after the backup is not known: erase again anyone who was erased since."
	case a.people+a.secrets > 0:
		return "Left out what was erased or revoked since (people: " + words.Number(a.people) + "; " + secrets + ")."
	}
	return ""
}

// amend does again in a restored database what was erased and revoked since its backup.
func (h hindsight) amend(tx *storage.Tx, db Database) (a Amends, err error) {
	same, err := tx.Exists(`runs WHERE key = $1`, h.firstRun)
	if err == nil {
		a.people, err = h.eraseAgain(tx, db)
	}
	a.blind = !same && a.people == 0
	for _, table := range db.Tables {
		if err == nil && table.Revocable != "" {
			var n int
			n, err = revokeAllBut(tx, table, h.secrets[table.Name])
			a.secrets += n
		}
	}
	return a, err
}

// eraseAgain passes over an erasure that the backup has: its person has come back since.
func (h hindsight) eraseAgain(tx *storage.Tx, db Database) (n int, err error) {
	done, err := erasures(tx.Reader)
	people, peopleErr := storage.Many[string](tx.Reader, `SELECT id FROM people UNION SELECT person FROM runs`)
	err = cmp.Or(err, peopleErr)
	since := without(h.erasures, done)
	for _, key := range since {
		err = cmp.Or(err, noteErasure(tx, key))
	}
	for _, person := range people {
		theirs := erasureOf(person)
		if err == nil && slices.ContainsFunc(since, func(key string) bool { return strings.HasPrefix(key, theirs) }) {
			n, err = n+1, db.erase(tx, person)
		}
	}
	return n, err
}

func revokeAllBut(tx *storage.Tx, table storage.Table, live []string) (n int, err error) {
	all, err := storage.Many[string](tx.Reader, `SELECT `+table.Revocable+` FROM `+table.Name)
	ended := without(all, live)
	for _, key := range ended {
		if table.BeforeRevoke != nil {
			err = cmp.Or(err, table.BeforeRevoke(tx, key))
		}
		err = cmp.Or(err, tx.Exec(`DELETE FROM `+table.Name+` WHERE `+table.Revocable+` = $1`, key))
	}
	return len(ended), err
}

func without(all, some []string) []string {
	some = slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(key string) bool {
		_, found := slices.BinarySearch(some, key)
		return found
	})
}
