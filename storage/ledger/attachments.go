package ledger

import (
	"slices"

	"chief/storage"
)

// The content of attachments is stored beside a run's row, so that reading the row loads none of it.

// withoutContent is an input as its run's row holds it.
func (in Input) withoutContent() Input {
	in.Attachments = slices.Clone(in.Attachments)
	for i, a := range in.Attachments {
		if len(a.Data) > 0 {
			in.Attachments[i].Data, in.Attachments[i].Size, in.Attachments[i].Position = nil, len(a.Data), i+1
		}
	}
	return in
}

func addContent(tx *storage.Tx, run *Run) error {
	for i, a := range run.Input.Attachments {
		if len(a.Data) == 0 {
			continue
		}
		if err := tx.Exec(`INSERT INTO attachments (run_id, position, data) VALUES ($1, $2, $3)`, run.ID, i+1, a.Data); err != nil {
			return err
		}
	}
	return nil
}

// LoadContent gives Data to those of a run's attachments whose content is stored.
func LoadContent(r storage.Reader, runID int64, attachments []Attachment) (err error) {
	for i, a := range attachments {
		if a.Position == 0 {
			continue
		}
		if attachments[i].Data, err = storage.One[[]byte](r.Apart(), `SELECT data FROM attachments WHERE run_id = $1 AND position = $2`, runID, a.Position); err != nil {
			return err
		}
	}
	return nil
}

// DropContent deletes the stored content of a run's attachments.
func DropContent(tx *storage.Tx, run *Run) error {
	if !slices.ContainsFunc(run.Input.Attachments, func(a Attachment) bool { return a.Position > 0 || len(a.Data) > 0 }) {
		return nil
	}
	return tx.Exec(`DELETE FROM attachments WHERE run_id = $1`, run.ID)
}
