package bot

import (
	"encoding/json"

	"chief/agent"
	"chief/storage"
	"chief/tools"
	"chief/tools/table"
	"chief/words"
)

// record adds a message's run to the history of its conversation.
func (b *Bot) record(tx *storage.Tx, run *storage.Run, state storage.State, body storage.Body) error {
	turn, err := storedTurn(tx.Reader, run)
	if err != nil {
		return err
	}
	if state == storage.Failed {
		turn.Prompt = withoutMedia(turn.Prompt)
	}
	messages := b.wording.Messages(turn)
	if messages[len(messages)-1].Role != agent.Assistant { // Code had the last word.
		said := words.Lines(body.Note, body.Markdown)
		receipts, err := tx.Receipts(run.ID)
		if err != nil {
			return err
		}
		for _, card := range receipts {
			said = words.Lines(said, card.Face.Title, words.Lines(card.Face.Lines...))
		}
		messages = append(messages, agent.Text(agent.Assistant, said))
	}
	return addTurn(tx, run.Place, run.Input.Ref, messages...)
}

// join makes what chief said unasked part of the conversation where it landed, so that a reply to it is understood.
func (b *Bot) join(tx *storage.Tx, d *storage.Delivery) error {
	said := words.Paragraphs(d.Body.Note, d.Body.Markdown)
	if said == "" || len(d.Progress.Refs) == 0 {
		return nil
	}
	place := d.Place
	if place.Thread == "" && place.Surface != storage.Web { // The page's inbox is one conversation.
		place.Thread = d.Progress.Refs[0]
	}
	if d.Body.Quoted {
		said, _ = table.FindInText(said)
		return b.inform(tx, place, "passed_on", said)
	}
	var run storage.Run
	if d.RunID != 0 {
		var err error
		if run, err = tx.Run(d.RunID); err != nil {
			return err
		}
		if err := tools.CarryOver(tx, &run, place, said); err != nil {
			return err
		}
	}
	lead, err := b.Prompts.Render("landed", run.TaskID)
	if err != nil {
		return err
	}
	return addTurn(tx, place, "", agent.Text(agent.User, lead), agent.Text(agent.Assistant, said))
}

// inform adds material to a conversation that is neither its person's request nor chief's own words.
func (b *Bot) inform(tx *storage.Tx, place storage.Place, prompt string, data any) error {
	material, err := b.Prompts.Render(prompt, data)
	if err != nil {
		return err
	}
	noted, err := b.Prompts.Render("noted", nil)
	if err != nil {
		return err
	}
	return addTurn(tx, place, "", agent.Text(agent.User, material), agent.Text(agent.Assistant, noted))
}

func addTurn(tx *storage.Tx, place storage.Place, ref string, messages ...agent.Message) error {
	encoded, err := json.Marshal(messages)
	if err != nil {
		return err
	}
	return tx.AddTurn(place, storage.Turn{Ref: ref, Messages: encoded})
}
