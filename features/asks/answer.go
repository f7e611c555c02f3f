package asks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/words"
)

// answerRun takes a message as an answer, without the model.
const answerRun ledger.RunKind = "answer"

// answerLane begins the lane of such a run, which goes on to list the subjects that the message may be about.
const answerLane = "answer "

// intercept takes a reply in a question's thread, unless it calls on chief by name.
func intercept(r storage.Reader, run *ledger.Run) (bool, error) {
	if run.Input.Named || run.Origin != "" {
		return false, nil
	}
	subjects, err := colleagues.RepliedTo(r, run)
	ours := slices.ContainsFunc(subjects, func(subject string) bool { return strings.HasPrefix(subject, subjectPrefix) })
	if ours {
		run.Kind, run.Lane = answerRun, answerLane+strings.Join(subjects, " ")
	}
	return ours, err
}

// questionsOf returns those that a run's message may answer. It is sure only if its thread is about nothing else.
func questionsOf(r storage.Reader, run *ledger.Run) (about []question, sure bool, err error) {
	subjects := strings.Fields(strings.TrimPrefix(run.Lane, answerLane))
	for _, subject := range subjects {
		if q, err := getQuestion(r, run.Person, strings.TrimPrefix(subject, subjectPrefix)); err == nil {
			about = append(about, q)
		} else if !core.IsRefusal(err) {
			return nil, false, err
		}
	}
	return about, len(subjects) == 1 && len(about) == 1, nil
}

// takeReply stores a message's words as an answer, or as a change to one, and says what became of them.
func takeReply(ctx context.Context, b *bot.Bot, run *ledger.Run, writer core.Person) error {
	reading, err := b.Sources[run.Place.Surface].Read(ctx, run, "")
	if err != nil {
		return err
	}
	text := strings.TrimSpace(reading.Text)
	for _, attachment := range run.Input.Attachments {
		text = words.Lines(text, cmp.Or(attachment.Quote, "(Attached, but not passed on: "+attachment.Name+")"))
	}
	about, _, err := questionsOf(b.Store.Read(ctx), run)
	replied, failure := b.Store.Read(ctx).Exists(`runs WHERE key = $1 AND kind = $2`, messageOf(run), answerRun) // Otherwise it was sent by a click.
	if err = cmp.Or(err, failure); err != nil || len(about) == 0 {
		return cmp.Or[error](err, errWithdrawn)
	} else if err := colleagues.Confirm(b.Store.Read(ctx), run); err != nil && replied {
		return err
	}
	return b.Store.WriteIn(ctx, append(run.Scope(), about[0].asker.ID), func(tx *storage.Tx) error {
		if err := ledger.CheckStop(tx, run); err != nil {
			return err
		}
		said, cards, err := reply(tx, run, text)
		if err != nil {
			return err
		} else if err := ledger.EndRun(tx, run, queue.Done, ""); err != nil || said == "" {
			return err
		}
		return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: writer.ID, RunID: run.ID, Place: run.Place, Body: ledger.Body{Plain: said}}, cards...)
	})
}

// messageOf is the key of a message's first run, which its edits share.
func messageOf(run *ledger.Run) string { return cmp.Or(run.Origin, run.Key) }

func reply(tx *storage.Tx, run *ledger.Run, text string) (said string, offers []ledger.Card, err error) {
	about, sure, err := questionsOf(tx.Reader, run)
	edit := !run.Input.EditedAt.IsZero()
	switch {
	case err != nil || !sure && edit: // An offer sends the message as it reads by then.
		return "", nil, err
	case !sure:
		for _, q := range about {
			offers = append(offers, q.offer(run))
		}
		return "This thread is about several things, so I have not sent that to anyone yet.", offers, nil
	case text == "":
		return "", nil, core.Refusal("I found no words in that, so I passed nothing on.")
	}
	q := about[0]
	if edit && run.Input.EditedAt.After(q.round.DueAt) {
		return "", nil, core.Refusef("The deadline has passed, so your edit changed nothing. Write a new reply, and I will pass that on to %s.", q.asker.Name)
	}
	said, err = q.answer(tx, q.Parts.with(messageOf(run), text))
	return said, nil, err
}

const errWithdrawn = core.Refusal("That question has been withdrawn, so I passed nothing on.")

// answer stores an answer in place of the one before. Once the digest has gone, it is passed on by itself.
func (q question) answer(tx *storage.Tx, parts Parts) (said string, err error) {
	if q.round.Stage == Withdrawn || !q.asker.Active {
		return "", errWithdrawn
	} else if n := utf8.RuneCountInString(parts.text()); n > maxAnswer {
		return "", core.Refusef("I did not take that: an answer can have at most %s characters in all, and yours would have %s.", words.Number(maxAnswer), words.Number(n))
	}
	before := q.Parts.text()
	q.Parts, q.Skipped = parts, false
	switch err := q.save(tx); {
	case err != nil:
		return "", err
	case q.round.Stage == Open && before == "":
		return "Thanks, I have your answer for " + q.asker.Name + ".", closeIfComplete(tx, q.round)
	case q.round.Stage == Open:
		return "I have updated your answer.", nil
	case before == parts.text():
		return q.asker.Name + " has that already.", nil
	case before != "":
		return "The digest has gone out, so I have passed on your changed answer.", passOn(tx, q, "changed")
	}
	return "The digest has gone out, so I have passed this on by itself.", passOn(tx, q, "late")
}

