package slack

import (
	"context"
	"encoding/json"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/tools/table"
	"chief/words"
)

// The shortcuts in a message's menu. Like an edit, each is answered while the person waits.

const (
	shortcutCallback = "message_action"
	// maxMetadata is how much a modal can carry.
	maxMetadata = 3000
	// shortcutPatience is how much of Slack's three seconds a look-up of names may take.
	shortcutPatience = 750 * time.Millisecond
)

// shortcutUse is the part of an interaction that only a shortcut has.
type shortcutUse struct {
	Callback string `json:"callback_id"`
	Channel  anyID  `json:"channel"`
	Message  posted `json:"message"`
}

// choice is a shortcut and the message that it was chosen for. A modal carries it, since chief may not be where the message is.
type choice struct {
	Action   string              `json:"action"`
	Key      string              `json:"key"`
	Place    core.Place          `json:"place"`
	ByPerson bool                `json:"by_person,omitempty"`
	Forward  []ledger.Attachment `json:"forward"`
}

// useShortcut does at once what needs no more from the person, and otherwise asks them.
func (in intake) useShortcut(envelope string, p interaction) {
	in.courtesy(editTimeout, func(ctx context.Context) error {
		m := p.Message
		place := core.Place{Surface: core.Slack, Channel: string(p.Channel), ReplyURL: p.ResponseURL}.AsideFor(string(p.User))
		if m.isReply() {
			place.Thread = m.Thread
		}
		at := m.at(place.Channel)
		naming, cancel := context.WithTimeout(ctx, shortcutPatience)
		defer cancel()
		c := choice{Action: p.Callback, Key: "slack:" + envelope, Place: place, Forward: in.forward(naming, at, m)}
		c.ByPerson = m.byPerson() && c.Forward[0].Source == at.path()
		var err error
		action, _ := in.inbox.MessageAction(c.Action) // Carrying out one that is unknown says so.
		if len(action.Fields) == 0 {
			err = in.carryOut(ctx, c, nil)
		} else if _, err = in.api.OpenViewContext(ctx, p.Trigger, shortcutModal(action, c)); err != nil {
			err = fault(err)
		}
		acknowledged := in.socket.AckCtx(ctx, envelope, nil)
		if err != nil {
			return in.whisperOne(ctx, place, layout(ledger.Body{Plain: "Nothing was done. " + bot.Explain(err)}, nil, ledger.Progress{})[0])
		}
		return acknowledged
	})
}

func shortcutModal(action bot.MessageAction, c choice) slack.ModalViewRequest {
	view := formModal(action.Label, action.Submit, c.packed(), action.Fields)
	view.CallbackID = shortcutCallback
	return view
}

// packed fits a choice into a modal. Its tables give way first, and then its words, and each says so.
func (c choice) packed() string {
	const cutShort, shortest = " (cut short)", 100
	for {
		data, _ := json.Marshal(c) // It has only strings and numbers.
		quote := &c.Forward[0].Quote
		length := min(utf8.RuneCountInString(*quote), maxMetadata)
		switch pasted := slices.IndexFunc(c.Forward, func(a ledger.Attachment) bool { return a.Rows != nil }); {
		case pasted >= 0 && utf8.RuneCount(data) > maxMetadata:
			c.Forward[pasted] = ledger.Attachment{Name: "a table", Problem: "It is too long for a shortcut. Please forward the message to me."}
		case utf8.RuneCount(data) <= maxMetadata || length < shortest: // Slack refuses what is still too long, and the person is told.
			return string(data)
		default:
			text, _ := table.FindInText(*quote) // Cut short, a table would give wrong totals.
			*quote = words.Cut(text, length*9/10-len(cutShort)) + cutShort
		}
	}
}

func (in intake) submitShortcut(ctx context.Context, user string, view submittedView, values map[string]string) error {
	var c choice
	if err := json.Unmarshal([]byte(view.ID), &c); err != nil {
		return err
	}
	c.Place = c.Place.AsideFor(user)
	return in.carryOut(ctx, c, values)
}

func (in intake) carryOut(ctx context.Context, c choice, values map[string]string) error {
	naming, cancel := context.WithTimeout(ctx, shortcutPatience)
	defer cancel()
	m := bot.Pointed{Remark: in.firstForward(naming, c.Forward), Forward: func(text string) *ledger.Run {
		return &ledger.Run{
			Key: c.Key + ":forward", Kind: ledger.MessageRun, Person: c.Place.Person, Place: core.Place{Surface: core.Slack, Person: c.Place.Person},
			Input: ledger.Input{Text: entities.Replace(text), Attachments: c.Forward},
		}
	}}
	m.ByPerson = c.ByPerson
	return in.inbox.ActOn(ctx, c.Key, c.Place, c.Action, m, values)
}
