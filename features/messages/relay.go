package messages

import (
	"context"
	"errors"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// RelayRun passes a reply back to the person on whose behalf chief had written.
const RelayRun ledger.RunKind = "relay"

// relayLife is how long replies are passed back. The post says so.
const relayLife = 30 * 24 * time.Hour

// answersRelay takes a message that is a reply to a post that chief made
// on someone's behalf, as opposed to something said to chief.
func answersRelay(r storage.Reader, run *ledger.Run) (bool, error) {
	if run.Input.Named || run.Place.Thread == run.Input.Ref {
		return false, nil
	}
	found, err := getRelay(r, run.Place, r.Now)
	if errors.Is(err, storage.ErrNotFound) {
		return false, nil
	}
	if err != nil || found.Back.Person == run.Person {
		return false, err
	}
	run.Kind, run.Lane = RelayRun, "relays:"+run.Person
	return true, nil
}

// passBack passes a reply back as text. Its writer need not be a member, and no model reads it as a request.
func passBack(ctx context.Context, b *bot.Bot, run *ledger.Run, writer core.Person) error {
	reading, err := b.Sources[run.Place.Surface].Read(ctx, run, "")
	if err != nil {
		return err
	}
	text := reading.Text
	for _, attachment := range run.Input.Attachments {
		text = words.Lines(text, "(Attached there: "+attachment.Name+")")
	}
	found, err := getRelay(b.Store.Read(ctx), run.Place, run.CreatedAt)
	if err == nil && run.Place.Room() != "" {
		_, err = b.Tools.Directory.Place(ctx, found.Back.Person, run.Place.Channel) // They may have left a private channel.
	}
	unseen := core.IsRefusal(err)
	if err != nil && !unseen {
		return err
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := ledger.EndRun(tx, run, queue.Done, ""); err != nil || unseen {
			return err
		}
		asker, err := ledger.GetPerson(tx.Reader, found.Back.Person)
		if err != nil || !asker.Active {
			return err
		}
		return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Notice, Owner: asker.ID, Place: found.Back, Body: ledger.Body{
			Plain: writer.Name + " replied to “" + found.Title + "”:\n" + text, Quoted: true, Linked: true,
		}})
	})
}

// openRelays has the replies to a delivered post passed back, if the post says that they are.
func openRelays(tx *storage.Tx, d *ledger.Delivery) error {
	if d.Body.RepliesTo == (core.Place{}) {
		return nil
	}
	for _, ref := range d.Progress.Refs {
		thread := d.Place
		thread.Thread = ref
		if err := tx.Exec(`INSERT INTO relays (place, back, title, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			thread.Key(), storage.AsJSON(d.Body.RepliesTo), d.Body.Title, tx.Now.Add(relayLife)); err != nil {
			return err
		}
	}
	return nil
}

// relay ties the thread of a post that chief made for someone to where its replies are passed back.
type relay struct {
	Back  core.Place
	Title string
}

// getRelay returns the relay that a thread had at a time, or ErrNotFound.
func getRelay(r storage.Reader, thread core.Place, at time.Time) (relay, error) {
	return storage.One[relay](r, `SELECT back, title FROM relays WHERE place = $1 AND (expires_at IS NULL OR expires_at > $2)`, thread.Key(), at)
}

// pruneRelays waits a day, for the replies that are still on their way.
func pruneRelays(ctx context.Context, s *storage.Store, _ time.Time) error {
	return errors.Join(
		s.WriteUntilDone(ctx, `UPDATE relays SET expires_at = $1 WHERE expires_at IS NULL`, s.Now().Add(relayLife)),
		s.WriteUntilDone(ctx, `DELETE FROM relays WHERE expires_at < $1`, s.Now().Add(-24*time.Hour)),
	)
}
