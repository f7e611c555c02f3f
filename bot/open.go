package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// open reads the message and stores it as the run's prompt. It reports true if that was all there was to do.
// Of a shared thread, it reads what came after the message seen.
func (b *Bot) open(ctx context.Context, run *ledger.Run, person core.Person, seen string) (done bool, err error) {
	if utf8.RuneCountInString(run.Input.Text) > MaxMessage {
		return false, core.Refusef("A message can have at most %s characters.", words.Number(MaxMessage))
	}
	err = b.read(ctx, run, person, seen, func(ctx context.Context, reading Reading, attachments []attached) (err error) {
		done, err = b.storePrompt(ctx, run, person, reading, attachments)
		return err
	})
	return done, err
}

func (b *Bot) storePrompt(ctx context.Context, run *ledger.Run, person core.Person, reading Reading, attachments []attached) (done bool, err error) {
	opened := *run // The run must not look opened unless the transaction commits.
	opened.Place.Name, opened.Input.Attachments = cmp.Or(reading.RoomName, run.Place.Name), nil
	opened.Input.About = reading.About.Link
	opened.Exposed = len(attachments) > 0 || len(reading.Earlier) > 0
	actor := opened.Actor(b.Store.Read(ctx), person)
	shortcut, err := b.prepareShortcut(ctx, &opened, person, reading)
	if err != nil {
		return false, err
	}
	plain := shortcut != nil
	err = b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) (err error) {
		if err := cmp.Or(ledger.CheckStop(tx, run), store(tx, actor, attachments), ledger.DropContent(tx, run)); err != nil {
			return err
		}
		if opened.Prompt, err = b.prompt(actor, run, reading, attachments); err != nil {
			return err
		}
		if err := ledger.SavePrompt(tx, &opened); err != nil {
			return err
		}
		if err := reading.note(tx, run, attachments); err != nil {
			return err
		} else if !plain {
			return b.hear(tx, actor, &opened)
		}
		return b.takeShortcut(tx, &opened, person, shortcut)
	})
	if err == nil {
		*run = opened
	}
	return plain, err
}

// hear shows the features a message that the actor's run will answer.
func (b *Bot) hear(tx *storage.Tx, actor core.Actor, message *ledger.Run) (err error) {
	for _, f := range b.Features {
		if err == nil && f.Heard != nil && message.Origin == "" {
			err = f.Heard(tx, actor, message)
		}
	}
	return err
}

// read gets a run's message from its surface, examines what came with it, and hands both to use.
// The attachments have their share of memory until that returns.
func (b *Bot) read(ctx context.Context, run *ledger.Run, person core.Person, since string, use func(context.Context, Reading, []attached) error) error {
	source, ok := b.Sources[run.Place.Surface]
	if !ok {
		return notConfigured(run.Place.Surface)
	}
	reading, err := source.Read(ctx, run, since)
	if err != nil {
		return err
	}
	for i, remark := range reading.Earlier {
		reading.Earlier[i].Text = b.Conceal(remark.Text)
	}
	reading.Attachments = slices.Clone(reading.Attachments) // The run must not keep their content.
	ctx, share, err := b.load(ctx, run, reading.Attachments)
	if err != nil {
		return err
	}
	defer share.Release()
	liftTables(&reading)
	attachments, err := examine(ctx, run.Actor(b.Store.Read(ctx), person), liftTextFiles(reading.Attachments))
	if err != nil {
		return err
	}
	return use(ctx, reading, attachments)
}

// note records the addresses and the messages that a run is shown with a reading, and which files were stored from each.
func (r Reading) note(tx *storage.Tx, run *ledger.Run, stored []attached) error {
	copies := slices.Clone(r.Copies)
	for i, c := range r.Copies {
		for _, a := range stored {
			if slices.Contains(a.from, c) {
				copies[i].Files = words.Lines(copies[i].Files, a.ID)
			}
		}
	}
	return cmp.Or(tools.Trust(tx, run, r.byPeople()), ledger.NoteCopies(tx, run, copies))
}

// byPeople is all in a reading that people, not programs, wrote, and the links to its messages.
func (r Reading) byPeople() string {
	written := []string{r.Text}
	for _, remark := range r.Earlier {
		if written = append(written, remark.Link); remark.ByPerson {
			written = append(written, remark.Text)
		}
	}
	return words.Lines(written...)
}

// prompt is the message as the model gets it: its files and surroundings, then the person's own words.
func (b *Bot) prompt(actor core.Actor, run *ledger.Run, reading Reading, attachments []attached) (core.JSON, error) {
	data := struct {
		Reading
		Files  []attached
		Author string
	}{Reading: reading, Files: attachments}
	if !actor.Audience().Private() {
		data.Author = actor.Person.Name
	}
	lead, err := b.Prompts.Render("message.md", data)
	note, noteErr := b.Prompts.Render("circumstances", run)
	if err := cmp.Or(err, noteErr); err != nil {
		return nil, err
	}
	text := reading.Text
	if strings.TrimSpace(text) == "" {
		if text, err = b.Prompts.Render("no_text", nil); err != nil {
			return nil, err
		}
	}
	return UserMessage(words.Lines(note, lead), text, mediaParts(attachments)...)
}

// UserMessage is a run's Prompt: what code has to say first, then the person's words.
func UserMessage(lead, text string, parts ...agent.Part) (core.JSON, error) {
	if lead != "" {
		parts = append(parts, agent.Part{Text: lead})
	}
	return json.Marshal(agent.Message{Role: agent.User, Parts: append(parts, agent.Part{Text: text})})
}
