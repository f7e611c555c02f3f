package tools

import (
	"errors"
	"slices"

	"chief/core"
	"chief/storage"
	"chief/tools/page"
)

// The model may open only addresses that it did not make up, because an address
// can carry data to whoever serves it. These functions keep that list.

// maxLinks is how many links found in pages one run may follow.
const maxLinks = 5

// Trust lets a run open the addresses in a text that a person wrote.
func Trust(tx *storage.Tx, run *storage.Run, text string) error {
	return note(tx, run.AddressScope(), page.Addresses(text), true)
}

// CarryOver lets a conversation open those addresses in a text that the run which wrote it could open.
func CarryOver(tx *storage.Tx, from *storage.Run, to core.Place, text string) error {
	for _, url := range page.Addresses(text) {
		address, err := tx.Address(from.AddressScope(), page.Key(url))
		if err == nil {
			err = tx.NoteAddress(to.Conversation(), address)
		}
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
	}
	return nil
}

func note(tx *storage.Tx, scope string, urls []string, trusted bool) error {
	for _, url := range urls {
		if key := page.Key(url); key != "" {
			if err := tx.NoteAddress(scope, storage.Address{Key: key, URL: url, Trusted: trusted}); err != nil {
				return err
			}
		}
	}
	return nil
}

// admit returns the address if the run may open it, and a refusal if not.
func (s *Session) admit(tx *storage.Tx, url string) (storage.Address, error) {
	address, err := tx.Address(s.run.AddressScope(), page.Key(url))
	if errors.Is(err, storage.ErrNotFound) {
		return address, core.Refusal("That address was not opened: nobody wrote it, and it is in no search result or page that you read. Search for the page, or ask for its address.")
	} else if err != nil || address.Trusted {
		return address, err
	}
	followed, err := tx.FollowLink(s.run, address.Key)
	if err == nil && followed > maxLinks {
		err = core.Refusef("You have followed %d links from pages, which is the limit for one request. Search results can still be opened.", maxLinks)
	}
	return address, err
}

// keepAddresses gives a task the addresses in its instructions that qualify
// now, or did when it was made. It returns those that do not.
func (s *Session) keepAddresses(tx *storage.Tx, spec *storage.TaskSpec) (barred []string, err error) {
	had := spec.Addresses
	spec.Addresses = nil
	for _, url := range page.Addresses(spec.Instructions) {
		if i := slices.IndexFunc(had, func(old string) bool { return page.Key(old) == page.Key(url) }); i >= 0 {
			spec.Addresses = append(spec.Addresses, had[i])
			continue
		}
		address, err := s.admit(tx, url)
		if _, refused := errors.AsType[core.Refusal](err); refused {
			barred = append(barred, url)
		} else if err != nil {
			return nil, err
		} else {
			spec.Addresses = append(spec.Addresses, address.URL)
		}
	}
	if spec.Mode == storage.Remind {
		return nil, nil // It opens nothing.
	}
	return barred, nil
}

// Rewrite gives a task instructions that its owner has typed. Its runs may open
// the addresses that they added, and those that could be opened before.
func Rewrite(spec *storage.TaskSpec, instructions string) {
	if instructions == spec.Instructions {
		return
	}
	has := func(urls []string, url string) bool {
		return slices.ContainsFunc(urls, func(other string) bool { return page.Key(other) == page.Key(url) })
	}
	before, allowed := page.Addresses(spec.Instructions), spec.Addresses
	spec.Instructions = instructions
	spec.Addresses = slices.DeleteFunc(page.Addresses(instructions), func(url string) bool { return has(before, url) && !has(allowed, url) })
}
