package todos

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

// Each step of a chase is planned when the one before it has arrived, so that none is used up while its assignee is away.

const (
	// chased begins the subject of the offer and the nudges of a todo.
	chased      = "assigned:"
	maxNudges   = 3
	reportIsDue = `report_at > '0001-01-01 00:00:00+00:00' AND report_at <= $1`
)

// Topic is how assigned todos reach their assignees.
var Topic = colleagues.Topic{Prefix: chased, Replies: ledger.CommandRun, Card: chaseCard, Changed: followApproach, Restored: doubtReports}

func (t Todo) subject() string { return chased + t.ID + ":" + t.Assignee }

func todoIn(subject string) string { return strings.Split(subject, ":")[1] }

// due is the time within which a nudge is on time. A day is that day wherever the person is.
func (t Todo) due(person core.Person) colleagues.Span {
	if day, err := time.ParseInLocation(time.DateOnly+" 15", t.DueDay+" 12", person.Location()); err == nil {
		return colleagues.Span{Start: day.Add((nudgeHour - 12) * time.Hour), End: core.DayStart(day, person, 1)}
	}
	return colleagues.Span{Start: t.DueAt, End: t.DueAt.Add(time.Hour)}
}

func chaseCard(r storage.Reader, a colleagues.Approach, to core.Person) (core.Face, error) {
	t, err := loadTodo(r, todoIn(a.Subject))
	shared, failure := r.Exists(`shares WHERE list_id = $1`, t.ListID)
	face := core.Face{Title: t.OwnerName + " has a todo for you", Status: t.OwnerName + " sees your answer."}
	if shared {
		face.Status = t.OwnerName + " sees your answer, and so do those who share the list that it is on."
	}
	if a.Nudge {
		t.Nudges++
		face.Title = "Reminder of a todo from " + t.OwnerName
		if t.Nudges == maxNudges {
			face.Status = "This is my last reminder. If it stays open, I will tell " + t.OwnerName + "."
		}
	}
	face.Buttons = t.buttons()
	face.Lines = []string{"“" + t.Text + "”", joined([]string{t.ID, priorityWords(t), dueWords(t, to, r.Now), t.linkFor(to)})}
	return face, cmp.Or(err, failure)
}

// followApproach takes the next step once it is known what became of an offer or a nudge.
func followApproach(tx *storage.Tx, a colleagues.Approach) error {
	all, err := colleagues.Of(tx.Reader, a.Subject)
	t, failure := loadTodo(tx.Reader, todoIn(a.Subject))
	if err = cmp.Or(err, failure); err != nil || t.State != Open || t.Assignee != a.To || all[len(all)-1].ID != a.ID {
		return err // The todo has moved on.
	}
	switch lost := lostBecause[a.Fate]; {
	case a.Waits:
		return explainDelay(tx, t, a)
	case a.Fate == colleagues.Sending: // A nudge counts from here, since an answer to it can come before it is known to have arrived.
		if a.Nudge {
			t.Nudges++
		}
	case a.Fate == colleagues.Sent:
		err = plan(tx, &t, tx.Now)
	case a.Fate == colleagues.Doubted && a.Nudge:
		t.Nudges++
		err = plan(tx, &t, a.DueAt)
	case a.Fate == colleagues.Doubted:
		err = cmp.Or(plan(tx, &t, a.DueAt), tellAsker(tx, t, "may not have been offered", ledger.InDoubt+"the offer has gone out, so I am not sending it. "+
			"It is among what waits for them, and they can accept it there or at my next nudge."))
	case lost == "": // It could not be on time.
		err = colleagues.Send(tx, colleagues.Approach{From: a.From, To: a.To, Subject: a.Subject, Nudge: true})
	case t.Accepted:
		t.Nudges = maxNudges + 1
		err = tellAsker(tx, t, lost, "It is still with them, but they get no nudges.")
	default:
		err = giveBack(tx, t, &t, lost, "Back with "+t.OwnerName+".")
	}
	return cmp.Or(err, putTodo(tx, t))
}

var lostBecause = map[colleagues.Fate]string{colleagues.Muted: "has muted you", colleagues.Undeliverable: "cannot be reached"}

// explainDelay tells the asker of a wait that is more than one for working hours.
func explainDelay(tx *storage.Tx, t Todo, a colleagues.Approach) error {
	why := map[colleagues.Fate]string{colleagues.Away: "is away", colleagues.Capped: "has had enough messages for today"}[a.Fate]
	asker, err := ledger.GetPerson(tx.Reader, t.Owner)
	if err != nil || why == "" || !a.Deadline.IsZero() {
		return err
	}
	return tellAsker(tx, t, why, "I will write to them on "+colleagues.Moment(a.DueAt, asker)+".")
}

