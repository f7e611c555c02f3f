package bot

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/words"
)

const helpInSlack = `Write to me in a DM, or mention me in a channel. I research, write documents, send mail and do any of that later or on a schedule.

These are answered privately and need no model. In a thread, start with ! instead of /chief, as in !tasks.`

const helpOnTheWeb = `Just write to me. I research, write documents, send mail and do any of that later or on a schedule.

These need no model. You can start with ! instead of /chief, as in !tasks.`

const commandList = `/chief tasks: your tasks
/chief show ID: a task's instructions, next times and recent runs
/chief remind [by email] WHEN to WHAT: such as “every weekday at 8:30am to stretch”
/chief pause ID [until DATE], or pause all [until DATE] for a holiday
/chief resume ID, or resume all
/chief skip ID: leave out the next time
/chief run ID: run it now
/chief delete ID
/chief todo: your todos
/chief todo TEXT: add one
/chief done ID
/chief notes: what I remember about you; /chief forget ID
!transform NAME, with a table attached: run a saved transform
/chief web: a link to all of your things in the browser
/chief usage: the tokens that you have used
/chief help

For ID you can also give a task's title or a todo's text, or part of it.`

// order is a command being carried out. Its answer is private, so it sees all of its person's things.
type order struct {
	*Bot
	tx    *storage.Tx
	run   *storage.Run
	actor core.Actor
}

// A handler carries out a command or a click. It returns what to say beside any receipt.
type handler func(o order, argument string) (string, error)

var commands = map[string]handler{
	"help":   order.help,
	"tasks":  order.tasks,
	"show":   order.show,
	"remind": order.remind,
	"pause":  order.pause,
	"resume": order.resume,
	"skip":   onTask(scheduler.Skip),
	"run":    onTask(scheduler.RunNow),
	"delete": onTask(scheduler.Delete),
	"todo":   order.todo,
	"todos":  order.todo,
	"done":   order.done,
	"notes":  order.notes,
	"forget": order.forget,
	"usage":  order.usage,
	"web":    order.web,
}

var commandLine = regexp.MustCompile(`(?s)^[\s\p{Z}]*!?([^\s\p{Z}]*)[\s\p{Z}]*(.*?)[\s\p{Z}]*$`)

func (b *Bot) command(ctx context.Context, run *storage.Run, person core.Person) error {
	reading, attachments, err := b.read(ctx, run, person, "")
	if err != nil {
		return err
	}
	parts := commandLine.FindStringSubmatch(reading.Text)
	name := cmp.Or(strings.ToLower(parts[1]), "help")
	if name == "transform" { // It is too slow for a transaction.
		return b.transform(ctx, run, person, parts[2], attachments)
	}
	handle, ok := commands[name]
	if !ok {
		return core.Refusef("There is no command %q. /chief help lists them; for anything else, just write to me.", words.Cut(parts[1], 40))
	}
	return b.obey(ctx, run, person, handle, parts[2])
}

// obey runs a handler in the transaction that ends its run, so that it takes effect once.
func (b *Bot) obey(ctx context.Context, run *storage.Run, person core.Person, handle handler, argument string) error {
	return b.Store.Write(ctx, func(tx *storage.Tx) error {
		said, err := handle(order{b, tx, run, run.Actor(person)}, argument)
		if err != nil {
			return err
		}
		return answer(tx, run, storage.Done, storage.Body{Note: said})
	})
}

func (o order) help(string) (string, error) {
	if o.run.Place.Surface == core.Web {
		return words.Lines(helpOnTheWeb, commandList), nil
	}
	return words.Lines(helpInSlack, commandList), nil
}

func (o order) web(string) (string, error) {
	if o.SignIn == nil {
		return "", core.Refusal("The web page is not set up.")
	}
	return o.SignIn(o.tx, o.actor.Person)
}
