package messages

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools"
	"chief/tools/document"
	"chief/tools/table"
	"chief/words"
)

// draft is a message that a live run wants sent.
type draft struct {
	kind  string // what to call it: "mail" or "message"
	place core.Place
	body  ledger.Body
	// face describes it, short of its text.
	face core.Face
	// replaces is an approval's id, "none", or empty.
	replaces string
}

// send queues a draft, or holds it for approval if anyone else would get it.
func send(s *tools.Session, tx *storage.Tx, m draft) (out tools.Held, err error) {
	own := m.place.Person == s.Actor.Person.ID
	if own {
		m.body.Markdown = s.ForOwner(tx.Reader, m.body.Markdown)
	}
	filled, fills, err := s.Fill(tx.Reader, m.body.Markdown)
	if m.body.Fills = fills; !tx.Surfaces.Of(m.place).Letters {
		for _, chart := range filled.Charts {
			m.body.Files = append(m.body.Files, chart.FileRef)
		}
	}
	if err = cmp.Or(err, checkSends(s, tx, m)); err != nil {
		return out, err
	}
	approval := ledger.Approval{
		Kind: ledger.Outgoing, Owner: s.Actor.Person.ID, RunID: s.Run.ID, Conversation: s.Actor.Conversation(), Topic: m.place.Key(),
		Title: "the " + m.kind + " “" + m.body.Title + "” to " + s.Actor.Label(m.place),
	}
	if own {
		approval.Kind, m.replaces = ledger.ToSelf, cmp.Or(m.replaces, "none")
	}
	if out.Withdrawn, err = withdrawReplaced(s, tx, approval, m.replaces); err != nil {
		return out, err
	}
	if err := ledger.AddApproval(tx, &approval); err != nil {
		return out, err
	}
	d := ledger.Delivery{Purpose: ledger.Result, Owner: approval.Owner, RunID: s.Run.ID, ApprovalID: approval.ID, Place: m.place, Body: m.body}
	if err := ledger.Deliver(tx, &d); err != nil {
		return out, err
	}
	if own {
		m.face.Title, m.face.Status, out.Status = words.Capital(m.kind), "Sending…", "being sent"
		return out, errors.Join(ledger.Receipt(tx, s.Actor, ledger.Card{Subject: approval.Subject(), Face: m.face}), ledger.Decide(tx, approval, ledger.Approved))
	}
	m.face.Title = "Send this " + m.kind + "?"
	out.Status, out.ApprovalID = "not sent: waiting for the person's approval", approval.ID
	return out, ledger.Receipt(tx, s.Actor, approval.DraftCard(quoting(m.face, m.place, filled.Markdown)))
}

// quoting returns a draft's face with its text.
func quoting(face core.Face, to core.Place, markdown string) core.Face {
	face.Quote, face.Details = document.Legible(markdown)
	face.Details = words.Paragraphs(core.Secrets(to), face.Details)
	return face
}

// postTitle is what a post goes by. The model is shown it, so it has no pasted cells.
func postTitle(markdown string) string {
	prose, _ := table.FindInText(markdown)
	return words.Line(cmp.Or(prose, "A table"), 60)
}

func checkSends(s *tools.Session, tx *storage.Tx, m draft) error {
	sent, err := ledger.Deliveries(tx.Reader, s.Run.ID)
	if err != nil {
		return err
	}
	n := 0
	for _, d := range sent {
		if d.Purpose != ledger.Result {
			continue
		}
		if d.State != queue.Cancelled && d.Place == m.place && reflect.DeepEqual(d.Body, m.body) {
			return core.Repeat{Refusal: core.Refusal("You have already made exactly this " + m.kind + ". It was not made again.")}
		}
		n++
	}
	if n >= maxSendsPerRun {
		return core.Refusef("One request can send at most %d messages.", maxSendsPerRun)
	}
	return nil
}

// withdrawReplaced withdraws the drafts in the conversation that next supersedes: the one that is named, and this
// run's own earlier try at it. Code cannot tell a revision from another mail, so while one from an earlier answer waits, the model must say.
func withdrawReplaced(s *tools.Session, tx *storage.Tx, next ledger.Approval, named string) (withdrawn []string, err error) {
	waiting, err := ledger.PendingApprovals(tx.Reader, next.Owner)
	waiting = slices.DeleteFunc(waiting, func(a ledger.Approval) bool {
		return a.Conversation != next.Conversation || a.Kind != ledger.Outgoing || a.Topic == ""
	})
	named = strings.ToLower(strings.TrimSpace(named))
	earlier := slices.DeleteFunc(slices.Clone(waiting), func(a ledger.Approval) bool { return a.RunID == next.RunID })
	switch {
	case err != nil:
		return nil, err
	case named == "none" || slices.ContainsFunc(waiting, func(a ledger.Approval) bool { return a.ID == named }):
	case len(earlier) > 0:
		hint, err := s.Prompts.Render("say_what_it_replaces", earlier)
		return nil, cmp.Or(err, error(core.Refusal(hint)))
	case named != "":
		if err := alreadyApproved(tx, next.Owner, named); err != nil {
			return nil, err
		}
	}
	for _, a := range waiting {
		if err == nil && (a.ID == named || named == "" && a.Title == next.Title) {
			withdrawn, err = append(withdrawn, a.Title), ledger.Decide(tx, a, ledger.Withdrawn)
		}
	}
	return withdrawn, err
}

// alreadyApproved refuses to replace a draft that has been let go meanwhile, since the person would take it for withdrawn.
func alreadyApproved(tx *storage.Tx, owner, id string) error {
	a, err := ledger.GetApproval(tx.Reader, owner, id)
	if err == nil && a.State == ledger.Approved {
		return core.Refusef("Nothing was drafted: %s is already approved, and cannot be replaced. To send another as well, set replaces to none.", id)
	} else if core.IsRefusal(err) {
		return nil
	}
	return err
}
