package tables

import (
	"encoding/json"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/table"
)

// savedTransform is a table transform that was saved by name.
type savedTransform struct {
	Name string
	Job  core.JSON
}

// saveTransform stores a transform, replacing the actor's own of that name.
func saveTransform(tx *storage.Tx, a core.Actor, t savedTransform) error {
	return tx.Exec(`INSERT INTO transforms (owner, room, name, job) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, room, name) DO UPDATE SET job = $4`, a.Person.ID, a.Room, storage.SearchKey(t.Name), t.Job)
}

// getTransform returns a transform that the audience may see, their own first; or a Refusal.
func getTransform(r storage.Reader, a core.Audience, name string) (savedTransform, error) {
	visible, who := storage.Visible(a)
	t, err := storage.One[savedTransform](r, `SELECT name, job FROM transforms WHERE `+visible+` AND name = $2 ORDER BY owner <> $3, room LIMIT 1`,
		who, storage.SearchKey(name), a.Person)
	return t, storage.OrMissing(err, "The saved transform", name)
}

// transformNames lists the transforms that the audience may see.
func transformNames(r storage.Reader, a core.Audience, limit int) ([]string, error) {
	visible, who := storage.Visible(a)
	return storage.Many[string](r, `SELECT DISTINCT name FROM transforms WHERE `+visible+` ORDER BY name LIMIT $2`, who, limit)
}

func savedJob(s *tools.Session, r storage.Reader, name string) (job table.Job, err error) {
	saved, err := getTransform(r, s.Actor.Audience(), name)
	if core.IsRefusal(err) {
		if names, _ := transformNames(r, s.Actor.Audience(), transformsInState); len(names) > 0 {
			err = core.Refusef("%v There are: %s.", err, strings.Join(names, ", "))
		}
	}
	if err == nil {
		err = json.Unmarshal(saved.Job, &job)
	}
	return job, err
}
