package scheduler

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/document"
	"chief/words"
)

// How late a result may arrive before it says when it was due. One that fired
// late, after an outage or a pause, always says so.
const (
	onTime        = 3 * time.Second
	reminderGrace = time.Minute
	runGrace      = 10 * time.Minute
)

// publish writes a run's result to each of its destinations, and returns the id of the owner's
// copy if cards can go under one. The spec is the task's as it was fired.
func publish(tx *storage.Tx, run *ledger.Run, spec Spec, task Task, owner core.Person, body ledger.Body) (ownersCopy int64, _ error) {
	places, err := destinationsNow(tx.Reader, run, spec, task, owner)
	if err != nil {
		return 0, err
	} else if len(places) == 0 {
		places = []core.Place{owner.Home()}
	}
	approvalID, err := review(tx, run, spec, task, owner, places, body)
	if err != nil {
		return 0, err
	}
	for _, place := range places {
		d := ledger.Delivery{Purpose: ledger.Result, Owner: owner.ID, RunID: run.ID, Place: place, Body: address(run, spec, owner, place, body)}
		if place.Person != owner.ID && approvalID != "" {
			d.ApprovalID, d.Body.Late = approvalID, ""
		}
		if err := ledger.Deliver(tx, &d, reminderCards(run, spec, d)...); err != nil {
			return 0, err
		}
		if place.Person == owner.ID && place.Surface != core.Mail {
			ownersCopy = d.ID
		}
	}
	return ownersCopy, nil
}

// address fits a result to a place: what it is, whom it is from, and when it was due.
func address(run *ledger.Run, spec Spec, owner core.Person, place core.Place, body ledger.Body) ledger.Body {
	grace := runGrace
	body.Title = spec.Title
	toOther := place.Person != "" && place.Person != owner.ID
	ownSubject := place.Surface == core.Mail && place.Thread == "" // A mail in a thread has the thread's.
	switch {
	case spec.Mode == Brief: // It says what it is.
	case spec.Mode == Remind && toOther:
		body.Plain = "From " + owner.Name + ": " + body.Plain
	case spec.Mode == Remind && place.Surface != core.Mail && forReaders(spec, owner, place):
		body.Plain = "Reminder from " + owner.Name + ": " + body.Plain
	case spec.Mode == Remind && place.Surface != core.Mail:
		body.Mention, body.Plain = owner.ID, "Reminder: "+body.Plain
	case spec.Mode == Remind && !ownSubject:
		body.Plain = "Reminder: " + body.Plain
	case spec.Mode == Remind && place.Person == owner.ID:
		body.Title = "Reminder: " + spec.Title
	case ownSubject: // The subject and the sender say it.
	case place.Person == owner.ID:
		body.Plain = spec.Title
	default:
		body.Plain = spec.Title + ", on behalf of " + owner.Name
	}
	if toOther {
		body = body.Relayed(owner, owner.Home())
	}
	if spec.Mode == Remind {
		grace = reminderGrace
	}
	if run.CreatedAt.Sub(run.Firing.Due) > onTime {
		grace = 0
	}
	body.Late, body.LateAfter = "This was due "+stamp(run.Firing.Due, owner)+".", run.Firing.Due.Add(grace)
	return body
}

// forReaders reports whether a reminder in a channel is meant for those who read it. Its owner's own is in the thread where they asked.
func forReaders(spec Spec, owner core.Person, place core.Place) bool {
	others := func(p core.Place) bool { return p.Key() != place.Key() && p.Person != owner.ID }
	return place.Room() != "" && (place.Thread == "" || slices.ContainsFunc(spec.Destinations, others))
}

// review asks the owner about a result that must not reach others unseen. It
// returns the approval that holds those deliveries, if they need one.
func review(tx *storage.Tx, run *ledger.Run, spec Spec, task Task, owner core.Person, places []core.Place, body ledger.Body) (string, error) {
	actor := tx.Actor(owner)
	var others []string
	for _, place := range places {
		if actor.Outward(place) {
			others = append(others, actor.Label(place))
		}
	}
	if len(others) == 0 || !spec.Review && !task.Spec.Review {
		return "", nil
	}
	title := run.Firing.Title
	approval := ledger.Approval{Kind: ledger.Outgoing, Owner: owner.ID, RunID: run.ID, Title: "the result of “" + title + "”"}
	if err := ledger.AddApproval(tx, &approval); err != nil {
		return "", err
	}
	filled, err := ledger.Fill(tx.Reader, body.Markdown, body.Fills)
	if err != nil {
		return "", err
	}
	face := core.Face{
		Title: "Send this result? " + title,
		Lines: []string{"To: " + strings.Join(others, ", ")},
	}
	face.Quote, face.Details = document.Legible(filled.Markdown)
	face.Quote, face.Details = words.Lines(body.Plain, spec.About.Text, face.Quote), words.Paragraphs(core.Secrets(places...), face.Details)
	for _, file := range body.Files {
		face.Lines = append(face.Lines, "Attached: "+file.Name)
	}
	card := approval.Card(face)
	if body.Plain == "" { // A reminder's words are changed in its task.
		card = approval.DraftCard(face)
	}
	return approval.ID, ledger.Tell(tx, owner.ID, ledger.Body{Files: body.Files}, card)
}

// showReceipts shows what a scheduled run changed to its owner alone: under their own copy of the result, or by itself.
func showReceipts(tx *storage.Tx, run *ledger.Run, owner core.Person, deliveryID int64) error {
	receipts, err := ledger.Receipts(tx.Reader, run.ID)
	if err != nil || len(receipts) == 0 {
		return err
	}
	if deliveryID == 0 {
		return ledger.DeliverReceipts(tx, run.ID, ledger.Delivery{Purpose: ledger.Notice, Owner: owner.ID, Place: owner.Home()})
	}
	return ledger.AttachReceipts(tx, run.ID, deliveryID)
}

// reminderCards quote what a reminder is about. Only its owner's copy has buttons, since they work for nobody else.
func reminderCards(run *ledger.Run, spec Spec, d ledger.Delivery) []ledger.Card {
	card := ledger.Card{Face: core.Face{Quote: spec.About.Text}}
	if d.Body.Mention != "" {
		card.Subject, card.Face.Buttons = reminderSubject+strconv.FormatInt(run.ID, 10), reminderButtons
	} else if spec.About.Text == "" {
		return nil
	}
	return []ledger.Card{card}
}
