package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// Steering are the tools with which a run steers itself, whatever features there are.
var Steering = []Spec{
	planSpec,
	{Name: "continue_privately", Needs: core.RoomAttendance, Inside: true, Bind: Typed(continuePrivately)},
	{Name: "finish_task", Needs: core.AnyGrant, Inside: true, Withholds: endingWithheld, Bind: Typed(finishTask)},
}

func endingWithheld(s *Session) (arguments []string) {
	if !s.Watching {
		arguments = []string{"notify", "condition_met"}
	}
	if s.Run.Attended() {
		arguments = append(arguments, "failed")
	}
	return arguments
}

func finishTask(_ context.Context, _ *Session, in core.Ending) (Commit, error) {
	if strings.TrimSpace(in.Summary) == "" {
		return nil, core.Refusal("Give a summary: it is your answer.")
	}
	in.Notify = in.Notify || in.ConditionMet // A watch never ends in silence.
	return Output(With("finished", core.Effect{Ending: &in})), nil
}

// continuePrivately asks the same again in the DM. The model has no say in the words.
func continuePrivately(_ context.Context, s *Session, _ struct{}) (Commit, error) {
	return func(tx *storage.Tx) (any, error) {
		prompt, err := s.withThread(tx.Reader)
		if err != nil {
			return nil, err
		}
		home := s.Actor.Person.Home()
		again := ledger.Run{
			Key: s.Run.MovedKey(), Kind: ledger.MessageRun, Person: s.Run.Person,
			Place: home, Prompt: prompt, Grant: core.Attending(home), Exposed: s.Exposed(),
		}
		again.Input.Text, again.Lane = s.Run.Input.Text, tx.Surfaces.Conversation(home)
		if _, err := ledger.AddRun(tx, &again); err != nil {
			return nil, err
		}
		return With("Moved to the DM.", core.Effect{Moved: true}), ledger.CopyAddresses(tx, s.Run.AddressScope(tx.Reader), again.AddressScope(tx.Reader))
	}, nil
}

// How much of a thread goes along to the DM.
const (
	turnsMoved = 10
	textMoved  = 4000
)

// withThread returns the run's prompt, led by what was said before it in its thread, and followed by the messages that joined it.
func (s *Session) withThread(r storage.Reader) (core.JSON, error) {
	var prompt agent.Message
	steps, err := ledger.Steps(r, s.Run.ID)
	err = cmp.Or(err, json.Unmarshal(s.Run.Prompt, &prompt))
	for _, stored := range steps {
		var step agent.Step
		if err = cmp.Or(err, json.Unmarshal(stored.Body, &step)); step.Added != nil {
			prompt.Parts = append(prompt.Parts, step.Added.Parts...)
		}
	}
	lead, readErr := s.saidBefore(r)
	if err := cmp.Or(err, readErr); err != nil {
		return nil, err
	} else if lead != "" {
		prompt.Parts = slices.Insert(prompt.Parts, 0, agent.Part{Text: lead})
	}
	return json.Marshal(prompt)
}

func (s *Session) saidBefore(r storage.Reader) (string, error) {
	turns, err := ledger.Turns(r, s.Run.Place, turnsMoved)
	if err != nil || len(turns) == 0 {
		return "", err
	}
	var said []string
	for _, turn := range turns {
		var messages []agent.Message
		if err := json.Unmarshal(turn.Messages, &messages); err != nil {
			return "", err
		}
		for _, message := range messages {
			said = append(said, words.Cut(message.Text(), textMoved))
		}
	}
	return s.Prompts.Render("moved.md", words.Paragraphs(said...))
}