// save stores what the person has done. Whatever it is, they need not be asked or nudged any more.
func (q question) save(tx *storage.Tx) error {
	tx.Touch(q.asker.ID)
	return cmp.Or(tx.Exec(`UPDATE ask_answers SET parts = $2, skipped = $3 WHERE id = $1`, q.ID, storage.AsJSON(append(Parts{}, q.Parts...)), q.Skipped),
		colleagues.Withdraw(tx, q.Person, q.subject(), ""))
}

// unsay takes a deleted message out of its answer, and out of what the model will read. If it was all of that, its writer is silent again.
func unsay(tx *storage.Tx, run *ledger.Run) error {
	about, sure, err := questionsOf(tx.Reader, run)
	if !sure {
		return err
	}
	q := about[0]
	i := q.Parts.index(messageOf(run))
	if i < 0 {
		return nil
	}
	deleted := q.Parts[i].Text
	q.Parts = slices.Delete(q.Parts, i, i+1)
	ask, err := getAsk(tx.Reader, q.round.AskID)
	if err := cmp.Or(err, q.save(tx), q.requote(tx, deleted)); err != nil || q.round.Stage != Open || ask.State != Active || q.answered() {
		return err
	}
	return approach(tx, q.round, q.Entry)
}

// respond does something about one of the actor's questions, and returns what to tell them.
func respond(tx *storage.Tx, actor core.Actor, id string, do func(question, *storage.Tx) (string, error)) (string, error) {
	q, err := getQuestion(tx.Reader, actor.Person.ID, id)
	if err != nil {
		return "", err
	}
	return do(q, tx)
}

// skip declines a question, and takes back any answer that has not gone out.
func (q question) skip(tx *storage.Tx) (string, error) {
	if q.round.Stage != Open {
		return "", core.Refusal("That question has closed, so there is nothing to skip.")
	}
	said := "Skipped. You will not be nudged, and can still answer."
	if q.answered() {
		said = "Skipped, and I have taken back your answer:\n" + q.Parts.text()
	}
	q.Parts, q.Skipped = nil, true
	return said, cmp.Or(q.save(tx), closeIfComplete(tx, q.round))
}

// leave takes a person off an ask that repeats, and skips its open questions.
func leave(tx *storage.Tx, person core.Person, id string) (string, error) {
	on, err := storage.Many[Ask](tx.Reader, selectAsks+`id = $1 AND `+isLive+` AND id IN (SELECT ask_id FROM ask_people WHERE person = $2 AND NOT has_left)`, id, person.ID)
	if err != nil || len(on) == 0 || !on[0].Spec.Schedule.Recurring() {
		return "", cmp.Or[error](err, core.Refusal("You are not on that ask any more, or it no longer repeats."))
	}
	ask := on[0]
	tx.Touch(ask.Owner)
	silent, err := storage.Many[string](tx.Reader, `SELECT id FROM ask_answers WHERE `+awaitsThem+` AND round_id IN (SELECT id FROM ask_rounds WHERE ask_id = $2)`, person.ID, id)
	err = cmp.Or(err, tx.Exec(`UPDATE ask_people SET has_left = TRUE WHERE ask_id = $1 AND person = $2`, id, person.ID),
		colleagues.Tell(tx, ask.Owner, person.ID, core.Face{Title: person.Name + " has left your ask " + ask.Spec.title(), Lines: []string{id + " · They will not get it again."}}, ""))
	for i := 0; err == nil && i < len(silent); i++ {
		_, err = respond(tx, tx.Actor(person), silent[i], question.skip)
	}
	return "You will not get that question again. I have told the person who asks it.", err
}

// answerForm is what Answer opens. It shows the answer so far, and replaces it.
var answerForm = bot.Form{
	On: "y", Title: "Your answer",
	Fields: func(r storage.Reader, actor core.Actor, id string) ([]bot.Field, error) {
		q, err := getQuestion(r, actor.Person.ID, id)
		return []bot.Field{{Name: "answer", Label: words.Line(q.round.Spec.Question, 150), Value: q.Parts.text(), Long: true}}, err
	},
	Save: func(tx *storage.Tx, actor core.Actor, id string, values map[string]string) error {
		said, err := respond(tx, actor, id, replaceWith(values["answer"]))
		if err != nil {
			return err
		}
		return ledger.Deliver(tx, &ledger.Delivery{Purpose: ledger.Answer, Owner: actor.Person.ID, Place: actor.Home(), Body: ledger.Body{Plain: said}})
	},
}

func replaceWith(text string) func(question, *storage.Tx) (string, error) {
	return func(q question, tx *storage.Tx) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", refuse("answer", "Write an answer, or use Skip.")
		}
		return q.answer(tx, Parts{{Text: strings.TrimSpace(text)}})
	}
}
