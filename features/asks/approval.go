package asks

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/when"
	"chief/words"
)

// proposing is the kind of approval that holds a draft. Its Target is the ask that it changes, if any.
const proposing ledger.ApprovalKind = "ask"

// Proposed is a request for approval.
type Proposed struct {
	Status     string   `json:"status"`
	ApprovalID string   `json:"approval_id"`
	Facts      []string `json:"facts"`
}

// prepare looks up what some fields name, and returns the write that asks for approval: of a new ask or, with a name, of a change.
func prepare(ctx context.Context, s *tools.Session, name string, f AskFields) (func(*storage.Tx, core.Actor) (Proposed, error), error) {
	if !s.InWorkspace() {
		return nil, core.Refusal("Colleagues can be asked only by someone in the Slack workspace.")
	}
	ask, d, err := startFrom(s.Store.Read(ctx), s.Actor, name)
	if err == nil {
		err = d.revise(f, s.Actor.Asked(s.Store.Now()), s.Actor.Person.Location())
	}
	if err == nil {
		err = d.lookUp(ctx, s, f)
	}
	return func(tx *storage.Tx, actor core.Actor) (Proposed, error) { return propose(tx, actor, ask, d) }, err
}

// startFrom returns the ask with a name, and the draft that an edit starts from: one that waits in this conversation, or else the ask as it is.
// Without a name they are new.
func startFrom(r storage.Reader, actor core.Actor, name string) (ask Ask, d draft, err error) {
	if name == "" {
		return ask, draft{Spec: Spec{Readers: []core.Place{actor.Home()}}, Retimed: true}, nil
	} else if ask, err = findLive(r, actor, name); err != nil {
		return ask, d, err
	}
	pending, err := ledger.PendingApprovals(r, ask.Owner)
	for _, a := range pending {
		if a.Target == ask.ID && a.Conversation == actor.Conversation() {
			return ask, d, json.Unmarshal(a.Proposal, &d)
		}
	}
	people, failure := peopleOf(r, ask.ID, false)
	return ask, draft{Spec: ask.Spec, People: people}, cmp.Or(err, failure)
}

// propose asks for approval of a draft, and withdraws the one that it replaces.
func propose(tx *storage.Tx, actor core.Actor, ask Ask, d draft) (Proposed, error) {
	left, err := peopleOf(tx.Reader, ask.ID, true)
	d.Room, d.People = actor.Room, slices.DeleteFunc(slices.Clone(d.People), func(id string) bool { return slices.Contains(left, id) })
	if err := cmp.Or(err, d.check(tx.Now), checkRoom(tx.Reader, actor.Person.ID, ask)); err != nil {
		return Proposed{}, err
	}
	face, err := d.face(tx.Reader, actor, ask)
	if err != nil {
		return Proposed{}, err
	}
	approval := ledger.Approval{Kind: proposing, Target: ask.ID, Topic: storage.IndexKey("ask:" + storage.SearchKey(d.Spec.Question)), Title: "the ask " + d.Spec.title()}
	id, err := colleagues.Propose(tx, actor, approval, d, face, func(a ledger.Approval) bool {
		corrected := a.Topic == approval.Topic && a.Conversation == actor.Conversation() && a.RunID != actor.RunID
		return a.Target == ask.ID && (ask.ID != "" || corrected)
	})
	return Proposed{Status: tools.AwaitingApproval, ApprovalID: id, Facts: face.Lines}, err
}

func checkRoom(r storage.Reader, owner string, ask Ask) error {
	live, err := liveAsks(r, owner)
	if ask.ID == "" && len(live) >= maxPerPerson {
		return core.Refusef("One person can have at most %d asks at a time. Cancel one first.", maxPerPerson)
	}
	return err
}

// outlook is what approving a draft now would lead to.
type outlook struct {
	// next is when the next round begins, and due is its deadline.
	next, due time.Time
	// out is the round of an ask that is asked only once, if that has begun. Without a next, it is amended, and due is its deadline.
	out Round
}

