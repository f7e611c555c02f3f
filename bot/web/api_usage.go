package web

import (
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Spending is a person's use of the model.
type Spending struct {
	DailyBudget int        `json:"daily_budget"`
	Days        []DayUsage `json:"days" nullable:"false" doc:"Up to and including today."`
	Total       bot.Cost   `json:"total" doc:"Of all those days."`
}

// DayUsage is the tokens of one day in the person's zone.
type DayUsage struct {
	Day           string `json:"day" format:"date"`
	Conversations int    `json:"conversations"`
	Tasks         int    `json:"tasks"`
	ModelCalls    int    `json:"model_calls"`
}

type usageInput struct {
	Days int `query:"days" minimum:"1" maximum:"90" default:"14"`
}

func (s *Server) getUsage(r storage.Reader, c api.Caller, in *usageInput) (Spending, error) {
	usage := Spending{DailyBudget: s.Bot().DailyTokens}
	var all []ledger.Spending
	for n := 1 - in.Days; n <= 0; n++ {
		spending, err := ledger.SpendingOn(r, c.Person, n, n)
		if err != nil {
			return usage, err
		}
		day := DayUsage{Day: core.DayStart(r.Now, c.Person, n).In(c.Person.Location()).Format(time.DateOnly)}
		for _, spent := range spending {
			if day.ModelCalls += spent.Calls; spent.TaskID == "" {
				day.Conversations += spent.Tokens
			} else {
				day.Tasks += spent.Tokens
			}
		}
		usage.Days, all = append(usage.Days, day), append(all, spending...)
	}
	usage.Total = s.Bot().CostOf(all...)
	return usage, nil
}

type teamUsageInput struct {
	Month string `query:"month" pattern:"^[0-9]{4}-(0[1-9]|1[0-2])$" patternDescription:"a month such as 2027-01" doc:"By default this one."`
}

func (s *Server) getTeamUsage(r storage.Reader, c api.Caller, in *teamUsageInput) (bot.TeamUsage, error) {
	usage, err := s.Bot().TeamUsage(r.Context(), c.Person, in.Month)
	if errors.Is(err, bot.ErrNotAdmin) {
		err = huma.Error403Forbidden(err.Error())
	}
	return usage, err
}
