package bot

import (
	"cmp"
	"slices"
	"strconv"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

const approvalsShown = 5

// Overview is a person's things at a glance.
type Overview struct {
	// Sections are what waits for the person's approval, and then those of the features, as far as they have items.
	Sections []core.Section `json:"sections" nullable:"false"`
	Usage    string         `json:"usage"`
}

// turnPage shows the person their overview, at a page or, without one, where it was.
func (o Request) turnPage(page string) (string, error) {
	number, _ := strconv.ParseInt(page, 10, 16)
	return "", ledger.OpenHome(o.Tx, o.Actor.Person.ID, int(number))
}

// Overview returns a page of a person's overview. A feature that fails does not take the others with it.
func (b *Bot) Overview(r storage.Reader, person core.Person, page int) (Overview, error) {
	o := Overview{Sections: []core.Section{}}
	for _, f := range slices.Concat([]Feature{{Name: "approvals", Overview: waiting}}, b.Features) {
		if f.Overview == nil {
			continue
		}
		section, err := f.Overview(r, r.Actor(person), max(page, 1))
		if storage.IsOutage(err) {
			return o, err
		} else if err != nil {
			b.Log.Error("an overview failed", "feature", f.Name, "error", err)
			section = core.Section{Title: words.Capital(f.Name), Items: []core.Face{{Lines: []string{internalTrouble}}}}
		}
		if section.Name = f.Name; len(section.Items) > 0 {
			o.Sections = append(o.Sections, section)
		}
	}
	today, err := ledger.SpendingOn(r, person, 0, 0)
	o.Usage = b.usageToday(today, person)
	return o, err
}

func waiting(r storage.Reader, actor core.Actor, _ int) (core.Section, error) {
	pending, err := ledger.PendingApprovals(r, actor.Person.ID)
	section := core.Section{Title: "Waiting for your approval", Foot: AndMore(len(pending)-approvalsShown, "after these")}
	for _, approval := range pending[:min(len(pending), approvalsShown)] {
		card, failure := ledger.ApprovalCard(r, approval)
		section.Items, err = append(section.Items, card.Face), cmp.Or(err, failure)
	}
	return section, err
}

// AndMore is the foot of a section that leaves some items out.
func AndMore(more int, where string) core.Face {
	if more <= 0 {
		return core.Face{}
	}
	return core.Face{Status: "And " + words.Number(more) + " more " + where + "."}
}
