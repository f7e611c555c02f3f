package ledger

import (
	"errors"
	"slices"
	"strconv"

	"chief/core"
	"chief/storage"
)

// Receipt shows a card under the answer to the actor's request.
func Receipt(tx *storage.Tx, a core.Actor, card Card) error {
	if a.RunID == 0 {
		return nil
	}
	card.Owner, card.RunID = a.Person.ID, a.RunID
	return addCard(tx, card)
}

// Card is what code shows beside a message: a receipt, a request for approval,
// a reminder's buttons. It is built from stored rows, never from the model's prose.
type Card struct {
	ID    int64  `db:"id"`
	Owner string `db:"owner"`
	// Subject names what the card is about. Cards with one subject are settled together.
	Subject string `db:"subject"`
	RunID   int64  `db:"run_id"`
	// DeliveryID is zero while the card waits for its run's answer.
	DeliveryID int64     `db:"delivery_id"`
	Face       core.Face `db:"face"`
	// Memo is what the card's buttons need to know, such as how to undo.
	Memo core.JSON `db:"memo"`
	// Outcome replaces the buttons and the status once the matter is settled.
	Outcome string `db:"outcome"`
}

func (c Card) buttons() []core.Button {
	if c.Face.Details == "" || c.Face.Offers(core.Details) { // A copy of a card has the button already.
		return c.Face.Buttons
	}
	return append(c.Face.Buttons, core.Button{Verb: core.Details})
}

// addCard stores a card. Without a DeliveryID it is shown under its run's answer.
func addCard(tx *storage.Tx, c Card) error {
	return tx.Exec(`INSERT INTO cards (owner, subject, run_id, delivery_id, face, memo) VALUES ($1, $2, $3, $4, $5, $6)`,
		c.Owner, c.Subject, c.RunID, c.DeliveryID, storage.AsJSON(c.Face), c.Memo)
}

// DropReceipt removes a card that has not been shown yet.
func DropReceipt(tx *storage.Tx, runID int64, subject string) error {
	return tx.Exec(`DELETE FROM cards WHERE delivery_id = 0 AND run_id = $1 AND subject = $2`, runID, subject)
}

// Receipts lists the cards that wait for a run's answer.
func Receipts(r storage.Reader, runID int64) ([]Card, error) {
	return storage.Many[Card](r, `SELECT * FROM cards WHERE delivery_id = 0 AND run_id = $1 ORDER BY id`, runID)
}

// AttachReceipts puts the cards that wait for a run's answer under a delivery.
func AttachReceipts(tx *storage.Tx, runID, deliveryID int64) error {
	if err := offerBatch(tx, runID); err != nil {
		return err
	}
	return tx.Exec(`UPDATE cards SET delivery_id = $2 WHERE delivery_id = 0 AND run_id = $1`, runID, deliveryID)
}

// DeliverReceipts stores a delivery with the cards that wait for a run's answer under it.
func DeliverReceipts(tx *storage.Tx, runID int64, d Delivery) error {
	if err := Deliver(tx, &d); err != nil {
		return err
	}
	return AttachReceipts(tx, runID, d.ID)
}

// MoveReceipts has the cards that wait for one run's answer shown under another's.
func MoveReceipts(tx *storage.Tx, from, to int64) error {
	return tx.Exec(`UPDATE cards SET run_id = $2 WHERE delivery_id = 0 AND run_id = $1`, from, to)
}

// MoveCards hands the cards of one delivery to another.
func MoveCards(tx *storage.Tx, from, to int64) error {
	return tx.Exec(`UPDATE cards SET delivery_id = $2 WHERE delivery_id = $1`, from, to)
}

// Cards lists the cards of a delivery, with a target on every button.
func Cards(r storage.Reader, deliveryID int64) ([]Card, error) {
	cards, err := storage.Many[Card](r, `SELECT * FROM cards WHERE delivery_id = $1 ORDER BY id`, deliveryID)
	for n := range cards {
		card := &cards[n]
		card.Face.Buttons = card.buttons()
		for i, button := range card.Face.Buttons {
			if button.Target == "" {
				card.Face.Buttons[i].Target = strconv.FormatInt(card.ID, 10)
			}
		}
	}
	return cards, err
}

// GetCard returns a card, or ErrNotFound.
func GetCard(r storage.Reader, id int64) (Card, error) {
	return storage.One[Card](r, `SELECT * FROM cards WHERE id = $1`, id)
}

// ErrNotYours answers a click alike for what is gone and for what is another person's.
const ErrNotYours = core.Refusal("That was not found among your things: the button is someone else's, or too old.")

// OpenCard returns a person's own card if it still offers the verb, and a Refusal otherwise.
func OpenCard(r storage.Reader, owner, id string, verb core.Verb) (Card, error) {
	number, _ := strconv.ParseInt(id, 10, 64) // No card has the id zero.
	card, err := storage.One[Card](r, `SELECT * FROM cards WHERE id = $1 AND owner = $2`, number, owner)
	switch {
	case err != nil && !errors.Is(err, storage.ErrNotFound):
		return card, err
	case !slices.Contains(card.buttons(), core.Button{Verb: verb}):
		return card, ErrNotYours
	case card.Outcome != "" && verb != core.Details:
		return card, core.Refusef("That is already settled: %s", card.Outcome)
	}
	return card, nil
}

// Settle gives the open cards about a subject their outcome, and has the
// messages that already show them rewritten.
func Settle(tx *storage.Tx, subject, outcome string) error {
	return setOutcome(tx, subject, outcome, `outcome = ''`)
}

func setOutcome(tx *storage.Tx, subject, outcome, which string) error {
	ids, err := storage.Many[int64](tx.Reader, `UPDATE cards SET outcome = $2 WHERE subject = $1 AND `+which+` RETURNING delivery_id`, subject, outcome)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if err := revise(tx, id); err != nil {
			return err
		}
	}
	return nil
}

func revise(tx *storage.Tx, id int64) error {
	if id == 0 {
		return nil
	}
	d, err := GetDelivery(tx.Reader, id)
	if d.needs(tx); err != nil || d.Attempt == 0 || d.Place.Aside || !tx.Surfaces.Of(d.Place).Edits {
		return err // Not shown yet, or shown where nothing can be rewritten.
	}
	return Deliver(tx, &Delivery{Purpose: Edit, Owner: d.Owner, Revises: id, Place: d.Place})
}
