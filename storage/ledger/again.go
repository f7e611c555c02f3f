package ledger

import (
	"chief/core"
	"chief/storage"
)

// DeliverPart stores one delivery as it is, where Deliver would part a text from its files.
func DeliverPart(tx *storage.Tx, d *Delivery) error { return insertDelivery(tx, d) }

// ShownAt returns where a card stands or, if its buttons cannot last there, its owner's home.
func ShownAt(r storage.Reader, owner core.Person, card Card) (core.Place, error) {
	shown, err := GetDelivery(r, card.DeliveryID)
	if shown.Place.Aside || r.Surfaces.Of(shown.Place).Letters {
		return owner.Home(), err
	}
	return shown.Place, err
}

// ShowAfter shows a card that takes an earlier one's place: below that, or with it if it still waits for its run's answer.
func ShowAfter(tx *storage.Tx, owner core.Person, earlier, card Card) error {
	if earlier.DeliveryID == 0 {
		return addCard(tx, card)
	}
	place, err := ShownAt(tx.Reader, owner, earlier)
	if err != nil {
		return err
	}
	return Deliver(tx, &Delivery{Purpose: Answer, Owner: owner.ID, RunID: card.RunID, Place: place}, card)
}
