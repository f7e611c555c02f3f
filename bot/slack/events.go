package slack

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

type eventPayload struct {
	ID    string `json:"event_id"`
	Event event  `json:"event"`
}

type event struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	User        userID `json:"user"`
	BotID       string `json:"bot_id"`
	Channel     string `json:"channel"`
	ChannelType string `json:"channel_type"`
	TS          string `json:"ts"`
	Thread      string `json:"thread_ts"`
	ClientID    string `json:"client_msg_id"`
	Text        string `json:"text"`
	Tab         string `json:"tab"`
	carried
	// Edited is set on a message that has been edited. An event that reports a change has the rest.
	Edited    *struct{} `json:"edited"`
	Message   *event    `json:"message"`
	Previous  *event    `json:"previous_message"`
	DeletedTS string    `json:"deleted_ts"`
}

// userID is a user as events give one: an id, or an object that has one.
type userID string

func (u *userID) UnmarshalJSON(data []byte) error {
	var object struct{ ID string }
	if json.Unmarshal(data, &object) == nil {
		*u = userID(object.ID)
		return nil
	}
	return json.Unmarshal(data, (*string)(u))
}

func (in intake) event(envelope string, p eventPayload) *ledger.Run {
	e := p.Event
	run := &ledger.Run{Key: "slack:" + cmp.Or(p.ID, envelope), Person: string(e.User), Place: core.Place{Surface: core.Slack, Person: string(e.User)}}
	switch e.Type {
	case "message", "app_mention":
		in.keepPass(e)
		return in.messageEvent(e)
	case "user_change":
		run.Kind = ledger.ProfileRun
	case "app_home_opened":
		if e.Tab != "home" {
			in.suggest(e.Channel)
			return nil
		}
		run.Kind = ledger.HomeRun
	case "agent_session_stopped":
		run.Kind, run.Place.Channel, run.Place.Thread = ledger.StopRun, e.Channel, e.Thread
		if !strings.HasPrefix(e.Channel, "D") {
			run.Place.Person = ""
		}
		in.showStatus(threadOf(run.Place), "") // In case no run is left to do it.
	default:
		return nil
	}
	return run
}

func (in intake) messageEvent(e event) *ledger.Run {
	switch changed := e.Subtype == "message_changed" && e.Message != nil; {
	case e.Subtype == "message_deleted":
		return in.deletion(e, e.DeletedTS)
	case changed && e.Message.Subtype == "tombstone": // What is left of a message that has replies.
		return in.deletion(e, e.Message.TS)
	case changed:
		return in.edit(e)
	case e.Type == "app_mention" && e.Edited != nil: // The edit has an event of its own.
		return nil
	}
	return in.message(e)
}

// message returns nil for one that cannot be meant for chief.
func (in intake) message(e event) *ledger.Run {
	if !in.byPerson(e) {
		return nil
	} else if run := in.runFor(e); !run.Input.Overheard || e.Thread != "" {
		return run
	}
	return nil
}

// byPerson reports whether someone wrote a message, themselves or through an app. A bot that the roster does not know is turned away later.
func (in intake) byPerson(e event) bool {
	written := e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast"
	author, _ := in.roster.people.get(string(e.User))
	return written && e.User != "" && string(e.User) != in.bot && (e.BotID == "" || !author.value.Absent)
}

// within returns a message that an event is about, as its own event would have given it.
func (e event) within(about event) event {
	e.Channel, e.ChannelType = about.Channel, about.ChannelType
	return e
}

// edit returns nil for a change that is not to the words: a link's preview, a first reply, a broadcast.
func (in intake) edit(e event) *ledger.Run {
	m := *e.Message
	if !in.byPerson(m) || e.Previous == nil && m.Edited == nil || e.Previous != nil && e.Previous.Text == m.Text {
		return nil
	}
	run := in.runFor(m.within(e))
	run.Key, run.Origin = "slack:"+e.Channel+":edit:"+e.TS+":"+m.TS, run.Key
	run.Input.WrittenAt, run.Input.EditedAt = timeOf(m.TS), timeOf(e.TS)
	return run
}

