package bot

import (
	"errors"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// fallBack takes what could not reach its place to its owner, with the reason:
// to their DM or, if that is what failed, to their mailbox.
func (b *Bot) fallBack(tx *storage.Tx, failed *storage.Delivery, reason string) error {
	owner, err := tx.Person(failed.Owner)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := tx.Settle(failed.Subject(), reason); err != nil {
		return err
	}
	d := storage.Delivery{Purpose: storage.Notice, Owner: owner.ID, Place: owner.Home(), Body: failed.Body}
	d.Body.Mention, d.Body.To, d.Body.Cc, d.Body.Late, d.Body.Answers, d.Body.RepliesTo = "", nil, nil, "", "", core.Place{}
	if err := filesForOwner(tx, failed, &d.Body); err != nil {
		return err
	}
	if failed.Place.Aside {
		d.Purpose = storage.Answer // It stays out of the conversation, and needs no apology.
	} else {
		d.Body.Note = words.Paragraphs(apology(failed, owner, reason), d.Body.Note)
	}
	homeFailed := failed.Place == owner.Home() && len(failed.Body.Files) == 0
	lastResortFailed := failed.Purpose == storage.Notice && failed.Place.Surface == core.Mail
	canMail := b.Tools.CanMail(owner) == nil
	switch {
	case !owner.Active, lastResortFailed, homeFailed && !canMail:
		b.Log.Error("a message reached neither its place nor its owner", "delivery", failed.ID, "person", owner.ID)
		return nil
	case homeFailed:
		d.Place, d.Body.Title = core.Place{Surface: core.Mail, Person: owner.ID}, "A message that I could not post"
	}
	if err := tx.Post(&d); err != nil {
		return err
	}
	return tx.MoveCards(failed.ID, d.ID)
}

func apology(failed *storage.Delivery, owner core.Person, reason string) string {
	what := "a message"
	if failed.Body.Title != "" {
		what = "“" + failed.Body.Title + "”"
	}
	where := core.Actor{Person: owner}.Label(failed.Place)
	if failed.Progress.Started {
		return "I do not know whether " + what + " reached " + where + ". " + reason + " This is what it said:"
	}
	return "I could not deliver " + what + " to " + where + ". " + reason + " Here it is:"
}

// filesForOwner leaves in a body the files that its owner does not have yet.
func filesForOwner(tx *storage.Tx, failed *storage.Delivery, body *storage.Body) error {
	if len(body.Files) == 0 {
		return nil
	}
	if failed.Place.Surface != core.Mail { // An upload failed, and another would too. Text will not.
		file, err := tx.File(body.Files[0])
		body.Files, body.Markdown = nil, file.Markdown
		if file.Kind != storage.Document { // This text joins the history, which a result's cells must not.
			body.Markdown, body.Fills = "{{table:"+file.ID+"}}", []storage.FileRef{file.FileRef}
		}
		return err
	}
	run, err := tx.Run(failed.RunID)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	} else if err == nil && run.Kind != storage.TaskRun && run.Place.Surface != core.Mail {
		body.Files = nil // They were uploaded when they were written.
	}
	return err
}
