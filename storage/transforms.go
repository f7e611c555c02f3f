package storage

import "chief/core"

// Transform is a table transform that was saved by name.
type Transform struct {
	Name string
	Job  core.JSON
}

// SaveTransform stores a transform, replacing the actor's own of that name.
func (tx *Tx) SaveTransform(a core.Actor, t Transform) error {
	return tx.exec(`INSERT INTO transforms (owner, room, name, job) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, room, name) DO UPDATE SET job = $4`, a.Person.ID, a.Room, searchKey(t.Name), t.Job)
}

// Transform returns a transform that the audience may see, their own first; or a Refusal.
func (r Reader) Transform(a core.Audience, name string) (Transform, error) {
	visible, who := Visible(a)
	t, err := one[Transform](r, `SELECT name, job FROM transforms WHERE `+visible+` AND name = $2 ORDER BY owner <> $3, room LIMIT 1`,
		who, searchKey(name), a.Person)
	return t, orMissing(err, "The saved transform", name)
}

// TransformNames lists the transforms that the audience may see.
func (r Reader) TransformNames(a core.Audience, limit int) ([]string, error) {
	visible, who := Visible(a)
	return many[string](r, `SELECT DISTINCT name FROM transforms WHERE `+visible+` ORDER BY name LIMIT $2`, who, limit)
}
