package tools

import (
	"context"
	"encoding/json"
	"slices"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/words"
)

var continuePrivately = spec{
	name:    "continue_privately",
	offered: func(s *Session) bool { return s.live() && !s.actor.Audience().Private() },
	bind:    typed((*Session).continuePrivately),
}

// continuePrivately asks the same again in the DM. The model has no say in the words.
func (s *Session) continuePrivately(context.Context, struct{}) (commit, error) {
	return func(tx *storage.Tx) (any, error) {
		prompt, err := s.withThread(tx.Reader)
		if err != nil {
			return nil, err
		}
		again := storage.Run{
			Key: "privately:" + s.run.Key, Kind: storage.MessageRun, Person: s.run.Person,
			Place: s.actor.Person.Home(), Prompt: prompt,
		}
		again.Input.Text = s.run.Input.Text
		if _, err := tx.AddRun(&again); err != nil {
			return nil, err
		}
		return "Moved to the DM.", tx.CopyAddresses(s.run.AddressScope(), again.AddressScope())
	}, nil
}

// How much of a thread goes along to the DM.
const (
	turnsMoved = 10
	textMoved  = 4000
)

// withThread returns the run's prompt, led by what was said before it in its thread.
func (s *Session) withThread(r storage.Reader) (core.JSON, error) {
	turns, err := r.Turns(s.run.Place, turnsMoved)
	if err != nil || len(turns) == 0 {
		return s.run.Prompt, err
	}
	var said []string
	for _, turn := range turns {
		var messages []agent.Message
		if err := json.Unmarshal(turn.Messages, &messages); err != nil {
			return nil, err
		}
		for _, message := range messages {
			said = append(said, words.Cut(message.Text(), textMoved))
		}
	}
	var prompt agent.Message
	if err := json.Unmarshal(s.run.Prompt, &prompt); err != nil {
		return nil, err
	}
	lead, err := s.Prompts.Render("moved.md", words.Paragraphs(said...))
	if err != nil {
		return nil, err
	}
	prompt.Parts = slices.Insert(prompt.Parts, 0, agent.Part{Text: lead})
	return json.Marshal(prompt)
}
