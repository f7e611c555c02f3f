package scheduler

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

const choiceSubject = "readings:"

func choice(runID int64) string { return choiceSubject + strconv.FormatInt(runID, 10) }

// offer shows a button for each reading of a reminder. Its label is the first time.
func offer(o bot.Request, specs []Spec, doubt error) error {
	face := core.Face{Title: "No reminder was set yet. Which time do you mean?", Lines: []string{words.Sentence(doubt.Error())}}
	slices.SortStableFunc(specs, func(a, b Spec) int { return first(a, o.Tx.Now).Compare(first(b, o.Tx.Now)) })
	choices := map[core.Verb]Spec{}
	for _, spec := range specs {
		verb := core.Verb(when.Format(first(spec, o.Tx.Now), o.Actor.Person.Location()))
		if face.Offers(verb) {
			return core.Refusal("No reminder was set. " + face.Lines[0])
		}
		choices[verb], face.Buttons = spec, append(face.Buttons, core.Button{Verb: verb})
	}
	memo, err := json.Marshal(choices)
	return cmp.Or(err, ledger.Receipt(o.Tx, o.Actor, ledger.Card{Subject: choice(o.Run.ID), Face: face, Memo: memo}))
}

// choose sets the reading that was clicked, as if it had been the only one.
func choose(o bot.Request, card ledger.Card) error {
	var choices map[core.Verb]Spec
	asked, err := ledger.GetRun(o.Tx.Reader, card.RunID)
	if err = cmp.Or(err, json.Unmarshal(card.Memo, &choices)); err != nil {
		return err
	}
	actor, verb := asked.Actor(o.Tx.Reader, o.Actor.Person), o.Clicked().Verb
	if _, err := Create(o.Tx, actor, choices[verb]); err != nil {
		return err
	}
	return cmp.Or(ledger.MoveReceipts(o.Tx, asked.ID, o.Run.ID), ledger.Settle(o.Tx, card.Subject, "You chose "+string(verb)+"."))
}
