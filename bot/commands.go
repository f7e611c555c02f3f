package bot

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

var commandLine = regexp.MustCompile(`(?s)^[\s\p{Z}]*!?([^\s\p{Z}]*)[\s\p{Z}]*(.*?)[\s\p{Z}]*$`)

// SplitCommand returns a command's name, in lower case, and the rest.
func SplitCommand(text string) (name, argument string) {
	parts := commandLine.FindStringSubmatch(text)
	return cmp.Or(strings.ToLower(parts[1]), "help"), parts[2]
}

func command(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error {
	if again, err := editsObeyed(b.Store.Read(ctx), run); err != nil {
		return err
	} else if again {
		return b.obey(ctx, run, person, declineEdit, "")
	}
	return b.read(ctx, run, person, "", func(ctx context.Context, reading Reading, attachments []attached) error {
		return b.runCommand(ctx, run, person, reading, attachments)
	})
}

func (b *Bot) runCommand(ctx context.Context, run *ledger.Run, person core.Person, reading Reading, attachments []attached) error {
	name, argument := SplitCommand(reading.Text)
	c, ok := b.commands[name]
	switch {
	case !ok:
		return core.Refusef("There is no command %q. /chief help lists them; for anything else, just write to me.", words.Cut(name, 40))
	case c.Errand != nil:
		reading.Text = argument
		return b.runErrand(ctx, run, person, c.Errand(Message{reading, run.Written(), person, true}))
	case c.Prepare == nil:
		return b.obey(ctx, run, person, c.Do, argument)
	}
	var files []ledger.File
	for _, a := range attachments {
		if files = append(files, a.file); a.Problem != "" {
			return core.Refusal(a.complaint())
		}
	}
	private := *run
	if run.Place.Aside && !c.NoFiles { // It may make a file, which cannot be shown to one person in a channel.
		private.Place = person.Home()
	}
	handle, err := c.Prepare(ctx, b.Tools.Open(b.Store.Read(ctx), &private, person), argument, files)
	if err != nil {
		return err
	}
	return b.obey(ctx, &private, person, func(o Request, argument string) (string, error) {
		said, err := handle(o, argument)
		return said, cmp.Or(err, enclose(o.Tx.Reader, o.Run, o.Answer))
	}, argument)
}

// obey runs a handler in the transaction that ends its run, so that it takes effect once.
func (b *Bot) obey(ctx context.Context, run *ledger.Run, person core.Person, handle Handler, argument string) error {
	return b.Store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) (err error) {
		if err := ledger.CheckStop(tx, run); err != nil {
			return err
		}
		var body ledger.Body
		said, err := handle(Request{Bot: b, Tx: tx, Actor: run.Actor(tx.Reader, person), Run: run, Answer: &body}, argument)
		if body.Plain = said; err != nil {
			return err
		}
		return answer(tx, run, queue.Done, body)
	})
}

// doing is the work of a kind of run that always does the same.
func doing(handle Handler) func(context.Context, *Bot, *ledger.Run, core.Person) error {
	return func(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error {
		return b.obey(ctx, run, person, handle, "")
	}
}

func (o Request) help(string) (string, error) {
	lines := []string{o.Tx.Surfaces.Of(o.Run.Place).Help}
	for _, f := range o.Features {
		for _, c := range f.Commands {
			lines = append(lines, c.Help)
		}
	}
	return words.Lines(append(lines, "For ID you can also give a thing's title or text, or part of it.")...), nil
}
