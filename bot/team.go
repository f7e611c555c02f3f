package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// Admins are those who see what the team spends.
type Admins interface {
	Include(context.Context, core.Person) (bool, error)
	// All returns those who may use chief, and so can be told things.
	All(context.Context) ([]core.Person, error)
}

// ErrNotAdmin is what anyone else is told.
const ErrNotAdmin = core.Refusal("Only admins see the team's usage; CHIEF_ADMINS says who they are. /chief usage shows your own.")

// TeamUsage is what a month has cost. It has nothing of what anyone asked.
type TeamUsage struct {
	Month    string     `json:"month" example:"2027-01"`
	Zone     string     `json:"zone" doc:"That of the month and its days."`
	Total    Cost       `json:"total"`
	Forecast float64    `json:"forecast" doc:"Dollars by the month's end, at the pace since its first day with a call."`
	Cap      float64    `json:"cap,omitempty" doc:"The dollars a month at which model calls stop."`
	People   []Subtotal `json:"people" nullable:"false" doc:"The dearest first. Erased people are only in the other totals."`
	Days     []Subtotal `json:"days" nullable:"false"`
	Models   []Subtotal `json:"models" nullable:"false" doc:"The dearest first."`
}

// Subtotal is the cost of one person, day or model.
type Subtotal struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Cost
}

// TeamUsage reports to an admin on a month such as 2027-01, or else on this one.
func (b *Bot) TeamUsage(ctx context.Context, asker core.Person, name string) (TeamUsage, error) {
	if admin, err := b.Admins.Include(ctx, asker); err != nil || !admin {
		return TeamUsage{}, cmp.Or(err, error(ErrNotAdmin))
	}
	r := b.Store.Read(ctx).Apart()
	name = cmp.Or(name, b.monthOf(r.Now).start.Format(monthLayout))
	start, err := time.ParseInLocation(monthLayout, name, b.Zone)
	if err != nil {
		return TeamUsage{}, core.Refusal("Write the month like 2027-01, or leave it out for this one.")
	}
	team, teamErr := ledger.TeamSpending(r, name)
	personal, personalErr := ledger.PeoplesSpending(r, name)
	people, err := storage.Many[core.Person](r, ledger.SelectPeople+`TRUE`)
	u := TeamUsage{
		Month: name, Zone: b.Zone.String(), Total: b.CostOf(team...), Cap: b.Cost.Cap, Models: b.subtotals(team, b.modelOf),
		People: b.subtotals(personal, func(s ledger.Spending) string { return s.Person }),
		Days:   b.subtotals(team, func(s ledger.Spending) string { return s.Day }),
	}
	slices.SortFunc(u.Days, func(x, y Subtotal) int { return cmp.Compare(x.ID, y.ID) })
	names := map[string]string{}
	for _, person := range people {
		names[person.ID] = person.Name
	}
	for i, s := range u.People {
		u.People[i].Name = cmp.Or(names[s.ID], s.ID)
	}
	if len(u.Days) > 0 {
		first, _ := time.ParseInLocation(time.DateOnly, u.Days[0].ID, b.Zone) // It was written in that form.
		past, left := max(r.Now.Sub(first), 24*time.Hour), max(b.monthOf(start).end.Sub(r.Now), 0)
		u.Forecast = u.Total.Dollars * (1 + left.Hours()/past.Hours())
	}
	return u, cmp.Or(teamErr, personalErr, err)
}

// subtotals returns the dearest first.
func (b *Bot) subtotals(spending []ledger.Spending, by func(ledger.Spending) string) []Subtotal {
	groups, all := map[string][]ledger.Spending{}, []Subtotal{}
	for _, s := range spending {
		groups[by(s)] = append(groups[by(s)], s)
	}
	for id, group := range groups {
		all = append(all, Subtotal{id, id, b.CostOf(group...)})
	}
	slices.SortFunc(all, func(x, y Subtotal) int {
		return cmp.Or(cmp.Compare(y.Dollars, x.Dollars), cmp.Compare(y.Tokens, x.Tokens), cmp.Compare(x.ID, y.ID))
	})
	return all
}

func (u TeamUsage) text() string {
	head := []string{fmt.Sprintf("The team in %s (%s): %s.", u.Month, u.Zone, u.Total)}
	if u.Forecast > u.Total.Dollars {
		head = append(head, "Forecast for the month: "+words.Dollars(u.Forecast)+".")
	}
	if u.Cap > 0 {
		head = append(head, fmt.Sprintf("The monthly cap of %s is %d%% used.", words.Dollars(u.Cap), int(100*u.Total.Dollars/u.Cap)))
	}
	return words.Paragraphs(words.Lines(strings.Join(head, " "), u.Total.caveat()), listed("By person", u.People), listed("By model", u.Models), listed("By day", u.Days))
}

func listed(title string, all []Subtotal) string {
	const most = 31
	if len(all) == 0 {
		return ""
	}
	lines := []string{title}
	for _, s := range all[:min(len(all), most)] {
		lines = append(lines, "• "+s.Name+": "+s.String())
	}
	if len(all) > most {
		lines = append(lines, words.Number(len(all)-most)+" more are in the page: /chief web")
	}
	return words.Lines(lines...)
}
