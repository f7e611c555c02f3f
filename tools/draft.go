package tools

import (
	"errors"
	"reflect"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// draft is a message that a live run wants sent.
type draft struct {
	kind  string // what to call it: "mail" or "message"
	place core.Place
	body  storage.Body
	// face describes it, short of its text.
	face core.Face
	// replaces is an approval's id, "none", or empty for the default.
	replaces string
}

type sendOutput struct {
	Status     string   `json:"status"`
	ApprovalID string   `json:"approval_id,omitempty"`
	Withdrawn  []string `json:"withdrawn_drafts,omitempty"`
}

// send queues a draft, or holds it for approval if anyone else would get it.
func (s *Session) send(tx *storage.Tx, m draft) (sendOutput, error) {
	filled, fills, err := s.fill(tx.Reader, m.body.Markdown)
	if err != nil {
		return sendOutput{}, err
	}
	if m.body.Fills = fills; m.place.Surface != core.Mail {
		for _, chart := range filled.Charts {
			m.body.Files = append(m.body.Files, chart.FileRef)
		}
	}
	if err := s.checkSends(tx, m); err != nil {
		return sendOutput{}, err
	}
	d := storage.Delivery{Purpose: storage.Result, Owner: s.actor.Person.ID, RunID: s.run.ID, Place: m.place, Body: m.body}
	if m.place.Person == s.actor.Person.ID {
		if err := tx.Post(&d); err != nil {
			return sendOutput{}, err
		}
		m.face.Title, m.face.Status = words.Capital(m.kind), "Sending…"
		return sendOutput{Status: "being sent"}, tx.Receipt(s.actor, storage.Card{Subject: d.Subject(), Face: m.face})
	}
	approval := storage.Approval{
		Kind: storage.Sending, Owner: d.Owner, RunID: d.RunID, Conversation: s.actor.Here.Conversation(), Topic: m.place.Key(),
		Title: "the " + m.kind + " “" + m.body.Title + "” to " + s.actor.Label(m.place),
	}
	withdrawn, err := s.withdrawReplaced(tx, approval, m.replaces)
	if err != nil {
		return sendOutput{}, err
	}
	if err := tx.AddApproval(&approval); err != nil {
		return sendOutput{}, err
	}
	d.ApprovalID = approval.ID
	if err := tx.Post(&d); err != nil {
		return sendOutput{}, err
	}
	m.face.Title, m.face.Quote = "Send this "+m.kind+"?", filled.Markdown
	output := sendOutput{Status: "not sent: waiting for the person's approval", ApprovalID: approval.ID, Withdrawn: withdrawn}
	return output, tx.Receipt(s.actor, approval.Card(m.face))
}

func (s *Session) checkSends(tx *storage.Tx, m draft) error {
	sent, err := tx.Deliveries(s.run.ID)
	if err != nil {
		return err
	}
	n := 0
	for _, d := range sent {
		if d.Purpose != storage.Result {
			continue
		}
		if d.State != storage.Cancelled && d.Place == m.place && reflect.DeepEqual(d.Body, m.body) {
			return core.Refusef("You have already made exactly this %s. It was not made again.", m.kind)
		}
		n++
	}
	if n >= maxSendsPerRun {
		return core.Refusef("One request can send at most %d messages.", maxSendsPerRun)
	}
	return nil
}

// withdrawReplaced withdraws the drafts in the conversation that next supersedes.
// Unless the model names one, those are the drafts to the same recipients that
// an earlier request in this thread made, or that have the same title.
func (s *Session) withdrawReplaced(tx *storage.Tx, next storage.Approval, named string) ([]string, error) {
	pending, err := tx.PendingApprovals(next.Owner)
	if err != nil {
		return nil, err
	}
	var withdrawn []string
	for _, a := range pending {
		maker, err := tx.Run(a.RunID)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return nil, err
		}
		earlierHere := a.RunID != next.RunID && maker.Place.Key() == s.run.Place.Key()
		byDefault := named == "" && a.Topic == next.Topic && (earlierHere || a.Title == next.Title)
		if a.Conversation != next.Conversation || a.Kind != storage.Sending || a.ID != named && !byDefault {
			continue
		}
		if err := tx.Decide(a, storage.Withdrawn); err != nil {
			return nil, err
		}
		withdrawn = append(withdrawn, a.Title)
	}
	return withdrawn, nil
}
