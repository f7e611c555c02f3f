package scheduler

import (
	"slices"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/tools/page"
)

// keepAddresses gives a task the addresses in its instructions that qualify
// now, or did when it was made. It returns those that do not.
func keepAddresses(s *tools.Session, tx *storage.Tx, spec *Spec) (barred []string, err error) {
	had := spec.Addresses
	spec.Addresses = nil
	for _, url := range page.Addresses(spec.Instructions) {
		if i := indexOfPage(had, url); i >= 0 {
			spec.Addresses = append(spec.Addresses, had[i])
			continue
		}
		switch address, err := s.Admit(tx, url); {
		case core.IsRefusal(err):
			barred = append(barred, url)
		case err != nil:
			return nil, err
		default:
			spec.Addresses = append(spec.Addresses, address.URL)
		}
	}
	if spec.Mode == Remind {
		spec.MadeUp = s.ForOwner(tx.Reader, spec.Instructions) != spec.Instructions
		return nil, nil // It opens nothing.
	}
	return barred, nil
}

// rewrite gives a task instructions that its owner has typed. Its runs may open
// the addresses that they added, and those that could be opened before.
func rewrite(spec *Spec, instructions string) {
	if instructions == spec.Instructions {
		return
	}
	before, allowed := page.Addresses(spec.Instructions), spec.Addresses
	spec.Instructions = instructions
	spec.Addresses = slices.DeleteFunc(page.Addresses(instructions), func(url string) bool { return indexOfPage(before, url) >= 0 && indexOfPage(allowed, url) < 0 })
}

// indexOfPage finds the address of the same page as url, however each is written.
func indexOfPage(urls []string, url string) int {
	return slices.IndexFunc(urls, func(other string) bool { return page.Key(other) == page.Key(url) })
}
