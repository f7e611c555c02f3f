package fakeslack

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	maxViewBytes    = 250_000
	maxModals       = 3
	triggerLifetime = 3 * time.Second
)

// A View is a Home tab or a modal. Its ID is empty if there is none.
type View struct {
	ID, Title, CallbackID, PrivateMetadata string
	Text                                   string // as in a [Message]
	Buttons                                []Button
	Inputs                                 []Input
	Blocks                                 int

	wire *wireView
}

type wireView struct {
	ID              string          `json:"id"`
	Type            string          `json:"type"`
	TeamID          string          `json:"team_id"`
	Hash            string          `json:"hash"`
	Title           json.RawMessage `json:"title,omitempty"`
	Submit          json.RawMessage `json:"submit,omitempty"`
	Blocks          json.RawMessage `json:"blocks"`
	CallbackID      string          `json:"callback_id"`
	ExternalID      string          `json:"external_id"`
	PrivateMetadata string          `json:"private_metadata"`
	State           viewState       `json:"state,omitzero"`
}

// Home returns the Home tab last published for a user.
func (s *Server) Home(user string) View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.homes[user]
}

// Modal returns the modal that a user has in front of them.
func (s *Server) Modal(user string) View {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stack := s.modals[user]; len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return View{}
}

// readView checks a view against its schema, and gives it a fresh hash and, if id is empty, a new id.
func (s *Server) readView(text string, schema rule, id string) (View, error) {
	if len(text) > maxViewBytes {
		return View{}, misuse("view_too_large", "%d bytes", len(text))
	}
	raw := json.RawMessage(text)
	var w wireView
	var parsed struct {
		Title  *node
		Blocks []node
	}
	if err := cmp.Or(schema("/view", raw), json.Unmarshal(raw, &w), json.Unmarshal(raw, &parsed)); err != nil {
		return View{}, err
	}
	var r reading
	if err := r.readBlocks(parsed.Blocks); err != nil {
		return View{}, err
	}
	if w.Type == "modal" && len(r.inputs) > 0 && w.Submit == nil {
		return View{}, errors.New("a modal with inputs needs submit")
	}
	w.ID, w.TeamID, w.Hash = cmp.Or(id, s.newID("V")), Team, s.newID("hash")
	return View{
		ID: w.ID, Title: parsed.Title.String(), CallbackID: w.CallbackID, PrivateMetadata: w.PrivateMetadata,
		Text: strings.Join(r.lines, "\n"), Buttons: r.buttons, Inputs: r.inputs, Blocks: r.expanded, wire: &w,
	}, nil
}

func checkHash(c Call, current View) error {
	if hash := c.Param("hash"); hash != "" && current.wire != nil && hash != current.wire.Hash {
		return refuse("hash_conflict")
	}
	return nil
}

func (s *Server) publishView(c Call) (answer, error) {
	user := c.Param("user_id")
	if s.install != nil && !s.install.Features.AppHome.HomeTab {
		return answer{}, misuse("not_enabled", "the manifest has no Home tab")
	}
	if _, ok := s.users[user]; !ok {
		return answer{}, refuse("user_not_found")
	}
	view, err := s.readView(c.Param("view"), homeView, s.homes[user].ID)
	if err := cmp.Or(err, checkHash(c, s.homes[user])); err != nil {
		return answer{}, err
	}
	s.homes[user] = view
	return answer{View: view.wire}, nil
}

func (s *Server) openView(c Call) (answer, error) {
	user, view, err := s.triggeredModal(c)
	if err != nil {
		return answer{}, err
	}
	s.modals[user] = []View{view}
	return answer{View: view.wire}, nil
}

func (s *Server) pushView(c Call) (answer, error) {
	user, view, err := s.triggeredModal(c)
	if err != nil {
		return answer{}, err
	}
	return answer{View: view.wire}, s.pushModal(user, view)
}

func (s *Server) pushModal(user string, view View) error {
	switch len(s.modals[user]) {
	case 0:
		return refuse("not_found")
	case maxModals:
		return misuse("push_limit_reached", "%d modals are open", maxModals)
	}
	s.modals[user] = append(s.modals[user], view)
	return nil
}

func (s *Server) updateView(c Call) (answer, error) {
	id, external := c.Param("view_id"), c.Param("external_id")
	for _, stack := range s.modals {
		i := slices.IndexFunc(stack, func(v View) bool { return v.ID == id || external != "" && v.wire.ExternalID == external })
		if i < 0 {
			continue
		}
		view, err := s.readView(c.Param("view"), modalView, stack[i].ID)
		if err := cmp.Or(err, checkHash(c, stack[i])); err != nil {
			return answer{}, err
		}
		stack[i] = view
		return answer{View: view.wire}, nil
	}
	return answer{}, refuse("not_found")
}

// A trigger lets the app open one modal, straight after a user's action.
type trigger struct {
	user   string
	issued time.Time
	used   bool
}

func (s *Server) newTrigger(user string) string {
	id := s.newID("trigger")
	s.triggers[id] = &trigger{user: user, issued: s.now()}
	return id
}

func (s *Server) triggeredModal(c Call) (user string, view View, err error) {
	view, err = s.readView(c.Param("view"), modalView, "")
	t := s.triggers[c.Param("trigger_id")]
	switch {
	case err != nil:
		return "", View{}, err
	case t == nil:
		return "", View{}, misuse("invalid_trigger_id", "%q was never given out", c.Param("trigger_id"))
	case t.used:
		return "", View{}, misuse("exchanged_trigger_id", "a trigger works once")
	case s.now().Sub(t.issued) > triggerLifetime:
		return "", View{}, refuse("expired_trigger_id")
	}
	t.used = true
	return t.user, view, nil
}