func (d *draft) outlook(r storage.Reader, ask Ask, zone *time.Location) (o outlook, err error) {
	if o.next = ask.NextAt; d.Retimed || ask.State == Paused && !o.next.IsZero() {
		o.next = d.Spec.first(r.Now)
	}
	start := o.next
	if !d.Retimed && o.next.IsZero() {
		open, err := openRounds(r, ask.ID)
		if err != nil || len(open) == 0 {
			return o, cmp.Or[error](err, core.Refusal("That ask is over."))
		}
		if o.out = open[len(open)-1]; !d.Spec.sameTerms(o.out.Spec) {
			o.next = r.Now
		}
		start = cmp.Or(o.next, o.out.AskedAt)
	}
	switch o.due = d.Spec.due(start, start); {
	case start.IsZero():
		err = core.Refusal("That schedule has no time left.")
	case !o.due.After(r.Now):
		err = refuse("due", "The deadline, "+when.Format(o.due, zone)+", has passed, so nobody was asked. Give a later one.")
	case !o.due.After(start):
		err = refuse("due", "The deadline must come after people are asked, which is "+when.Format(start, zone)+".")
	case o.due.Sub(start) > maxDays*day:
		err = refuse("due", "People can be given at most "+words.Count(maxDays, "day")+" to answer.")
	}
	return o, err
}

// face shows exactly what is to be approved.
func (d *draft) face(r storage.Reader, actor core.Actor, ask Ask) (core.Face, error) {
	o, err := d.outlook(r, ask, actor.Person.Location())
	if err != nil {
		return core.Face{}, err
	}
	in, args := storage.List(1, d.People)
	people, err := storage.Many[core.Person](r, ledger.SelectPeople+`id IN `+in+` ORDER BY name, id`, args...)
	names := make([]string, len(people))
	for i, person := range people {
		names[i] = person.Name
	}
	face := core.Face{
		Title: "Ask " + headcount(len(people)) + "?", Quote: d.Spec.Question, Details: core.Secrets(d.Spec.Readers...),
		Lines:  append([]string{"To: " + strings.Join(names, ", ")}, terms(actor, d.Spec, o, r.Now)...),
		Status: "Nobody is asked until you approve. They are told who reads their answer, and the silent are nudged once.",
	}
	forecast, failure := colleagues.Forecast(r, actor, colleagues.Approach{NotBefore: o.next, Deadline: o.due}, people...)
	if face.Lines = append(face.Lines, forecast...); ask.ID == "" {
		return face, cmp.Or(err, failure)
	}
	face.Title, face.Status = "Approve this change to "+ask.ID+"?", "Until you approve, the ask goes on as it was. The change counts from its next time."
	if o.out.ID != 0 && o.next.IsZero() {
		face.Status = "Until you approve, the ask goes on as it was. The answers so far stay."
	} else if o.out.ID != 0 {
		face.Status = "Everyone is asked anew. The answers so far go to the readers they were written for."
	}
	return face, cmp.Or(err, failure)
}

// adopt makes an approved draft the ask.
func adopt(tx *storage.Tx, actor core.Actor, target string, d draft) (err error) {
	ask := Ask{Owner: actor.Person.ID, State: Active}
	if target != "" {
		ask, err = findLive(tx.Reader, actor, target)
	}
	if err := cmp.Or(err, checkRoom(tx.Reader, actor.Person.ID, ask)); err != nil {
		return err
	}
	look, err := d.outlook(tx.Reader, ask, actor.Person.Location())
	if err == nil && ask.ID == "" {
		ask.ID, err = tx.NewID("asks", 'q')
	}
	if err != nil {
		return err
	} else if !d.Retimed {
		d.Spec.Schedule = ask.Spec.Schedule // It may have followed its owner to another zone since.
	}
	ask.Room, ask.Spec, ask.NextAt = d.Room, d.Spec, look.next
	switch err := cmp.Or(saveAsk(tx, &ask), setPeople(tx, ask.ID, d.People)); {
	case err != nil || look.out.ID == 0:
		return err
	case look.next.IsZero():
		return amend(tx, ask, look.out, look.due)
	}
	return supersede(tx, look.out, actor.Person)
}