// plan arranges the step after one that was taken at since: a nudge when the todo is due, unless that was before; then one on each working day; then the report.
func plan(tx *storage.Tx, t *Todo, since time.Time) error {
	const rest = 4 * time.Hour // A nudge late in the evening is not followed by one just after midnight.
	diary, err := colleagues.DiaryFor(tx.Reader, t.Assignee)
	to := diary.Person
	next := colleagues.Approach{From: t.Owner, To: to.ID, Subject: t.subject(), Nudge: true, NotBefore: core.DayStart(since.Add(rest), to, 1)}
	switch due := t.due(to); {
	case err != nil || t.Nudges > maxNudges || t.Accepted && t.DueAt.IsZero():
		return err
	case t.Nudges == maxNudges:
		t.ReportAt, _ = diary.Arrival(next.NotBefore, time.Time{})
		return nil
	case t.Nudges == 0 && due.Start.After(since):
		next.NotBefore, next.Deadline = due.Start, due.End
	}
	return colleagues.Send(tx, next)
}

// replan is plan in place of whatever was planned.
func replan(tx *storage.Tx, t *Todo, since time.Time) error {
	t.ReportAt = time.Time{}
	return cmp.Or(colleagues.Withdraw(tx, t.Assignee, t.subject(), ""), plan(tx, t, since))
}

// nudge tells the owner of a todo that is not assigned that it has fallen due, once.
func nudge(tx *storage.Tx, id string) error {
	t, err := loadTodo(tx.Reader, id)
	if t.Nudge = false; err != nil {
		return err
	}
	actor, err := ledger.ActorOf(tx.Reader, t.Owner)
	if err = cmp.Or(err, putTodo(tx, t)); err != nil || !actor.Person.Active {
		return err
	}
	if _, err := getTodo(tx.Reader, actor.Audience(), t.ID); core.IsRefusal(err) {
		return nil // Its list is no longer shared with them.
	} else if err != nil {
		return err
	}
	note := "Todo due: " + t.Text + " (" + t.ID + ")"
	if late := tx.Now.Sub(t.DueAt); late > time.Minute {
		note = words.Lines(note, "This was due "+when.Format(t.DueAt, actor.Person.Location())+".")
	}
	return ledger.Tell(tx, t.Owner, ledger.Body{Mention: t.Owner, Plain: note}, ledger.Card{
		Subject: subject + t.ID, Face: core.Face{Buttons: []core.Button{{Verb: core.Finish, Target: t.ID}}},
	})
}

// report tells the asker, once, that the nudges have not helped.
func report(tx *storage.Tx, backlog colleagues.Backlog, id string) error {
	t, err := loadTodo(tx.Reader, id)
	asker, failure := ledger.GetPerson(tx.Reader, t.Owner)
	unheard, unsure := backlog.Unheard(tx.Reader, ledger.CommandRun, t.Assignee)
	if err = cmp.Or(err, failure, unsure); err != nil {
		return err
	} else if unheard {
		t.ReportAt = tx.Now.Add(colleagues.LookAgain)
		return putTodo(tx, t)
	}
	news := "has not finished"
	if t.Nudges, t.ReportAt = maxNudges+1, (time.Time{}); !t.Accepted {
		news = "has not answered"
	}
	return cmp.Or(putTodo(tx, t), tellAsker(tx, t, news, words.Capital(dueWords(t, asker, tx.Now)), "I have nudged them "+words.Count(maxNudges, "time")+", and will not again."))
}

// doubtReports ends the chases that may have ended since a backup, whether by their report or because the todo was done.
func doubtReports(tx *storage.Tx) error {
	due, err := storage.Many[Todo](tx.Reader, selectTodos+reportIsDue+` ORDER BY id`, tx.Now)
	for _, t := range due {
		t.Nudges, t.ReportAt = maxNudges+1, time.Time{}
		err = cmp.Or(err, putTodo(tx, t), tellAsker(tx, t, "may still have", ledger.InDoubt+"they have finished it since. I will not nudge them again."))
	}
	return err
}

// followPerson moves a person's nudges to their new zone. If they have lost access, what they were given goes back, and what they offered lapses.
func followPerson(tx *storage.Tx, before, person core.Person) error {
	if person.Active == before.Active && person.Zone == before.Zone {
		return nil
	}
	open, err := openAssignments(tx.Reader, person.ID)
	for i := 0; err == nil && i < len(open); i++ {
		was, t := open[i], &open[i]
		switch theirs := t.Assignee == person.ID; {
		case person.Active && theirs: // The one step that has a time by the clock is the first nudge.
			var all []colleagues.Approach
			if all, err = colleagues.Of(tx.Reader, t.subject()); slices.ContainsFunc(all, func(a colleagues.Approach) bool { return a.Waits && !a.Deadline.IsZero() }) {
				err = replan(tx, t, time.Time{})
			}
		case theirs:
			err = giveBack(tx, was, t, "no longer has access to chief", "Back with "+t.OwnerName+".")
		case !person.Active && !t.Accepted:
			err = recall(tx, was, t, "no longer needs")
			t.Assignment = Assignment{}
		}
		err = cmp.Or(err, putTodo(tx, *t))
	}
	return err
}
