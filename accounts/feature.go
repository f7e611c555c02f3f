package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// Feature returns the commands, buttons, dialogs and routes with which people manage their accounts.
func Feature(k *Keeper) bot.Feature {
	f := bot.Feature{Name: "accounts", Tables: tables}
	if k == nil {
		return f
	}
	disconnect := func(o bot.Request, name string) (string, error) { return k.disconnect(o.Tx, o.Actor.Person.ID, name) }
	f.Commands = []bot.Command{
		{Name: "connect", Help: "/chief connect [google | microsoft | caldav | ics ADDRESS | SERVER]: your own calendar, mailbox or tools", Prepare: k.connectCommand, NoFiles: true},
		{Name: "accounts", Help: "/chief accounts, /chief disconnect NAME", Do: k.listCommand},
		{Name: "disconnect", Do: disconnect},
	}
	f.Actions = []bot.Action{{Verb: core.Connect, On: "u", Do: k.connectClick}, {Verb: core.Disconnect, On: "u", Do: disconnect}}
	f.Forms = []bot.Form{{On: "u", Title: "Connect an account", Fields: k.fields, Save: k.submit}}
	f.Routes = []bot.Routes{{Tag: "Connected accounts", About: "Your own calendars, mailboxes and sign-ins at connected tools.", Add: k.addRoutes}}
	f.Runs = map[ledger.RunKind]bot.Worker{revokeRun: {Work: k.workRevocation, Fail: k.failRevocation, Anyone: true}}
	f.Overview, f.PersonChanged, f.Screen, f.Conceal = k.overview, k.leave, k.screen, conceal
	f.Recheck = `id IN (SELECT owner FROM accounts)`
	return f
}

// The buttons that are about no account. Their targets are no ids, which have a digit.
var (
	connectAny = core.Button{Verb: core.Connect, Target: "uany"}
	dialogs    = map[string]core.Button{
		pasted: {Verb: core.PasteAddress, Target: "upaste"},
		CalDAV: {Verb: core.AddCalDAV, Target: "ucaldav"},
		Feed:   {Verb: core.AddFeed, Target: "uics"},
	}
)

func (k *Keeper) connectCommand(ctx context.Context, s *tools.Session, argument string, _ []ledger.File) (bot.Handler, error) {
	name, more := bot.SplitCommand(cmp.Or(argument, "any"))
	switch {
	case k.sealer == nil:
		return nil, errOff
	case name == handOver:
		return k.tryEntry(ctx, s.Actor.Person, stash{more, s.Actor.Person.ID})
	case name == CalDAV && more != "":
		return offering("A password belongs only in the dialog, so I have kept nothing of that. If it was in a message, delete the message.", CalDAV), nil
	case name == CalDAV:
		return offering("You need the server's address, your user name and a password. Use an app password if the server has them.", CalDAV), nil
	case name == Feed:
		return offering("You need the calendar's secret address, from its sharing settings. I can only read such a calendar.", Feed), nil
	case name == "any":
		return k.signIns(ctx, k.offered(s.Actor.Person.ID), CalDAV, Feed)
	}
	for _, names := range [][]string{{name}, translate(wordsOf(argument))} { // A server may be called "gmail".
		for _, kind := range k.options.Kinds {
			if kind.admits(s.Actor.Person.ID) && (slices.Contains(names, kind.Name) || strings.EqualFold(kind.Title, argument)) {
				return k.signIns(ctx, []Kind{kind})
			}
		}
	}
	var names []string
	for _, kind := range k.offered(s.Actor.Person.ID) {
		names = append(names, kind.Name)
	}
	return nil, core.Refusef("I can connect %s and ics.", strings.Join(append(names, "caldav"), ", "))
}

// offering answers with a text, and the buttons of some dialogs.
func offering(text string, kinds ...string) bot.Handler {
	return func(o bot.Request, _ string) (string, error) {
		var card ledger.Card
		for _, kind := range kinds {
			card.Face.Buttons = append(card.Face.Buttons, dialogs[kind])
		}
		return text, ledger.Receipt(o.Tx, o.Actor, card)
	}
}

// signIns answers with a link for each use of some kinds, and offers the other kinds' dialogs.
func (k *Keeper) signIns(ctx context.Context, kinds []Kind, others ...string) (bot.Handler, error) {
	if len(kinds) == 0 {
		return offering("I can connect a CalDAV server, or a calendar's secret address. Whoever runs chief can also set up Google and Microsoft.", others...), nil
	}
	apps, refusals := make([]App, len(kinds)), make([]error, len(kinds))
	for i, kind := range kinds {
		if apps[i], refusals[i] = k.appAt(ctx, kind); refusals[i] != nil && (len(others) == 0 || !core.IsRefusal(refusals[i])) {
			return nil, refusals[i]
		}
	}
	return func(o bot.Request, _ string) (string, error) {
		var links []string
		for i, kind := range kinds {
			if refusals[i] != nil { // One server's trouble keeps nobody from the others.
				links = append(links, "- "+refusals[i].Error())
				continue
			}
			for _, offer := range kind.Offers {
				link, err := k.begin(o.Tx, o.Actor.Person.ID, kind, apps[i], offer)
				if links = append(links, "- [Connect your "+kind.Title+" "+string(offer.Use)+"]("+link+")"); err != nil {
					return "", err
				}
			}
		}
		o.Answer.Markdown = words.Paragraphs(words.Lines(links...), "If you end on a page that does not load, copy its address and press Paste address.")
		return offering("Each link is for you alone, and works once within 30 minutes.", append([]string{pasted}, others...)...)(o, "")
	}, nil
}

