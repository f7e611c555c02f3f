package todos

import (
	"cmp"
	"errors"

	"chief/core"
	"chief/storage"
)

// handOverLists gives each of a person's lists that holds other people's todos to one of those people, under a new name.
func handOverLists(tx *storage.Tx, person string) error {
	lists, err := storage.Many[string](tx.Reader, `SELECT id FROM lists WHERE owner = $1 UNION SELECT list_id FROM todos WHERE owner = $1`, person)
	for _, id := range lists {
		err = errors.Join(err, touchList(tx, id))
	}
	err = errors.Join(err, tx.Exec(`UPDATE people SET exposed = TRUE WHERE id IN (SELECT owner FROM todos WHERE list_id IN (SELECT id FROM lists WHERE owner = $1))`, person))
	const others = ` FROM todos WHERE list_id = lists.id AND todos.owner <> $1)`
	return errors.Join(err, tx.Exec(`UPDATE lists SET name = 'inherited ' || id, owner = (SELECT min(todos.owner)`+others+`
		WHERE owner = $1 AND EXISTS (SELECT 1`+others, person))
}

// List is a named list of todos.
type List struct {
	ID    string `db:"id"`
	Owner string `db:"owner"`
	// Room is the channel that it was made in, which tells it from its owner's private list of the same name.
	Room string `db:"room"`
	Name string `db:"name"`
	// Label is what the reader calls it.
	Label     string `db:"-"`
	OwnerName string `db:"owner_name"`
	// Readers are who else can see and change its todos.
	Readers []ListReader `db:"-"`
}

// ListReader is a person or a channel that a list is shared with.
type ListReader struct {
	ID   string `db:"reader" json:"id"`
	Name string `db:"name"   json:"name"`
	// place is set while the sharing is proposed.
	place core.Place
}

// visibleLists is storage.Visible for lists, which are seen by their owner and where they are shared.
func visibleLists(a core.Audience) (condition, value string) {
	const shared = `id IN (SELECT list_id FROM shares WHERE reader = $1)`
	if a.Private() {
		return `(owner = $1 OR ` + shared + `)`, a.Person
	}
	return shared, a.Room
}

// readLists returns the lists that the audience may see, the person's own first.
func readLists(r storage.Reader, a core.Audience) ([]List, error) {
	visible, who := visibleLists(a)
	lists, err := storage.Many[List](r, `SELECT *, coalesce((SELECT name FROM people WHERE people.id = owner), '') AS owner_name FROM lists
		WHERE `+visible+` ORDER BY owner <> $2, room <> $3, name, id`, who, a.Person, a.Room)
	for i := 0; err == nil && i < len(lists); i++ {
		lists[i].Readers, err = storage.Many[ListReader](r, `SELECT reader, name FROM shares WHERE list_id = $1 ORDER BY name`, lists[i].ID)
	}
	return lists, err
}

// insertList stores a list with its readers, and sets its ID. If its owner has one of that name and room, it refuses.
func insertList(tx *storage.Tx, l *List) (err error) {
	if l.ID, err = tx.NewID("lists", 'l'); err != nil {
		return err
	}
	added, err := tx.Changes(`INSERT INTO lists (id, owner, room, name) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, l.ID, l.Owner, l.Room, l.Name)
	if err != nil || !added {
		return cmp.Or(err, core.Refusef("The list %q is no longer shared here. Use another name.", l.Name))
	}
	return setReaders(tx, l.ID, l.Readers)
}

// setReaders replaces who a list is shared with.
func setReaders(tx *storage.Tx, listID string, readers []ListReader) error {
	err := cmp.Or(touchList(tx, listID), tx.Exec(`DELETE FROM shares WHERE list_id = $1`, listID))
	for _, reader := range readers {
		tx.Touch(reader.ID)
		err = cmp.Or(err, tx.Exec(`INSERT INTO shares (list_id, reader, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, listID, reader.ID, reader.Name))
	}
	return err
}

func touchList(tx *storage.Tx, id string) error {
	people, err := storage.Many[string](tx.Reader, `SELECT owner FROM lists WHERE id = $1 UNION SELECT reader FROM shares WHERE list_id = $1`, id)
	for _, person := range people {
		tx.Touch(person)
	}
	return err
}
