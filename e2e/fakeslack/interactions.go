package fakeslack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
)

type reference struct {
	ID     string `json:"id"`
	TeamID string `json:"team_id,omitempty"`
	Name   string `json:"name,omitempty"`
}

type interaction struct {
	Type        string       `json:"type"`
	AppID       string       `json:"api_app_id"`
	Team        reference    `json:"team"`
	User        reference    `json:"user"`
	Callback    string       `json:"callback_id,omitempty"`
	TriggerID   string       `json:"trigger_id"`
	Container   container    `json:"container,omitzero"`
	Channel     reference    `json:"channel,omitzero"`
	Message     *wireMessage `json:"message,omitempty"`
	View        *wireView    `json:"view,omitempty"`
	ResponseURL string       `json:"response_url,omitempty"`
	Actions     []action     `json:"actions,omitempty"`
}

type container struct {
	Type      string `json:"type"`
	Channel   string `json:"channel_id,omitempty"`
	TS        string `json:"message_ts,omitempty"`
	Thread    string `json:"thread_ts,omitempty"`
	Ephemeral bool   `json:"is_ephemeral,omitempty"`
	ViewID    string `json:"view_id,omitempty"`
}

type action struct {
	Type     string    `json:"type"`
	ActionID string    `json:"action_id"`
	BlockID  string    `json:"block_id"`
	Text     textBlock `json:"text"`
	Value    string    `json:"value,omitempty"`
	TS       string    `json:"action_ts"`
}

// Command has a user type /chief and text, in their DM if channel is empty. The app's answers become messages.
func (s *Server) Command(user, channel, text string) {
	s.mu.Lock()
	defer s.commit()
	if !s.use("commands") {
		s.violate("/chief: missing_scope: needs commands")
		return
	}
	r := &responder{user: user, channel: s.venue(user, channel)}
	payload := encode(map[string]string{
		"command": "/chief", "text": text, "user_id": user, "user_name": s.users[user].Name,
		"channel_id": r.channel.ID, "channel_name": cmp.Or(r.channel.Name, "directmessage"),
		"team_id": Team, "api_app_id": appID, "is_enterprise_install": "false",
		"response_url": s.responseURL(r), "trigger_id": s.newTrigger(user),
	})
	s.enqueue(&envelope{kind: "slash_commands", payload: payload, onAck: func(ack json.RawMessage) error {
		if ack == nil {
			return nil
		}
		c := Call{params: url.Values{}}
		if err := addJSONParams(c.params, ack); err != nil {
			return err
		}
		return s.respond(r, c)
	}})
}

// Click has a user press a button of a message. Any user may try any button, also one that is gone.
func (s *Server) Click(user string, m Message, b Button) {
	s.mu.Lock()
	defer s.commit()
	ch := s.venue(user, m.Channel)
	source := ch.messages[m.TS]
	click := s.newClick(user, b)
	click.Channel = reference{ID: ch.ID, Name: cmp.Or(ch.Name, "directmessage")}
	click.Container = container{Type: "message", Channel: ch.ID, TS: m.TS, Thread: m.Thread, Ephemeral: m.EphemeralTo != ""}
	click.ResponseURL = s.responseURL(&responder{user: user, channel: ch, original: source})
	if source != nil && source.ephemeralTo == "" {
		click.Message = new(s.wireMessage(source))
	}
	s.enqueue(&envelope{kind: "interactive", payload: encode(click)})
}

// ClickHome has a user press a button in their Home tab, or in their open modal if the button is there.
func (s *Server) ClickHome(user string, b Button) {
	view := s.Modal(user)
	if !slices.Contains(view.Buttons, b) {
		view = s.Home(user)
	}
	s.mu.Lock()
	defer s.commit()
	click := s.newClick(user, b)
	click.View = cmp.Or(view.wire, &wireView{ID: s.newID("V"), Type: "home", TeamID: Team})
	click.Container = container{Type: "view", ViewID: click.View.ID}
	s.enqueue(&envelope{kind: "interactive", payload: encode(click)})
}

func (s *Server) newInteraction(kind, user string) interaction {
	return interaction{
		Type: kind, AppID: appID, Team: reference{ID: Team}, TriggerID: s.newTrigger(user),
		User: reference{ID: user, TeamID: s.teamOf(user), Name: s.users[user].Name},
	}
}

func (s *Server) newClick(user string, b Button) interaction {
	click := s.newInteraction("block_actions", user)
	click.Actions = []action{{
		Type: "button", ActionID: b.ActionID, BlockID: cmp.Or(b.BlockID, "auto"), Value: b.Value,
		Text: textBlock{Type: "plain_text", Text: b.Label}, TS: s.nextStamp().String(),
	}}
	return click
}
