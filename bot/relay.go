package bot

import (
	"context"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// answersRelay reports whether a message is a reply to a post that chief made
// on someone's behalf, as opposed to something said to chief.
func answersRelay(r storage.Reader, run *storage.Run) (bool, error) {
	if run.Input.Named || run.Place.Thread == run.Input.Ref {
		return false, nil
	}
	relay, err := r.Relay(run.Place)
	if errors.Is(err, storage.ErrNotFound) {
		return false, nil
	}
	return err == nil && relay.Back.Person != run.Person, err
}

// relay passes a reply back as text. Its writer need not be a member, and no model reads it as a request.
func (b *Bot) relay(ctx context.Context, run *storage.Run, writer core.Person) error {
	reading, err := b.Sources[run.Place.Surface].Read(ctx, run, "")
	if err != nil {
		return err
	}
	text := reading.Text
	for _, attachment := range run.Input.Attachments {
		text = words.Lines(text, "(Attached there: "+attachment.Name+")")
	}
	relay, err := b.Store.Read(ctx).Relay(run.Place)
	if err == nil && run.Place.Room() != "" {
		_, err = b.Tools.Directory.Place(ctx, relay.Back.Person, run.Place.Channel) // They may have left a private channel.
	}
	_, unseen := errors.AsType[core.Refusal](err)
	if err != nil && !unseen {
		return err
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := tx.EndRun(run, storage.Done, ""); err != nil || unseen {
			return err
		}
		asker, err := tx.Person(relay.Back.Person)
		if err != nil || !asker.Active {
			return err
		}
		return tx.Deliver(&storage.Delivery{Purpose: storage.Notice, Owner: asker.ID, Place: relay.Back, Body: storage.Body{
			Note: writer.Name + " replied to “" + relay.Title + "”:\n" + text, Quoted: true,
		}})
	})
}

// openRelays has the replies to a delivered post passed back, if the post says that they are.
func openRelays(tx *storage.Tx, d *storage.Delivery) error {
	if d.Body.RepliesTo == (core.Place{}) {
		return nil
	}
	for _, ref := range d.Progress.Refs {
		thread := d.Place
		thread.Thread = ref
		if err := tx.AddRelay(thread, storage.Relay{Back: d.Body.RepliesTo, Title: d.Body.Title}); err != nil {
			return err
		}
	}
	return nil
}