// tryEntry connects what a person typed. Whatever comes of it, the entry is not kept.
func (k *Keeper) tryEntry(ctx context.Context, person core.Person, s stash) (bot.Handler, error) {
	var e Entry
	if err := k.peek(k.store.Read(ctx), entrySort, s, &e); errors.Is(err, storage.ErrNotFound) {
		return nil, core.Refusal("What you entered is no longer here. Please start again with /chief connect.")
	} else if err != nil {
		return nil, err
	}
	a, failure := k.prove(ctx, person, e)
	return func(o bot.Request, _ string) (string, error) {
		kept, err := Account{}, failure
		if err == nil {
			kept, err = k.keep(o.Tx, a)
		}
		said := k.connected(kept)
		if core.IsRefusal(err) && e.Kind != pasted {
			said, err = offering(bot.Explain(err), e.Kind)(o, "")
		} else if core.IsRefusal(err) {
			said, err = bot.Explain(err), nil
		}
		return said, cmp.Or(err, s.drop(o.Tx))
	}, ctx.Err()
}

// queue has /chief connect carried out for a click or a dialog, which cannot wait for the network.
func (k *Keeper) queue(tx *storage.Tx, person string, place core.Place, argument string) error {
	run := ledger.Run{Key: "connect:" + rand.Text(), Kind: ledger.CommandRun, Person: person, Place: place, Input: ledger.Input{Text: "connect " + argument}}
	_, err := k.options.Bot().AcceptIn(tx, &run)
	return err
}

func (k *Keeper) connectClick(o bot.Request, target string) (string, error) {
	kind := ""
	if a, err := k.Get(o.Tx.Reader, target); err == nil && a.Owner == o.Actor.Person.ID {
		kind = a.Kind
	} else if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return "", err
	}
	return "", k.queue(o.Tx, o.Actor.Person.ID, o.Run.Place, kind)
}

func dialogFor(target string) (kind string, err error) {
	for kind, button := range dialogs {
		if button.Target == target {
			return kind, nil
		}
	}
	return "", ledger.ErrNotYours
}

func (k *Keeper) fields(_ storage.Reader, _ core.Actor, target string) ([]bot.Field, error) {
	kind, err := dialogFor(target)
	return map[string][]bot.Field{
		pasted: {{Name: "address", Label: "The address of the page on which the sign-in ended"}},
		Feed:   {{Name: "address", Label: "The calendar's secret address (https:// or webcal://)"}},
		CalDAV: {{Name: "address", Label: "Server address"}, {Name: "username", Label: "User name"}, {Name: "password", Label: "Password"}},
	}[kind], err
}

func (k *Keeper) submit(tx *storage.Tx, actor core.Actor, target string, values map[string]string) error {
	kind, err := dialogFor(target)
	e, s := Entry{kind, values["address"], values["username"], values["password"]}, newStash(entrySort, actor.Person.ID)
	if err := cmp.Or(err, k.check(tx.Reader, s.owner, e)); err != nil {
		return err
	}
	return cmp.Or(k.put(tx, s, e, entryLife), k.queue(tx, s.owner, actor.Person.Home(), handOver+" "+s.id))
}

func (k *Keeper) buttons(a Account) []core.Button {
	again, typed := dialogs[a.Kind]
	if !typed {
		again = core.Button{Verb: core.Connect, Target: a.ID}
	}
	return []core.Button{again, {Verb: core.Disconnect, Target: a.ID}}
}

func (k *Keeper) faces(r storage.Reader, person string) (faces []core.Face, err error) {
	list, err := k.List(r, person, "")
	for _, a := range list {
		face := core.Face{Lines: []string{a.Label + ", " + a.ID + ": must be connected again"}, Buttons: k.buttons(a)}
		if a.Works {
			face = core.Face{Lines: []string{a.Label + ", " + a.ID + ": " + cmp.Or(k.grants(a), "connected")}, Buttons: face.Buttons[1:]}
		}
		faces = append(faces, face)
	}
	return faces, err
}

func (k *Keeper) listCommand(o bot.Request, _ string) (string, error) {
	faces, err := k.faces(o.Tx.Reader, o.Actor.Person.ID)
	said := "Your accounts, and what each lets me do:"
	if len(faces) == 0 {
		said, faces = "You have connected no account.", []core.Face{{Buttons: []core.Button{connectAny}}}
	}
	for _, face := range faces {
		err = cmp.Or(err, ledger.Receipt(o.Tx, o.Actor, ledger.Card{Face: face}))
	}
	return said, err
}

func (k *Keeper) overview(r storage.Reader, actor core.Actor, _ int) (core.Section, error) {
	faces, err := k.faces(r, actor.Person.ID)
	if k.sealer != nil {
		more := []string{"Add a calendar or a mailbox of your own"}
		for _, kind := range k.Services(actor.Person.ID) {
			more = append(more, kind.Title)
		}
		faces = append(faces, core.Face{Lines: []string{strings.Join(more, ", or sign in to ") + "."}, Buttons: []core.Button{connectAny}})
	}
	return core.Section{Title: "Accounts", Items: faces, Setup: true}, err
}
