package bot

import (
	"errors"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// FallBack takes what could not reach its place to its owner, with the reason:
// to their DM or, if that is what failed, to their mailbox.
func (b *Bot) FallBack(tx *storage.Tx, failed *ledger.Delivery, reason string) error {
	owner, err := ledger.GetPerson(tx.Reader, failed.Owner)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}

	d := ledger.Delivery{Purpose: ledger.Notice, Owner: owner.ID, Place: owner.Home(), Body: failed.Body}
	d.Body.Mention, d.Body.To, d.Body.Cc, d.Body.Late, d.Body.Answers, d.Body.RepliesTo = "", nil, nil, "", "", core.Place{}
	if err := filesForOwner(tx, failed, &d.Body); err != nil {
		return err
	}
	if failed.Place.Aside {
		d.Purpose = ledger.Answer // It stays out of the conversation, and needs no apology.
	} else {
		d.Body.Plain, d.Body.Linked = words.Paragraphs(apology(failed, tx.Actor(owner), reason), d.Body.Plain), false
	}
	mailbox, refusal := b.Tools.OwnMailbox(owner)
	canMail := refusal == nil
	homeFailed := failed.Place == owner.Home() && len(failed.Body.Files) == 0
	lastResortFailed := failed.Purpose == ledger.Notice && failed.Place.Surface == mailbox.Surface
	switch {
	case !owner.Active, lastResortFailed, homeFailed && !canMail:
		b.Log.Error("a message reached neither its place nor its owner", "delivery", failed.ID, "person", owner.ID)
		return nil
	case homeFailed:
		d.Place, d.Body.Title = mailbox, "A message that I could not post"
	}
	if err := ledger.Deliver(tx, &d); err != nil {
		return err
	}
	return ledger.MoveCards(tx, failed.ID, d.ID)
}

func apology(failed *ledger.Delivery, owner core.Actor, reason string) string {
	what := "a message"
	if failed.Body.Title != "" {
		what = "“" + failed.Body.Title + "”"
	}
	where := owner.Label(failed.Place)
	if failed.Progress.Started {
		return "I do not know whether " + what + " reached " + where + ". " + reason + " This is what it said:"
	}
	return "I could not deliver " + what + " to " + where + ". " + reason + " Here it is:"
}

// filesForOwner leaves in a body the files that its owner does not have yet.
func filesForOwner(tx *storage.Tx, failed *ledger.Delivery, body *ledger.Body) error {
	if len(body.Files) == 0 {
		return nil
	}
	if !tx.Surfaces.Of(failed.Place).Letters { // An upload failed, and another would too. Text will not.
		file, err := ledger.GetText(tx.Reader, body.Files[0])
		body.Files, body.Markdown = nil, file.Markdown
		if file.Kind != ledger.Document { // This text joins the history, which a result's cells must not.
			body.Markdown, body.Fills = "{{table:"+file.ID+"}}", []ledger.FileRef{file.FileRef}
		}
		return err
	}
	run, err := ledger.GetRun(tx.Reader, failed.RunID)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err == nil && run.Attended() && !tx.Surfaces.Of(run.Place).Letters {
		body.Files = nil // They were uploaded when they were written.
	}
	return err
}
