package colleagues

import (
	"cmp"
	"encoding/json"
	"slices"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// What colleagues are to get is first a proposal, which waits in an approval as JSON.

// Propose asks the actor to approve a proposal, and returns the approval's id. It withdraws those of the same kind that it replaces.
func Propose(tx *storage.Tx, actor core.Actor, a ledger.Approval, proposal any, face core.Face, replaces func(ledger.Approval) bool) (string, error) {
	_, err := ledger.Withdraw(tx, actor.Person.ID, func(old ledger.Approval) bool { return old.Kind == a.Kind && replaces != nil && replaces(old) })
	a.Proposal, _ = json.Marshal(proposal) // It is plain data.
	err = cmp.Or(err, ledger.Hold(tx, actor, &a, face))
	return a.ID, err
}

// Adopting carries out a proposal if it is approved. The target is that of its approval.
func Adopting[T any](adopt func(tx *storage.Tx, actor core.Actor, target string, proposal T) error) bot.Decider {
	return func(o bot.Request, a ledger.Approval, decision ledger.Decision) error {
		var proposal T
		if decision != ledger.Approved {
			return nil
		} else if err := json.Unmarshal(a.Proposal, &proposal); err != nil {
			return err
		}
		return adopt(o.Tx, o.Actor, a.Target, proposal)
	}
}

// Unname returns a BeforeErase that blanks the approvals of some kinds whose proposals have the person's id. One that still waits is withdrawn.
func Unname(kinds ...ledger.ApprovalKind) func(*storage.Tx, string) error {
	const title = "a request about someone who has been removed from chief"
	blank := storage.AsJSON(core.Face{Title: "This was " + title, Status: "Withdrawn."}) // Its outcome hides the status.
	return func(tx *storage.Tx, person string) error {
		naming, err := storage.Many[ledger.Approval](tx.Reader, `SELECT * FROM approvals WHERE owner <> $1 AND `+storage.Holds("proposal", `'"' || $1 || '"'`), person)
		for _, a := range slices.DeleteFunc(naming, func(a ledger.Approval) bool { return !slices.Contains(kinds, a.Kind) }) {
			err = cmp.Or(err, tx.Exec(`UPDATE cards SET face = $2 WHERE subject = $1`, a.Subject(), blank),
				tx.Exec(`UPDATE approvals SET title = $2, topic = '', proposal = NULL WHERE id = $1`, a.ID, title))
			if a.State == ledger.Pending {
				err = cmp.Or(err, ledger.Decide(tx, a, ledger.Withdrawn), ledger.Tell(tx, a.Owner, ledger.Body{Plain: "I have withdrawn " + title + ". Ask me again if you still need it."}))
			}
		}
		return err
	}
}
