package slack

import (
	"errors"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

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
	User        anyID  `json:"user"`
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
