package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"chief/agent"
	"chief/scheduler"
	"chief/scheduler/when"
	"chief/storage"
	"chief/tools"
	"chief/words"
)

const (
	maxMessage = 40_000 // characters
	// A request carries the latest turns of its conversation, up to both of these.
	historyTurns = 40
	historyBytes = 160_000
)

// converse answers a person's message.
func (b *Bot) converse(ctx context.Context, run *storage.Run, person storage.Person) error {
	turns, err := b.Store.Read(ctx).Turns(run.Place, historyTurns)
	if err != nil {
		return err
	}
	if len(run.Prompt) == 0 {
		if done, err := b.open(ctx, run, person, turns); err != nil || done {
			return err
		}
	}
	history := make([][]agent.Message, len(turns))
	for i, turn := range turns {
		if err := json.Unmarshal(turn.Messages, &history[i]); err != nil {
			return err
		}
	}
	turn, err := b.think(ctx, run, person, agent.Trim(history, historyBytes))
	if err != nil {
		return err
	}
	body := compose(turn)
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		if claims, err := falseClaim(tx.Reader, run, turn); err != nil {
			return err
		} else if claims {
			body.Markdown += "\n\n**Nothing was scheduled:** no task was stored for this."
		}
		return b.conclude(tx, run, storage.Done, body)
	})
}

// open reads the message and stores it as the run's prompt. It reports true if that was all there was to do.
func (b *Bot) open(ctx context.Context, run *storage.Run, person storage.Person, turns []storage.Turn) (done bool, err error) {
	if utf8.RuneCountInString(run.Input.Text) > maxMessage {
		return false, storage.Refusef("A message can have at most %s characters.", words.Number(maxMessage))
	}
	seen := ""
	for _, turn := range turns {
		seen = cmp.Or(turn.Ref, seen)
	}
	reading, err := b.Sources[run.Place.Surface].Read(ctx, run, seen)
	if err != nil {
		return false, err
	}
	opened := *run // The run must not look opened unless the transaction commits.
	opened.Place.Name = reading.RoomName
	if opened.Prompt, err = b.prompt(run, person, reading); err != nil {
		return false, err
	}
	reminder, plain := plainReminder(reading.Text, run, person)
	err = b.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := tx.SavePrompt(&opened); err != nil {
			return err
		}
		written := []string{reading.Text}
		for _, remark := range reading.Earlier {
			if remark.ByPerson {
				written = append(written, remark.Text)
			}
		}
		if err := tools.Trust(tx, run, words.Lines(written...)); err != nil || !plain {
			return err
		}
		actor := opened.Actor(person)
		if err := b.remind(tx, actor, reminder, scheduler.DefaultDestination(actor, reminder.Schedule.Recurring())); err != nil {
			return err
		}
		return b.conclude(tx, &opened, storage.Done, storage.Body{})
	})
	if err == nil {
		*run = opened
	}
	return plain, err
}

// prompt is the message as the model gets it: its surroundings, then the person's own words.
func (b *Bot) prompt(run *storage.Run, person storage.Person, reading Reading) (storage.JSON, error) {
	data := struct {
		Reading
		Author string
	}{Reading: reading}
	if !run.Audience().Private() {
		data.Author = person.Name
	}
	lead, err := b.Prompts.Render("message.md", data)
	if err != nil {
		return nil, err
	}
	text := reading.Text
	if strings.TrimSpace(text) == "" {
		if text, err = b.Prompts.Render("no_text", nil); err != nil {
			return nil, err
		}
	}
	return userMessage(lead, text)
}

func userMessage(lead, text string) (storage.JSON, error) {
	message := agent.Text(agent.User, text)
	if lead != "" {
		message.Parts = append([]agent.Part{{Text: lead}}, message.Parts...)
	}
	return json.Marshal(message)
}

var remindMe = regexp.MustCompile(`(?is)^\s*(?:please,?\s+)?remind\s+(me\s.*)`)

// plainReminder reads "remind me WHEN to WHAT". Whatever it declines goes to the model.
func plainReminder(text string, run *storage.Run, person storage.Person) (when.Reminder, bool) {
	match := remindMe.FindStringSubmatch(text)
	if match == nil {
		return when.Reminder{}, false
	}
	reminder, err := when.ReadReminder(match[1], run.CreatedAt, person.Location())
	return reminder, err == nil
}

func (b *Bot) remind(tx *storage.Tx, actor storage.Actor, reminder when.Reminder, place storage.Place) error {
	if reminder.ByEmail {
		if err := b.Tools.CanMail(actor.Person); err != nil {
			return err
		}
		place = storage.Place{Surface: storage.Mail, Person: actor.Person.ID}
	}
	return scheduler.Remind(tx, actor, reminder, place)
}

// conclude ends a message's run: the answer goes out with the documents that
// were written, and the exchange joins the conversation's history.
func (b *Bot) conclude(tx *storage.Tx, run *storage.Run, state storage.State, body storage.Body) (err error) {
	if body.Files, err = tx.DocumentsBy(run.ID); err != nil {
		return err
	}
	if len(run.Prompt) > 0 {
		if err := b.remember(tx, run, body); err != nil {
			return err
		}
	}
	return answer(tx, run, state, body)
}

func (b *Bot) remember(tx *storage.Tx, run *storage.Run, body storage.Body) error {
	turn, err := storedTurn(tx.Reader, run)
	if err != nil {
		return err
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
	encoded, err := json.Marshal(messages)
	if err != nil {
		return err
	}
	return tx.AddTurn(run.Place, storage.Turn{Ref: run.Input.Ref, Messages: encoded})
}
