package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Input is a field of a view.
type Input struct {
	BlockID, ActionID, Type, Label string
	Initial                        string // as [Server.Submit] takes it
	Optional                       bool
}

func readInput(b node, blockID string) Input {
	e := b.Element
	var chosen []string
	if e.InitialOption != nil {
		chosen = append(chosen, e.InitialOption.Value)
	}
	for _, option := range e.InitialOptions {
		chosen = append(chosen, option.Value)
	}
	return Input{
		BlockID: blockID, ActionID: cmp.Or(e.ActionID, "auto"), Type: e.Type, Label: b.Label.String(), Optional: b.Optional,
		Initial: cmp.Or(e.InitialValue, e.InitialDate, e.InitialTime, e.InitialUser, e.InitialConversation, strings.Join(chosen, ",")),
	}
}

type viewState struct {
	Values map[string]map[string]inputState `json:"values"`
}

type inputState struct {
	Type         string   `json:"type"`
	Value        string   `json:"value,omitempty"`
	Date         string   `json:"selected_date,omitempty"`
	Time         string   `json:"selected_time,omitempty"`
	User         string   `json:"selected_user,omitempty"`
	Conversation string   `json:"selected_conversation,omitempty"`
	Option       choice   `json:"selected_option,omitzero"`
	Options      []choice `json:"selected_options,omitempty"`
}

type choice struct {
	Value string `json:"value"`
}

func (in Input) state(value string) inputState {
	state := inputState{Type: in.Type}
	switch in.Type {
	case "plain_text_input":
		state.Value = value
	case "datepicker":
		state.Date = value
	case "timepicker":
		state.Time = value
	case "users_select":
		state.User = value
	case "conversations_select":
		state.Conversation = value
	case "checkboxes":
		for v := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
			state.Options = append(state.Options, choice{v})
		}
	default:
		state.Option = choice{value}
	}
	return state
}

// Submit fills in a modal by block id, submits it and waits for the app's answer. Fields that are left out keep
// their initial values; checkboxes take a comma-separated list. It returns the errors shown beside the fields, or
// under the key "" why there was no answer.
func (s *Server) Submit(user string, v View, values map[string]string) map[string]string {
	state, problems := v.fill(values)
	if len(problems) > 0 {
		return problems
	}
	view := *v.wire
	view.State = state
	answered := make(chan map[string]string, 1)

	s.mu.Lock()
	payload := s.newInteraction("view_submission", user)
	payload.View = &view
	s.enqueue(&envelope{kind: "interactive", payload: encode(payload), onAck: func(ack json.RawMessage) error {
		shown, err := s.answerSubmission(user, v, ack)
		if err != nil {
			shown = map[string]string{"": err.Error()}
		}
		answered <- shown
		return err
	}})
	s.commit()

	select {
	case shown := <-answered:
		return shown
	case <-time.After(ackDeadline):
		return map[string]string{"": "the app did not answer in time"}
	}
}

// fill makes the checks that Slack's client makes before it sends anything.
func (v View) fill(values map[string]string) (viewState, map[string]string) {
	if v.wire == nil {
		return viewState{}, map[string]string{"": "no modal is open"}
	}
	state, problems := viewState{map[string]map[string]inputState{}}, map[string]string{}
	for _, in := range v.Inputs {
		value, ok := values[in.BlockID]
		if !ok {
			value = in.Initial
		}
		if value == "" && !in.Optional {
			problems[in.BlockID] = "Please complete this required field."
		}
		state.Values[in.BlockID] = map[string]inputState{in.ActionID: in.state(value)}
	}
	for blockID := range values {
		if state.Values[blockID] == nil {
			problems[blockID] = "the modal has no such input"
		}
	}
	return state, problems
}

func (s *Server) answerSubmission(user string, v View, payload json.RawMessage) (map[string]string, error) {
	var ack struct {
		Action string            `json:"response_action"`
		Errors map[string]string `json:"errors"`
		View   json.RawMessage   `json:"view"`
	}
	if payload != nil {
		if err := json.Unmarshal(payload, &ack); err != nil {
			return nil, err
		}
	}
	others := slices.DeleteFunc(slices.Clone(s.modals[user]), func(open View) bool { return open.ID == v.ID })
	switch ack.Action {
	case "":
		s.modals[user] = others
	case "clear":
		s.modals[user] = nil
	case "errors":
		return ack.Errors, v.checkErrors(ack.Errors)
	case "update":
		view, err := s.readView(string(ack.View), modalView, v.ID)
		if err != nil {
			return nil, err
		}
		s.modals[user] = append(others, view)
	case "push":
		view, err := s.readView(string(ack.View), modalView, "")
		if err != nil {
			return nil, err
		}
		return nil, s.pushModal(user, view)
	default:
		return nil, fmt.Errorf("unknown response_action %q", ack.Action)
	}
	return nil, nil
}

func (v View) checkErrors(shown map[string]string) error {
	for blockID := range shown {
		if !slices.ContainsFunc(v.Inputs, func(in Input) bool { return in.BlockID == blockID }) {
			return fmt.Errorf("an error for %q, which is no input, cannot be shown", blockID)
		}
	}
	return nil
}
