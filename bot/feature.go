package bot

import (
	"context"
	"errors"
	"fmt"

	"chief/api"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
)

// Feature is all that the kernel knows of one. Every field but the Name may be left out.
type Feature struct {
	Name string
	// Tools are described in prompts/. FindTools returns those that are known only when a run begins.
	Tools          []tools.Spec
	FindTools      func(*tools.Session) []tools.Spec
	Commands       []Command
	Actions        []Action
	Forms          []Form
	MessageActions []MessageAction
	Routes         []Routes
	// Approvals bring things into line with a decision, which the kernel has stored.
	Approvals map[ledger.ApprovalKind]Decider
	Runs      map[ledger.RunKind]Worker
	Due       []storage.Sweep
	Tables    []storage.Table
	// Overview is the feature's part of App Home and of the page's sidebar. Its first page is 1, and ForBriefing has all that concerns today.
	Overview func(r storage.Reader, actor core.Actor, page int) (core.Section, error)
	// OverviewOpened follows a person's opening it, so that what it shows from elsewhere can be fetched anew.
	OverviewOpened func(tx *storage.Tx, person string) error
	// Loops lists what is open between a person and others. It is for that person's eyes alone.
	Loops func(storage.Reader, core.Actor) ([]core.Loop, error)
	// AnyLoops is an indexed condition, such as EXISTS (…), that holds if the person $1 may have any. One
	// query tries those of all features, so that most messages need no other. Without it, Loops is always called.
	AnyLoops string
	// Today is a part of the briefing that needs the network, and so cannot come from the Overview. It is called
	// outside any transaction, comes first, and counts as outside text. Each item's Today is shown, and so is a Refusal.
	Today func(context.Context, storage.Reader, core.Actor) (core.Section, error)
	// Awaits reports whether the feature waits for the reply to a letter that is about to leave.
	Awaits func(storage.Reader, *ledger.Delivery) (bool, error)
	// Inbox is for the one feature that can look into people's own mailboxes.
	Inbox tools.Inbox
	// Claim catches an answer that speaks of the feature's work as done, though no tool was called.
	Claim *Claim

	// Screen sees each message and command before it is stored, and may rewrite its text to take a secret out.
	// Conceal takes secrets out of whatever else a person wrote, and is pure.
	Screen  func(*storage.Tx, *ledger.Run) error
	Conceal func(text string) string
	// Intercept makes a run of the feature's own kind, in a lane of its choice, of a message that is not meant for the model.
	Intercept func(storage.Reader, *ledger.Run) (bool, error)
	// Heard follows each new message that is left to the model, and may add a receipt to the answer.
	Heard func(tx *storage.Tx, actor core.Actor, message *ledger.Run) error
	// Posted follows each post in a channel, so it must be quick for one that is none of its business.
	Posted func(context.Context, *Bot, Post) error
	// Shortcut returns how to do what a message asks without the model, or nil.
	Shortcut func(Message) Errand
	// Replace follows a Shortcut for an edited message, and takes back what one did in an earlier run of that message.
	Replace func(o Request, earlier int64) error
	// Delivered follows each delivery that says something unasked.
	Delivered func(*storage.Tx, *ledger.Delivery) error
	// PersonChanged follows each look-up of a known person that is stored, whether or not they differ.
	PersonChanged func(tx *storage.Tx, before, after core.Person) error
	// Recheck is the condition on people for those who are looked up now and then, in case news of a change was lost.
	Recheck string
}

// Request is a command, a click or a decision being carried out, in the transaction that makes it take effect once.
type Request struct {
	*Bot
	Tx    *storage.Tx
	Actor core.Actor
	// Run and its Answer are nil for a decision.
	Run    *ledger.Run
	Answer *ledger.Body
}

// A Handler carries out a command or a click. It returns what to say beside any receipt.
type Handler func(o Request, argument string) (string, error)

// Command is what follows /chief, or a "!". Its answer is private, so it sees all of its person's things.
type Command struct {
	Name string
	// Help is its line in the list of commands. It is empty if another's line covers it.
	Help string
	Do   Handler
	// Errand, in place of Do, is for a command that must look up what its argument mentions. That is the Text of its message.
	Errand func(Message) Errand
	// Prepare, in place of Do, is for work that is too slow for a transaction. It can be stopped, and holds up no other command.
	Prepare func(ctx context.Context, s *tools.Session, argument string, files []ledger.File) (Handler, error)
	// NoFiles lets the answer of a Prepare appear where the command was typed, and not at its person's home.
	NoFiles bool
}

// Action is what the buttons with a verb do to one kind of thing. A button carries only a verb
// and an id, which anyone could send, so Do must find its target among the clicker's own things.
type Action struct {
	Verb core.Verb
	// On is the letter that begins the ids of those things. For a button
	// that belongs to its card, it is how the card's subject begins, and OnCard is set.
	// Without a Verb, it takes whatever other buttons such a card has.
	On     string
	Do     Handler
	OnCard func(Request, ledger.Card) error
}

// Form is what Edit opens for the things whose ids begin with On. Without an On it is for a card.
type Form struct {
	On, Title string
	Fields    func(r storage.Reader, actor core.Actor, id string) ([]Field, error)
	// Save gets the values by name. What is wrong with one is a core.FieldRefusal.
	Save func(tx *storage.Tx, actor core.Actor, id string, values map[string]string) error
}

// Field is a text in a Form. One with a Hint may be left empty.
type Field struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Value string `json:"value,omitempty"`
	Hint  string `json:"hint,omitempty" doc:"A field with a hint may be left empty."`
	Long  bool   `json:"long,omitempty"`
}

// Routes are a group of operations of the API.
type Routes struct {
	Tag, About string
	Add        func(api.API, *Bot)
}

// Decider carries out a decision about one kind of approval.
type Decider func(o Request, approval ledger.Approval, decision ledger.Decision) error

// Worker works one kind of run.
type Worker struct {
	// Work returns nil once it has ended the run.
	Work func(ctx context.Context, b *Bot, run *ledger.Run, person core.Person) error
	// Fail ends a run that cannot be finished, and tells whoever should know. By default it answers with the reason.
	Fail func(tx *storage.Tx, run *ledger.Run, trouble Trouble) error
	// Anyone is set if the run's person need not be allowed to use chief, and so the run needs no grant.
	Anyone bool
	// Unsay is for a kind that keeps its message's words. It takes them back when the
	// message is deleted. An edit of the message is another run of the kind, in the same lane.
	Unsay func(*storage.Tx, *ledger.Run) error
}

// install adds a feature's tools, commands and kinds to those that the kernel looks up.
func (b *Bot) install(f Feature) error {
	err := errors.Join(b.Tools.Add(f.Tools, f.FindTools), merge(b.deciders, f.Approvals), merge(b.workers, f.Runs))
	if f.Inbox != nil {
		b.Tools.Inbox = f.Inbox
	}
	for _, c := range f.Commands {
		err = errors.Join(err, merge(b.commands, map[string]Command{c.Name: c}))
	}
	for _, a := range f.Actions {
		err = errors.Join(err, merge(b.actions, map[reference]Action{{a.Verb, a.On}: a}))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

func merge[K comparable, V any](into, from map[K]V) error {
	for key, value := range from {
		if _, taken := into[key]; taken {
			return fmt.Errorf("%v is another feature's", key)
		}
		into[key] = value
	}
	return nil
}
