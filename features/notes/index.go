package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"chief/storage"
	"chief/tools"
	"chief/tools/knowledge"
)

// One index holds the words of notes, files and turns. A search first adds what is missing from it, so that
// no answer waits for indexing, and what is older than the index is found like anything else.

var indexTable = storage.Table{
	Name: "recall_index", Scoped: true, Hidden: []string{"terms"},
	Theirs: `note_id IN (SELECT id FROM notes WHERE owner = $1) OR file_seq IN (SELECT seq FROM files WHERE owner = $1)
		OR turn_id IN (SELECT id FROM turns WHERE owner = $1)`,
}

const (
	indexBatch    = 200
	maxQueryTerms = 16
	// A term of minPrefix bytes also finds the words that it begins.
	minPrefix = 4
)

// shelf is a table of things with an owner and a room, which the index covers.
type shelf struct {
	// The index refers to the table's key in a column of its own.
	table, key, column string
	// current is the condition for a row to count.
	current string
	// shown is how many matches the model gets.
	shown int
	read  func(r storage.Reader, s *tools.Session, key string) (recalled, error)
}

// rows is the query, from its FROM on, for the things that the run may see, beside their entries in the index.
func (h shelf) rows(s *tools.Session) (from, who string) {
	visible, who := storage.Visible(s.Actor.Audience())
	return ` FROM ` + h.table + ` LEFT JOIN recall_index ON ` + h.column + ` = ` + h.key + ` WHERE ` + visible + ` AND ` + h.current, who
}

// search returns the passages of the things that best match the terms.
func (h shelf) search(ctx context.Context, s *tools.Session, terms []string) ([]recalled, error) {
	if err := h.catchUp(ctx, s); err != nil {
		return nil, err
	}
	r := s.Store.Read(ctx)
	keys, err := h.rank(r, s, terms)
	if err != nil {
		return nil, err
	}
	found := []recalled{}
	err = h.each(r, s, keys[:min(len(keys), h.shown)], func(_ string, thing recalled) {
		thing.Text, thing.Answer = excerpt(thing.Text, terms), excerpt(thing.Answer, terms)
		found = append(found, thing)
	})
	return found, err
}

// each reads things, and passes over those that have gone meanwhile.
func (h shelf) each(r storage.Reader, s *tools.Session, keys []string, use func(key string, thing recalled)) error {
	for _, key := range keys {
		if thing, err := h.read(r, s, key); err == nil {
			use(key, thing)
		} else if !errors.Is(err, storage.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (h shelf) catchUp(ctx context.Context, s *tools.Session) error {
	from, who := h.rows(s)
	missing, err := storage.Many[string](s.Store.Read(ctx).Apart(), `SELECT `+h.key+from+` AND terms IS NULL ORDER BY 1`, who)
	for keys := range slices.Chunk(missing, indexBatch) {
		if err == nil {
			err = h.add(ctx, s, keys)
		}
	}
	return err
}

func (h shelf) add(ctx context.Context, s *tools.Session, keys []string) error {
	var entries [][]any
	stems := knowledge.Stems{}
	if err := h.each(s.Store.Read(ctx), s, keys, func(key string, thing recalled) {
		terms := stems.Terms(thing.Title + " " + thing.Text + " " + thing.Answer)
		slices.Sort(terms)
		entries = append(entries, []any{key, " " + strings.Join(slices.Compact(terms), " ") + " "})
	}); err != nil {
		return err
	}
	insert := `INSERT INTO recall_index (` + h.column + `, terms) SELECT ` + h.key + `, $2 FROM ` + h.table + ` WHERE ` + h.key + ` = $1 ON CONFLICT DO NOTHING`
	return s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) (err error) {
		for i := 0; err == nil && i < len(entries); i++ {
			err = tx.Exec(insert, entries[i]...)
		}
		return err
	})
}

// rank returns the keys of the things that have any of the terms: first those with the most and the rarest, then the newest.
func (h shelf) rank(r storage.Reader, s *tools.Session, terms []string) ([]string, error) {
	type match struct {
		Key   string
		Has   int // a bit for each term
		score float64
	}
	from, who := h.rows(s)
	has, args := "0", []any{who}
	for i, term := range terms {
		args = append(args, storage.Containing(sought(term)))
		has += fmt.Sprintf(` + CASE WHEN terms LIKE $%d ESCAPE '\' THEN %d ELSE 0 END`, len(args), 1<<i)
	}
	all, err := storage.Many[match](r.Apart(), `SELECT `+h.key+` AS key, `+has+` AS has`+from+` ORDER BY 1 DESC`, args...)
	for i := range terms {
		var with []*match
		for j := range all {
			if all[j].Has>>i&1 == 1 {
				with = append(with, &all[j])
			}
		}
		for _, m := range with {
			m.score += math.Log1p(float64(len(all)) / float64(len(with)))
		}
	}
	all = slices.DeleteFunc(all, func(m match) bool { return m.Has == 0 })
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	keys := make([]string, len(all))
	for i, m := range all {
		keys[i] = m.Key
	}
	return keys, err
}

// sought is how a term appears in a list of terms that has a space around each.
func sought(term string) string {
	if len(term) < minPrefix {
		return " " + term + " "
	}
	return " " + term
}

const excerptLength = 600

// excerpt returns a short text whole, and of a long one the stretch whose middle has the most of the terms.
func excerpt(text string, terms []string) string {
	const margin = excerptLength / 4
	runes := []rune(text)
	if len(runes) <= excerptLength {
		return text
	}
	best, most, stems := 0, 0, knowledge.Stems{}
	for at := 0; at < len(runes) && most < len(terms); at += margin {
		there, n := " "+strings.Join(stems.Terms(string(runes[at:min(len(runes), at+2*margin)])), " ")+" ", 0
		for _, term := range terms {
			if strings.Contains(there, sought(term)) {
				n++
			}
		}
		if n > most {
			best, most = at, n
		}
	}
	start := min(max(0, best-margin), len(runes)-excerptLength)
	if text = string(runes[start : start+excerptLength]); start > 0 {
		text = "…" + text
	}
	if start+excerptLength < len(runes) {
		text += "…"
	}
	return text
}
