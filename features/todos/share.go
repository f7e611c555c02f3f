package todos

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

func ownList(r storage.Reader, actor core.Actor, name string) (List, error) {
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

// share asks the owner to approve sharing a list, showing what its new readers would see.
func share(tx *storage.Tx, actor core.Actor, name string, with []ListReader) error {
	list, err := ownList(tx.Reader, actor, name)
	if err != nil {
		return err
	}
	var items []string
	for _, state := range []State{Open, Done} {
		todos, err := Read(tx.Reader, actor.Audience(), Filter{State: state, ListID: list.ID, Limit: maxOpen})
		if err != nil {
			return err
		}
		for _, t := range todos {
			items = append(items, joined(append([]string{t.Text}, Details(actor, t, tx.Now)...)))
		}
	}
	var secrets string
	for _, reader := range with {
		secrets = words.Lines(secrets, core.Secrets(reader.place))
	}
	face := core.Face{
		Title: "Share this list? " + list.Name,
		Lines: []string{"With " + names(with) + ", who will see and can change all that is on it, now and later."},
		Quote: words.Lines(items...), Details: secrets,
	}
	approval := ledger.Approval{Kind: sharing, Target: list.ID, Topic: names(with), Title: "sharing the list “" + list.Name + "”"}
	_, err = colleagues.Propose(tx, actor, approval, with, face, func(a ledger.Approval) bool { return a.Target == list.ID && a.Topic == approval.Topic })
	return err
}

func names(readers []ListReader) string {
	var all []string
	for _, reader := range readers {
		all = append(all, reader.Name)
	}
	return strings.Join(all, ", ")
}

// adoptReaders shares a list as share has proposed.
func adoptReaders(tx *storage.Tx, actor core.Actor, listID string, added []ListReader) error {
	list, err := ownList(tx.Reader, actor, listID)
	if err != nil {
		return err
	}
	for _, reader := range added {
		err := ledger.Tell(tx, reader.ID, ledger.Body{Plain: actor.Person.Name + " shared the list “" + list.Name + "” with you. /chief todo shows it."})
		if err != nil && !errors.Is(err, storage.ErrNotFound) { // A channel, or someone who has never used chief.
			return err
		}
	}
	return setReaders(tx, list.ID, append(list.Readers, added...))
}

// unshare takes a list back from the readers with the given ids or, if there are none, from all.
func unshare(tx *storage.Tx, actor core.Actor, name string, from []string) error {
	list, err := ownList(tx.Reader, actor, name)
	if err != nil {
		return err
	}
	if _, err := ledger.Withdraw(tx, list.Owner, func(a ledger.Approval) bool { return a.Target == list.ID }); err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(list.Readers), func(r ListReader) bool { return len(from) == 0 || slices.Contains(from, r.ID) })
	if len(from) > 0 && len(kept) == len(list.Readers) {
		return core.Refusef("The list %q is not shared with them.", list.Name)
	}
	if err := setReaders(tx, list.ID, kept); err != nil {
		return err
	}
	status := "Only you can see it now."
	if len(kept) > 0 {
		status = "It is still shared with " + words.Count(len(kept), "other reader") + "."
	}
	return ledger.Receipt(tx, actor, ledger.Card{Face: core.Face{Title: "Unshared: " + list.Name, Lines: []string{status}}})
}
