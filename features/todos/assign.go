package todos

import (
	"cmp"
	"slices"
	"time"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// An assigned todo is one row with one id. It stays on the list of its owner, who asked for it, and its assignee sees it as well.
// This file has the asker's side.

// Assignment is whom a todo has been given to, and how far they have been chased.
type Assignment struct {
	Assignee     string `db:"assignee"`
	AssigneeName string `db:"assignee_name" json:"-"`
	Accepted     bool   `db:"accepted"`
	// Nudges counts those that have gone out, and then the report to the asker. ReportAt is set while that is planned.
	Nudges   int       `db:"nudges"`
	ReportAt time.Time `db:"report_at"`
}

// assign asks the actor to approve giving a todo to someone: a new one or, with a name, one of theirs with any changes.
func assign(tx *storage.Tx, actor core.Actor, name string, fields Fields, to core.Person, link string) (held string, err error) {
	t := Todo{Owner: actor.Person.ID, State: Open}
	if name != "" {
		if t, err = findTodo(tx.Reader, actor.Audience(), name); err != nil || t.Owner != actor.Person.ID {
			return "", cmp.Or(err, core.Refusef("Only %s, who added it, can give it to someone.", t.OwnerName))
		}
	}
	if muted, err := colleagues.HasMuted(tx.Reader, to.ID, t.Owner); err != nil || muted {
		return "", cmp.Or(err, core.Refusef("%s takes no todos from you.", to.Name))
	} else if err := apply(tx, actor, &t, fields); err != nil {
		return "", err
	}
	t.Assignment, t.Link = Assignment{Assignee: to.ID}, cmp.Or(t.Link, link)
	approval := ledger.Approval{
		Kind: assigning, Target: t.ID, Topic: cmp.Or(t.ID, to.ID+" "+storage.SearchKey(t.Text)),
		Title: "the todo “" + words.Line(t.Text, 60) + "” for " + to.Name,
	}
	face, err := approvalFace(tx.Reader, actor, t, to)
	if err != nil {
		return "", err
	}
	return colleagues.Propose(tx, actor, approval, t, face, func(a ledger.Approval) bool { return a.Topic == approval.Topic })
}

func approvalFace(r storage.Reader, actor core.Actor, t Todo, to core.Person) (core.Face, error) {
	shelf, shelfErr := Lists(r, actor)
	diary, diaryErr := colleagues.DiaryOf(r, to)
	forecast, err := colleagues.Forecast(r, actor, colleagues.Approach{AnyHour: true}, to)
	t.Link = "" // It leads to the message just above.
	lines := Details(actor, t, r.Now)
	if t.DueAt.IsZero() {
		lines = append(lines, "no due date, so I nudge only until they accept")
	} else {
		lines = append(lines, "I nudge them then, and at most twice more")
	}
	if list := shelf.get(t.ListID); len(list.Readers) > 0 {
		lines = append(lines, "on "+shelf.Describe(list.ID))
	}
	if due := t.due(to); due.Start.After(r.Now) {
		if back := diary.AwayUntil(due.Start); !back.IsZero() {
			forecast = append(forecast, to.Name+" is away then, until "+colleagues.Moment(back, actor.Person)+".")
		} else if _, inHours := diary.Arrival(due.Start, due.End); !inHours {
			forecast = append(forecast, "That is outside "+to.Name+"'s working hours.")
		}
	}
	return core.Face{Title: "Give this to " + to.Name + "?", Quote: t.Text, Lines: slices.Insert(forecast, 0, words.Capital(joined(lines)))}, cmp.Or(shelfErr, diaryErr, err)
}

// adoptAssignment gives out the todo that assign has proposed. Its assignee may have lost access since.
func adoptAssignment(tx *storage.Tx, actor core.Actor, target string, t Todo) error {
	reachable, err := tx.Exists(`people WHERE id = $1 AND active`, t.Assignee)
	if err := cmp.Or(err, stillShared(tx.Reader, actor, t.ListID)); err != nil || !reachable {
		return cmp.Or[error](err, core.Refusal("They no longer have access to chief."))
	}
	was := t
	if was.Assignment = (Assignment{}); target == "" {
		err = create(tx, actor, &t)
	} else if was, err = getTodo(tx.Reader, actor.Audience(), t.ID); err == nil && was.State != t.State {
		err = core.Refusef("That todo is %s by now.", was.State)
	}
	if t.State = Open; t.Assignee == was.Assignee && !t.asksMore(was) {
		t.Assignment = was.Assignment // They have it already.
	}
	if err != nil {
		return err
	}
	return save(tx, actor.Person.ID, was, &t, "Given to someone.")
}

// asksMore reports whether an open todo is no longer what its assignee was asked for.
func (t Todo) asksMore(was Todo) bool {
	return t.Text != was.Text || t.dueDiffers(was) || was.State != Open
}

func (t Todo) dueDiffers(other Todo) bool {
	return t.DueDay != other.DueDay || t.DueDay == "" && !t.DueAt.Equal(other.DueAt)
}

// followAsker brings the assignee's side into line with the asker's change. What they have not agreed to is offered anew.
func followAsker(tx *storage.Tx, was Todo, t *Todo) (err error) {
	kept := t.Assignee == was.Assignee
	switch {
	case was.Assignee == "" || was.State != Open:
	case kept && t.State == Done:
		err = recall(tx, was, t, "closed")
	case !kept || t.State == Deleted:
		err = recall(tx, was, t, "withdrew")
	case t.asksMore(was):
		err = colleagues.Withdraw(tx, was.Assignee, was.subject(), was.OwnerName+" has changed this.")
	}
	if err != nil || t.Assignee == "" || t.State != Open || kept && !t.asksMore(was) {
		return err
	}
	t.Assignment = Assignment{Assignee: t.Assignee, AssigneeName: t.AssigneeName}
	return cmp.Or(
		ledger.Expose(tx, t.Assignee), // The asker's words will be shown to their runs.
		colleagues.Send(tx, colleagues.Approach{From: t.Owner, To: t.Assignee, Subject: t.subject(), AnyHour: true}),
	)
}

// recall ends the chase for a todo that is no longer wanted. Someone who had taken it on is told.
func recall(tx *storage.Tx, was Todo, t *Todo, did string) error {
	t.ReportAt = time.Time{}
	muted, err := colleagues.HasMuted(tx.Reader, was.Assignee, was.Owner)
	if err = cmp.Or(err, colleagues.Withdraw(tx, was.Assignee, was.subject(), was.OwnerName+" "+did+" this.")); err != nil || !was.Accepted || muted {
		return err
	}
	face := core.Face{Title: was.OwnerName + " " + did + ": " + was.Text, Lines: []string{"There is nothing more for you to do."}}
	return colleagues.Tell(tx, was.Assignee, was.Owner, face, "")
}

// tellAsker reports on a todo to its owner.
func tellAsker(tx *storage.Tx, t Todo, news string, more ...string) error {
	face := core.Face{Title: t.AssigneeName + " " + news + ": " + t.Text, Lines: []string{words.Lines(joined([]string{t.ID, t.Link}), words.Lines(more...))}}
	return colleagues.Tell(tx, t.Owner, t.Assignee, face, "(The assignee of the todo "+t.ID+" "+news+".)")
}

// giveBack makes an assigned todo its owner's alone again.
func giveBack(tx *storage.Tx, was Todo, t *Todo, news, outcome string) error {
	if t.Assignment = (Assignment{}); was.State != Open {
		return nil
	}
	return cmp.Or(colleagues.Withdraw(tx, was.Assignee, was.subject(), outcome), tellAsker(tx, was, news, "It is back with you."))
}

// forgetAssignments leaves nothing of a person with the other side. What they were given stays with its asker.
func forgetAssignments(tx *storage.Tx, person string) error {
	both, err := storage.Many[Todo](tx.Reader, selectTodos+`assignee = $1 OR owner = $1 AND assignee <> ''`, person)
	// The receipts of a todo that has changed hands since still name whom it was between.
	err = cmp.Or(err, tx.Exec(`DELETE FROM cards WHERE subject LIKE '`+subject+`%' AND NOT `+storage.Holds("memo", `'"Assignee":""'`)+` AND `+storage.Holds("memo", `'"' || $1 || '"'`), person))
	for _, t := range both {
		tx.Touch(t.Assignee)
		err = cmp.Or(err, tx.Exec(`DELETE FROM cards WHERE subject = $1`, subject+t.ID))
		if t.Assignment = (Assignment{}); t.Owner != person {
			err = cmp.Or(err, putTodo(tx, t))
		}
		if t.Owner != person && t.State == Open {
			err = cmp.Or(err, colleagues.Tell(tx, t.Owner, t.Owner, core.Face{Title: "Back with you: " + t.Text, Lines: []string{"Its assignee has been removed from chief."}}, ""))
		}
	}
	return err
}