// deletion is for anyone's message but chief's own, since a run may have read it in its thread.
func (in intake) deletion(e event, ts string) *ledger.Run {
	m := cmp.Or(e.Previous, &event{}).within(e)
	if m.TS = ts; ts == "" || string(m.User) == in.bot {
		return nil
	}
	run := in.runFor(m)
	run.Kind, run.Key, run.Alias, run.Origin, run.ByApp = ledger.DeletionRun, run.Key+":deleted", "", run.Key, false
	return run
}

func (in intake) runFor(e event) *ledger.Run {
	// One mention arrives as two events. Both have this key.
	run := &ledger.Run{
		Key: "slack:" + e.Channel + ":" + e.TS, Kind: ledger.MessageRun, Person: string(e.User), ByApp: e.BotID != "",
		Place: core.Place{Surface: core.Slack, Channel: e.Channel, Thread: cmp.Or(e.Thread, e.TS)},
		Input: ledger.Input{Text: withoutLeadingMention(e.seen(), in.bot), Ref: e.TS, Attachments: e.attachments()},
	}
	if e.ClientID != "" { // One send has been seen to arrive under two timestamps.
		run.Alias = fmt.Sprintf("slack:%x", sha256.Sum256([]byte(e.Channel+e.Thread+e.ClientID+e.Text)))
	}
	run.Input.Named = e.Type == "app_mention" || names(e.Text, in.bot)
	if e.ChannelType == "im" {
		run.Place.Person = run.Person
	} else if !run.Input.Named {
		run.Input.Overheard, run.Input.Elsewhere = true, toSomeoneElse.MatchString(e.Text)
	}
	return run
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

type commandPayload struct {
	User        string `json:"user_id"`
	Channel     string `json:"channel_id"`
	Text        string `json:"text"`
	ResponseURL string `json:"response_url"`
}

func slashCommand(envelope string, p commandPayload) *ledger.Run {
	place := core.Place{Surface: core.Slack, Channel: p.Channel, ReplyURL: p.ResponseURL}
	return &ledger.Run{
		Key: "slack:" + envelope, Kind: ledger.CommandRun, Person: p.User,
		Place: place.AsideFor(p.User), Input: ledger.Input{Text: p.Text},
	}
}

type interaction struct {
	Type        string `json:"type"`
	User        userID `json:"user"`
	ResponseURL string `json:"response_url"`
	Trigger     string `json:"trigger_id"`
	Container   struct {
		Channel   string `json:"channel_id"`
		TS        string `json:"message_ts"`
		Thread    string `json:"thread_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	Actions []struct {
		ID    string `json:"action_id"`
		Value string `json:"value"`
	} `json:"actions"`
	View submittedView `json:"view"`
	shortcutUse
}

// errAnsweredLater means that an envelope is being dealt with, and will be acknowledged then.
var errAnsweredLater = errors.New("answered later")

func (in intake) interact(envelope string, p interaction) (*ledger.Run, error) {
	switch {
	case p.Type == "view_submission" && (p.View.Callback == editCallback || p.View.Callback == shortcutCallback):
		in.submitEdit(envelope, string(p.User), p.View)
		return nil, errAnsweredLater
	case p.Type == "message_action":
		in.useShortcut(envelope, p)
		return nil, errAnsweredLater
	case p.Type != "block_actions" || len(p.Actions) == 0:
		return nil, nil
	case core.Verb(p.Actions[0].ID).OpensForm():
		in.openEditor(string(p.User), p.Trigger, p.Actions[0].Value)
		return nil, nil
	}
	return click(envelope, p), nil
}

func click(envelope string, p interaction) *ledger.Run {
	user := string(p.User)
	place := core.Place{Surface: core.Slack, Channel: p.Container.Channel, Thread: p.Container.Thread, ReplyURL: p.ResponseURL}
	button := core.Button{Verb: core.Verb(p.Actions[0].ID), Target: p.Actions[0].Value}
	run := &ledger.Run{Key: "slack:" + envelope, Kind: ledger.ClickRun, Person: user, Place: place.AsideFor(user), Input: ledger.Input{Text: bot.ClickText(button)}}
	switch {
	case p.Container.Channel == "": // The Home tab.
		run.Place, run.Input.InPlace = core.Place{Surface: core.Slack, Person: user}, true
	case !p.Container.Ephemeral:
		run.Input.Ref = p.Container.TS
	}
	return run
}
