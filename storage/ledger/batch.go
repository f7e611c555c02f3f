package ledger

import (
	"cmp"
	"encoding/json"
	"strconv"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// BatchSubject begins the subject of a card that approves all the requests above it. Its Memo lists them.
const BatchSubject = "approvals:"

func batchSubject(runID int64) string { return BatchSubject + strconv.FormatInt(runID, 10) }

// offerBatch adds such a card to a run's receipts, if several of them ask for approval. It comes last, so that each has been shown by then.
func offerBatch(tx *storage.Tx, runID int64) error {
	asked, err := storage.Many[Approval](tx.Reader, `SELECT a.id, a.owner FROM cards JOIN approvals AS a ON a.id = replace(subject, 'approval:', '')
		WHERE delivery_id = 0 AND cards.run_id = $1 AND a.state = 'pending' ORDER BY cards.id`, runID)
	if err != nil || len(asked) < 2 {
		return err
	}
	var ids []string
	for _, a := range asked {
		ids = append(ids, a.ID)
	}
	memo, err := json.Marshal(ids)
	return cmp.Or(err, addCard(tx, Card{Owner: asked[0].Owner, Subject: batchSubject(runID), RunID: runID, Memo: memo, Face: core.Face{
		Status: "Approve the " + words.Count(len(ids), "request") + " above at once. Any that you have decided stay as they are.", Buttons: []core.Button{{Verb: core.ApproveAll}},
	}}))
}

// Batch returns the approvals that such a card stands for, and that still wait.
func Batch(r storage.Reader, card Card) (waiting []Approval, err error) {
	var ids []string
	if err := json.Unmarshal(card.Memo, &ids); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if a, err := GetApproval(r, card.Owner, id); err != nil {
			return nil, err
		} else if a.State == Pending {
			waiting = append(waiting, a)
		}
	}
	return waiting, nil
}

func closeBatch(tx *storage.Tx, decided Approval) error {
	cards, err := storage.Many[Card](tx.Reader, `SELECT * FROM cards WHERE subject = $1 AND outcome = '' LIMIT 1`, batchSubject(decided.RunID))
	if err != nil || len(cards) == 0 {
		return err
	}
	if waiting, err := Batch(tx.Reader, cards[0]); err != nil || len(waiting) > 0 {
		return err
	}
	return Settle(tx, cards[0].Subject, "None of these waits any more.")
}
