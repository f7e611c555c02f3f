package todo

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

func ownList(r storage.Reader, actor core.Actor, name string) (storage.List, error) {
	name = cmp.Or(name, DefaultList)
	shelf, err := Lists(r, actor)
	list, ok := shelf.Find(name)
	switch {
	case err != nil:
		return list, err
	case !ok:
		return list, core.Refusef("The list %q was not found. Add a todo to it first.", name)
	case list.Owner != actor.Person.ID:
		return list, core.Refusal("Only its owner can change who a list is shared with.")
	}
	return list, nil
}

// Share asks the owner to approve sharing a list, showing what its new readers would see.
func Share(tx *storage.Tx, actor core.Actor, name string, with []storage.ListReader) error {
	list, err := ownList(tx.Reader, actor, name)
	if err != nil {
		return err
	}
	proposal, err := json.Marshal(with)
	if err != nil {
		return err
	}
	if err := withdraw(tx, list, func(a storage.Approval) bool { return a.Topic == names(with) }); err != nil {
		return err
	}
	approval := storage.Approval{
		Kind: storage.Sharing, Target: list.ID, Proposal: proposal, Topic: names(with),
		Owner: list.Owner, RunID: actor.RunID, Title: "sharing the list “" + list.Name + "”",
	}
	if err := tx.AddApproval(&approval); err != nil {
		return err
	}
	var items []string
	for _, state := range []storage.TodoState{storage.TodoOpen, storage.TodoDone} {
		todos, err := tx.Todos(actor.Audience(), storage.TodoFilter{State: state, ListID: list.ID, Limit: MaxOpen})
		if err != nil {
			return err
		}
		for _, t := range todos {
			items = append(items, strings.Join(append([]string{t.Text}, Details(actor, t, tx.Now)...), " · "))
		}
	}
	return tx.Receipt(actor, approval.Card(core.Face{
		Title: "Share this list? " + list.Name,
		Lines: []string{"With " + names(with) + ", who will see and can change all that is on it, now and later."},
		Quote: words.Lines(items...),
	}))
}

func names(readers []storage.ListReader) string {
	var all []string
	for _, reader := range readers {
		all = append(all, reader.Name)
	}
	return strings.Join(all, ", ")
}

func withdraw(tx *storage.Tx, list storage.List, match func(storage.Approval) bool) error {
	pending, err := tx.PendingApprovals(list.Owner)
	for _, a := range pending {
		if err == nil && a.Target == list.ID && match(a) {
			err = tx.Decide(a, storage.Withdrawn)
		}
	}
	return err
}

// Decide settles an approval to share a list.
func Decide(tx *storage.Tx, a storage.Approval, decision storage.Decision) error {
	if err := tx.Decide(a, decision); err != nil || decision != storage.Approved {
		return err
	}
	var added []storage.ListReader
	if err := json.Unmarshal(a.Proposal, &added); err != nil {
		return err
	}
	owner, err := tx.Person(a.Owner)
	if err != nil {
		return err
	}
	list, err := ownList(tx.Reader, core.Actor{Person: owner}, a.Target)
	if err != nil {
		return err
	}
	for _, reader := range added {
		err := tx.Tell(reader.ID, storage.Body{Note: owner.Name + " shared the list “" + list.Name + "” with you. /chief todo shows it."})
		if err != nil && !errors.Is(err, storage.ErrNotFound) { // A channel, or someone who has never used chief.
			return err
		}
	}
	return tx.SetReaders(list.ID, append(list.Readers, added...))
}

// Unshare takes a list back from the readers with the given ids or, if there are none, from all.
func Unshare(tx *storage.Tx, actor core.Actor, name string, from []string) error {
	list, err := ownList(tx.Reader, actor, name)
	if err != nil {
		return err
	}
	if err := withdraw(tx, list, func(storage.Approval) bool { return true }); err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(list.Readers), func(r storage.ListReader) bool { return len(from) == 0 || slices.Contains(from, r.ID) })
	if len(from) > 0 && len(kept) == len(list.Readers) {
		return core.Refusef("The list %q is not shared with them.", list.Name)
	}
	if err := tx.SetReaders(list.ID, kept); err != nil {
		return err
	}
	status := "Only you can see it now."
	if len(kept) > 0 {
		status = "It is still shared with " + words.Count(len(kept), "other reader") + "."
	}
	return tx.Receipt(actor, storage.Card{Face: core.Face{Title: "Unshared: " + list.Name, Lines: []string{status}}})
}
