package bot

import (
	"cmp"
	"encoding/json"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
	"chief/tools/table"
	"chief/words"
)

// record adds a message's run to the history of its conversation.
func (b *Bot) record(tx *storage.Tx, run *ledger.Run, turn agent.Turn, state queue.State, body ledger.Body) error {
	if state == queue.Failed {
		for _, prompt := range turn.Prompts() {
			*prompt = withoutMedia(*prompt)
		}
	}
	messages := b.wording.Messages(turn)
	if messages[len(messages)-1].Role != agent.Assistant { // Code had the last word.
		said := words.Lines(body.Plain, body.Markdown)
		receipts, err := ledger.Receipts(tx.Reader, run.ID)
		if err != nil {
			return err
		}
		for _, card := range receipts {
			said = words.Lines(said, card.Face.Title, words.Lines(card.Face.Lines...))
		}
		messages = append(messages, agent.Text(agent.Assistant, said))
	}
	b.dropFleeting(messages)
	return addTurn(tx, run.Place, ledger.Turn{RunID: run.ID, Owner: run.Person, Ref: run.Input.Ref, Author: author(run)}, messages...)
}

// dropFleeting takes out the results that only their own run may read.
func (b *Bot) dropFleeting(messages []agent.Message) {
	for _, message := range messages {
		for _, part := range message.Parts {
			if part.Result != nil && part.Result.Error == "" && b.Tools.Fleeting(part.Result.Name) {
				part.Result.Output = jsonText(b.leftOut)
			}
		}
	}
}

// startAfresh is for a person's own conversation. A slash command comes from no thread, and so means their DM.
func (o Request) startAfresh(string) (string, error) {
	place, where := o.Run.Place, ""
	if place.Aside && place.Thread != "" {
		return "This thread is everyone's, so it keeps its history. To start afresh, mention me in a new message.", nil
	} else if place.Aside {
		where = " in " + o.Tx.Surfaces.Of(place).Own
	}
	return "Starting afresh" + where + ". Your tasks, todos and notes stay, and I can look up what we said if you ask.", ledger.StartAfresh(o.Tx, o.Run)
}

// join makes what chief said unasked part of the conversation where it landed, so that a reply to it is understood.
func (b *Bot) join(tx *storage.Tx, d *ledger.Delivery) error {
	said := words.Paragraphs(cmp.Or(d.Body.Known, d.Body.Plain), d.Body.Markdown)
	mailed := tx.Surfaces.Of(d.Place).Letters
	if mailed {
		said = cmp.Or(said, d.Body.Title) // Its files may be all that it has.
	}
	if said == "" || len(d.Progress.Refs) == 0 {
		return nil
	}
	place := d.Place
	if place.Thread == "" && tx.Surfaces.Of(place).Threads {
		place.Thread = d.Progress.Refs[0]
	}
	if d.Body.Quoted || place.Person != "" && place.Person != d.Owner { // Another person's words must not become chief's own.
		said, _ = table.FindInText(said)
		return b.Inform(tx, place, "passed_on", said)
	}
	var run ledger.Run
	var enclosure string
	var err error
	if mailed {
		if enclosure, err = b.describeMail(tx.Reader, d.Body); err != nil {
			return err
		}
	}
	if d.RunID != 0 {
		if run, err = ledger.GetRun(tx.Reader, d.RunID); err != nil {
			return err
		}
		if err := tools.CarryOver(tx, &run, place, words.Lines(said, enclosure)); err != nil {
			return err
		}
	}
	lead, err := b.Prompts.Render("landed", run.TaskID)
	if err != nil {
		return err
	}
	return addTurn(tx, place, ledger.Turn{Owner: d.Owner, Author: author(&run)}, agent.Text(agent.User, words.Lines(lead, enclosure)), agent.Text(agent.Assistant, said))
}

// describeMail tells the model a mail's subject and files. A mail starts a conversation of its
// own, in which nothing else says what "the second point" of an attached document is.
func (b *Bot) describeMail(r storage.Reader, body ledger.Body) (string, error) {
	data := struct {
		Subject string
		Files   []attached
	}{Subject: body.Title}
	for _, ref := range body.Files {
		file, err := ledger.GetText(r, ref)
		if err != nil {
			return "", err
		}
		a := attached{ID: file.ID, Name: file.Name}
		if file.Kind == ledger.Document { // The text of a result is its cells.
			a.Text, a.Next = tools.WindowOf(file.Markdown, 0)
		}
		data.Files = append(data.Files, a)
	}
	return b.Prompts.Render("mailed", data)
}

// Inform adds material to a conversation that is neither its person's request nor chief's own words.
func (b *Bot) Inform(tx *storage.Tx, place core.Place, prompt string, data any) error {
	material, err := b.Prompts.Render(prompt, data)
	if err != nil {
		return err
	}
	noted, err := b.Prompts.Render("noted", nil)
	if err != nil {
		return err
	}
	return addTurn(tx, place, ledger.Turn{}, agent.Text(agent.User, material), agent.Text(agent.Assistant, noted))
}

// author is the ledger.Turn.Author of what a run wrote. With outside text before it, the model may have passed that on.
func author(run *ledger.Run) string {
	if run.Exposed {
		return ""
	}
	return run.Person
}

func addTurn(tx *storage.Tx, place core.Place, turn ledger.Turn, messages ...agent.Message) (err error) {
	if turn.Messages, err = json.Marshal(messages); err != nil {
		return err
	}
	return ledger.AddTurn(tx, place, turn)
}
