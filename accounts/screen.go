package accounts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/bot"
	"chief/storage"
	"chief/storage/ledger"
)

// People type secrets where they should not, and /chief connect ics invites it. They are taken out before anything is stored.

const (
	entrySort = "e"
	entryLife = 24 * time.Hour
	// handOver precedes the id of a stashed Entry, in the command that tries it.
	handOver = "with"
	withheld = "[withheld: a secret, which only the connect command takes]"

	// tail is more of an address, up to a space or Slack's markup.
	tail = `[^\s<>|]*`
	// random is a part of an address that nobody could guess.
	random = `(?:[a-z0-9]{16}|-[0-9a-f]{12})`
	// feedWord, in a path or a query, says that an address gives a calendar's file.
	feedWord = `[/.=?&_-](?:ics|ical|icalendar|webcal|public-calendars)(?:[/=?&_.]|\b)`
)

var (
	// connecting matches the command, also when it is written as a message.
	connecting = regexp.MustCompile(`(?is)^\s*(/chief\s+|!)?connect\s+(?:(ics|ical|webcal|caldav)\s+)?(\S.*)`)
	anAddress  = regexp.MustCompile(`[^\s<>|]+[.:][^\s<>|]+/` + tail + `|\w+://` + tail)
	signInEnd  = regexp.MustCompile(tail + CallbackPath + `\?` + tail + `state=` + signInSort + `[A-Z2-7]{26}` + tail)
	// secretFeed knows an address by its scheme, by its provider, or by a random part beside a sign of a calendar.
	secretFeed = regexp.MustCompile(`(?i)webcals?://` + tail + `|` + tail + `(?:` + strings.Join([]string{
		`/calendar/ical/` + tail + `/private`, `/owa/calendar/`, `icloud\.com/published/`, `\.ics\?\w`,
		`/` + tail + random + tail + feedWord, `/` + tail + feedWord + tail + random, `/` + tail + `calendar` + tail + `(?:token|secret|key)=` + random,
	}, `|`) + `)` + tail)
	// announcedFeed knows one of any other form by the words before it.
	announcedFeed = regexp.MustCompile(`(?i)(\b(?:secret (?:\w+ )?(?:address|url|link)|calendar(?:['’]s)? (?:address|url|feed)|(?:ics|ical) (?:address|url|feed|link)|` +
		`(?:connect|subscribe to|here is|here['’]s|this is) my (?:\w+ )?calendar)\b[^/]{0,40}?\s)\S*/\S*` + random + `\S*`)
)

// mayHide spares most texts the patterns, which are slow.
func mayHide(text string) bool {
	text = strings.ToLower(text)
	has := func(sign string) bool { return strings.Contains(text, sign) }
	return has("/") && slices.ContainsFunc([]string{"webcal", "ics", "ical", "calendar", "secret", "icloud", CallbackPath}, has)
}

// conceal returns a text without the secrets that it is known to hold.
func conceal(text string) string {
	if e, secret := commanded(text, false); e.Kind != "" {
		return strings.TrimSuffix(text, secret) + withheld
	} else if !mayHide(text) {
		return text
	}
	text = secretFeed.ReplaceAllString(signInEnd.ReplaceAllString(text, withheld), withheld)
	return announcedFeed.ReplaceAllString(text, "${1}"+withheld)
}

// commanded returns what a text asks to have connected, if anything, and the end of the text that is secret.
// Of CalDAV it keeps nothing, since a password belongs in the dialog.
func commanded(text string, command bool) (e Entry, secret string) {
	parts := connecting.FindStringSubmatch(text)
	if parts == nil || parts[3] == withheld {
		return Entry{}, ""
	}
	kind, secret := strings.ToLower(parts[2]), parts[3]
	address := anAddress.FindString(secret)
	switch command = command || parts[1] != ""; {
	case kind == CalDAV && (command || address != ""):
		return Entry{Kind: CalDAV}, secret
	case kind != "" && (command || address != ""), address != "" && (command || secretFeed.MatchString(address)):
		return Entry{Kind: Feed, Address: cmp.Or(address, secret)}, secret
	}
	return Entry{}, ""
}

// screen makes a command of a message that brings an address to connect. The command carries only a reference to it.
func (k *Keeper) screen(tx *storage.Tx, run *ledger.Run) error {
	text := run.Input.Text
	e, _ := commanded(text, run.Kind == ledger.CommandRun)
	if strings.Contains(text, CallbackPath) && signInEnd.MatchString(text) {
		e = Entry{Kind: pasted, Address: signInEnd.FindString(text)}
	}
	switch {
	case e.Kind == "" || run.Input.Overheard && !bot.IsCommand(text):
		return nil
	case e.Kind == CalDAV || k.sealer == nil:
		run.Input.Text = "!connect " + e.Kind + " " + withheld
		return nil
	}
	s := newStash(entrySort, run.Person)
	run.Input.Text, e.Address = "!connect "+handOver+" "+s.id, strings.ReplaceAll(e.Address, "&amp;", "&")
	return k.put(tx, s, e, entryLife)
}
