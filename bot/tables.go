package bot

import (
	"context"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/tools"
)

// transform runs a saved transform on the tables that came with the command. No model takes part.
func (b *Bot) transform(ctx context.Context, run *storage.Run, person core.Person, name string, attachments []attached) error {
	private := *run
	if run.Place.Aside { // A file cannot be shown to one person in a channel.
		private.Place = person.Home()
	}
	var tables []storage.File
	for _, a := range attachments {
		if a.Problem != "" {
			return core.Refusal("I could not read " + a.Name + ". " + a.Problem)
		} else if a.file.Kind == storage.Table {
			tables = append(tables, a.file)
		}
	}
	keep, err := b.Tools.RunSaved(ctx, &private, person, name, tables)
	if err != nil {
		return err
	}
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := keep(tx); err != nil {
			return err
		}
		var body storage.Body
		if err := enclose(tx.Reader, &private, &body); err != nil {
			return err
		}
		return answer(tx, &private, storage.Done, body)
	})
}

// shareResult lets the model read a result, from the next message of the conversation on.
func (o order) shareResult(card storage.Card) error {
	info, err := o.tx.FindFile(o.actor.Audience(), strings.TrimPrefix(card.Subject, tools.ResultSubject))
	if err != nil {
		return err
	}
	file, err := o.tx.File(info.FileRef)
	if err != nil {
		return err
	}
	shown, err := o.tx.Delivery(card.DeliveryID)
	if err != nil {
		return err
	}
	if err := o.tx.ShareResult(file.ID); err != nil {
		return err
	}
	if err := o.inform(o.tx, shown.Place, "shared_result", file); err != nil {
		return err
	}
	return o.tx.Settle(card.Subject, "Shared with the model.")
}
