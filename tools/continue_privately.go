package tools

import (
	"context"

	"chief/storage"
)

var continuePrivately = spec{
	name:    "continue_privately",
	offered: func(s *Session) bool { return s.live() && !s.actor.Audience().Private() },
	bind:    typed((*Session).continuePrivately),
}

// continuePrivately asks the same again in the DM. The model has no say in the words.
func (s *Session) continuePrivately(context.Context, struct{}) (commit, error) {
	return func(tx *storage.Tx) (any, error) {
		again := storage.Run{
			Key: "privately:" + s.run.Key, Kind: storage.MessageRun, Person: s.run.Person,
			Place: s.actor.Person.Home(), Prompt: s.run.Prompt,
		}
		again.Input.Text = s.run.Input.Text
		if _, err := tx.AddRun(&again); err != nil {
			return nil, err
		}
		return "Moved to the DM.", tx.CopyAddresses(s.run.AddressScope(), again.AddressScope())
	}, nil
}
