package slack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/words"
)

// change is the writing, an edit or the deletion of a message, whether an event reports it or it is read back.
type change struct {
	// posted is the message as it is now or, as far as that is known, as it was when it was deleted.
	posted
	channel string
	// direct is set in a DM, and late if the news was held up on its way.
	direct, late bool
	// mention marks the second event that a mention of chief has, and amongOthers a reply that cannot be meant for it.
	mention, amongOthers bool
	deleted              bool
	// editedAt is set for an edit, and before if it is known what that replaced.
	editedAt string
	before   *posted
}

func messageKey(channel, ts string) string { return "slack:" + channel + ":" + ts }

func (in intake) arrivalOf(c change) arrival {
	if c.TS == "" || string(c.User) == in.me.UserID || c.BotID != "" && c.BotID == in.me.BotID {
		return arrival{}
	}
	return arrival{in.runOf(c), in.postOf(c)}
}

// runOf returns nil for a change that asks nothing of chief.
func (in intake) runOf(c change) *ledger.Run {
	// A link's preview, a first reply and a broadcast also count as changes, though not to the words.
	if sameWords := c.before != nil && c.before.Text == c.Text; !c.deleted && (c.amongOthers || sameWords || !in.mayAsk(c.posted)) {
		return nil
	}
	run := in.messageRun(c)
	switch written := timeOf(c.TS); {
	case c.deleted: // Anyone's counts, since a run may have read it.
		run.Kind, run.Key, run.Alias, run.Origin, run.ByApp = ledger.DeletionRun, run.Key+":deleted", "", run.Key, false
	case c.editedAt != "":
		run.Key, run.Origin = messageKey(c.channel, "edit:"+c.editedAt+":"+c.TS), run.Key
		run.Input.WrittenAt, run.Input.EditedAt = written, timeOf(c.editedAt)
	case run.Input.Overheard && !c.isReply():
		return nil
	case c.late && written.Before(in.now()):
		run.Input.WrittenAt = written // "Tomorrow" may be today by now.
	}
	return run
}

// mayAsk reports whether someone wrote a message, themselves or through an app. A bot that the roster does not know is turned away later.
func (in intake) mayAsk(m posted) bool {
	written := m.Subtype == "" || m.Subtype == "file_share" || m.Subtype == "thread_broadcast"
	author, _ := in.roster.people.get(string(m.User))
	return written && m.User != "" && (m.BotID == "" || !author.value.Absent)
}

func (in intake) messageRun(c change) *ledger.Run {
	run := &ledger.Run{
		Key: messageKey(c.channel, c.TS), Kind: ledger.MessageRun, Person: string(c.User), ByApp: c.BotID != "", Place: c.place(),
		Input: ledger.Input{Text: withoutLeadingMention(c.seen(), in.me.UserID), Ref: c.TS, Attachments: c.attachments()},
	}
	if c.ClientID != "" { // One send has been seen to arrive under two timestamps.
		run.Alias = fmt.Sprintf("slack:%x", sha256.Sum256([]byte(c.channel+c.at(c.channel).parent()+c.ClientID+c.Text)))
	}
	run.Input.Named = c.mention || names(c.Text, in.me.UserID)
	if c.direct {
		run.Place.Person = run.Person
	} else if !run.Input.Named {
		run.Input.Overheard, run.Input.Elsewhere = true, toSomeoneElse.MatchString(c.Text)
	}
	return run
}

// place is the thread in which the message can be answered.
func (c change) place() core.Place {
	return core.Place{Surface: core.Slack, Channel: c.channel, Thread: cmp.Or(c.Thread, c.TS)}
}

// writtenSubtypes are those of what people, apps and workflows post. The others are Slack's own notices.
var writtenSubtypes = []string{"", "bot_message", "file_share", "me_message", "thread_broadcast"}

// postOf returns nil for a change to what is no post in a channel, such as a notice or a command.
func (in intake) postOf(c change) *bot.Post {
	post := &bot.Post{Key: messageKey(c.channel, c.TS), At: timeOf(c.TS), Place: c.place(), Edited: c.editedAt != "", Deleted: c.deleted, Late: c.late}
	switch {
	case c.direct || c.mention:
		return nil
	case c.deleted:
		return post
	case !slices.Contains(writtenSubtypes, c.Subtype), names(c.Text, in.me.UserID) && bot.IsCommand(withoutLeadingMention(c.Text, in.me.UserID)):
		return nil
	case c.isReply():
		post.Root, post.InThread = messageKey(c.channel, c.Thread), c.Subtype != "thread_broadcast"
	}
	if post.ByApp, post.Text = !c.byPerson(), in.whole(c.posted); c.before != nil {
		post.Before = in.whole(*c.before)
	}
	post.Byline = func(ctx context.Context) (author, link string) {
		return in.author(ctx, c.posted), in.permalink(ctx, c.at(c.channel))
	}
	return post
}

// whole returns how to read all that a message shows: its text, its cards, what it forwards and the names of its files.
func (s *Surface) whole(m posted) func(context.Context) string {
	return func(ctx context.Context) string {
		ctx, cancel := context.WithTimeout(ctx, namingPatience)
		defer cancel()
		t := translator{Surface: s}
		m.Attachments = slices.DeleteFunc(slices.Clone(m.Attachments), attachment.isPreview)
		files, quotes := t.quotes(ctx, m.attachments())
		lines := []string{t.plain(ctx, m.seen())}
		for _, quote := range quotes {
			lines = append(lines, quote.Text)
		}
		return cmp.Or(words.Lines(append(lines, strings.TrimSpace(attached(files)))...), "(no text)")
	}
}

func names(text, user string) bool {
	return strings.Contains(text, "<@"+user+">") || strings.Contains(text, "<@"+user+"|")
}

const someone = `<(?:@\w+|!here|!channel|!everyone|!subteam\^\w+)(?:\|[^>]*)?>`

// toSomeoneElse matches a mention that calls on a person ("@Dana, can you look?",
// "what do you think, @Dana?"), and not one that speaks of them ("mail it to @Dana").
// In doubt it does not match: a request that is ignored is worse than a needless answer.
var toSomeoneElse = regexp.MustCompile(`(?i)(?:^[\s\pP]*|[.?!] +)(?:(?:hey|hi|hello|thanks|thank you|ok|okay|cc|fyi|sorry|and|so|also)[\s\pP]+)*` + someone +
	`|(?:[^>\s],|\b(?:thoughts|think|agree|you)\b)\s*` + someone + `\s*\?[\s\pP]*$`)

var leadingMention = regexp.MustCompile(`^\s*<@(\w+)(?:\|[^>]*)?>[\s\p{Z},:]*`)

func withoutLeadingMention(text, user string) string {
	if match := leadingMention.FindStringSubmatch(text); match != nil && match[1] == user {
		return text[len(match[0]):]
	}
	return text
}
