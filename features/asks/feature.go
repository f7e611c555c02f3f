// Package asks puts a question to several colleagues, once or on a schedule, and keeps the record of who has answered.
// Each time of asking is a round, which ends in one digest. Code does all of it but an optional summary.
package asks

import (
	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

const (
	isDue      = `state = 'active' AND next_at > '0001-01-01 00:00:00+00:00' AND next_at <= $1`
	isUnderway = `state IN ('open', 'summing')`
)

// Feature returns the feature. Its questions and nudges go through package colleagues, which must be given the Topic.
func Feature(backlog colleagues.Backlog) bot.Feature {
	actions := []bot.Action{
		{Verb: core.Skip, On: "y", Do: func(o bot.Request, id string) (string, error) { return respond(o.Tx, o.Actor, id, question.skip) }},
		{Verb: leaveIt, On: "q", Do: func(o bot.Request, id string) (string, error) { return leave(o.Tx, o.Actor.Person, id) }},
		{Verb: sendAsAnswer, On: offerPrefix, OnCard: takeOffer},
	}
	for _, c := range controls {
		actions = append(actions, bot.Action{Verb: c.verb, On: "q", Do: c.handle})
	}
	return bot.Feature{
		Name: "asks",
		Tools: []tools.Spec{
			{
				Name: "ask_people", Doing: "Preparing a question", Needs: core.Attendance, Offered: (*tools.Session).InWorkspace,
				Inside: true, Act: tools.Does(asking), Bind: tools.Typed(askPeople),
			},
			{
				Name: "manage_ask", Doing: "Asks", Needs: core.Attendance, HasWork: hasAsks,
				Inside: true, Act: tools.Does(changing, "show"), State: state, Bind: tools.Typed(manageAsk),
			},
		},
		Commands: []bot.Command{{
			Name: "asks", Do: command,
			Help: "/chief asks: how your questions to others stand\n/chief asks ID: its answers; or asks close, pause, resume or cancel ID",
		}},
		Actions:   actions,
		Forms:     []bot.Form{editForm, answerForm},
		Routes:    []bot.Routes{{Tag: "Asks", About: "Your questions to colleagues, and theirs to you.", Add: addRoutes}},
		Approvals: map[ledger.ApprovalKind]bot.Decider{proposing: colleagues.Adopting(adopt)},
		Runs: map[ledger.RunKind]bot.Worker{
			answerRun:  {Work: takeReply, Unsay: unsay, Anyone: true},
			summaryRun: {Work: sumUp, Fail: doWithout, Anyone: true},
		},
		Due: []storage.Sweep{
			{
				Name: "send the digest of round", Table: "ask_rounds", Owner: "owner", Due: isUnderway + ` AND ends_at <= $1`, Order: "ends_at",
				Do: func(tx *storage.Tx, id string) error { return timeUp(tx, backlog, id) },
			},
			{Name: "send the ask", Table: "asks", Owner: "owner", Due: isDue, Order: "next_at", Do: begin},
		},
		Tables:        tables,
		Overview:      overview,
		Loops:         loops,
		AnyLoops:      anyLoops,
		Claim:         &bot.Claim{Act: asking, Objection: "nobody_asked", Unfounded: falselyAsked},
		Intercept:     intercept,
		Heard:         offerWaiting,
		PersonChanged: followOwner,
		Recheck:       `EXISTS (SELECT 1 FROM asks WHERE owner = people.id AND state = 'active')`,
	}
}
