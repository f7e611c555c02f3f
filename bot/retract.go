package bot

import (
	"context"

	"chief/core"
	"chief/storage"
)

// retract is for an attempt that finds, too late, that its work has passed to
// another: a replica that froze, say. The other may yet adopt what this one
// posted, so the clearing up waits until that has ended.
func (b *Bot) retract(ctx context.Context, d storage.Delivery) error {
	if d.Purpose = storage.Retract; d.Place.Surface != core.Slack {
		return nil
	}
	return b.Store.Insist(ctx, func(tx *storage.Tx) error { return tx.Deliver(&d) })
}

// premature reports whether what an Edit or a Retract is about has yet to end.
func premature(r storage.Reader, p *Parcel) (bool, error) {
	if p.Original != nil {
		return p.Original.State.Open(), nil
	} else if p.Purpose != storage.Retract {
		return false, nil
	}
	runs, err := r.OpenRuns(p.Owner, p.Place)
	if err != nil || len(runs) > 0 {
		return true, err
	}
	return r.Sending(p.Place)
}
