package asks

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chief/bot"
	"chief/colleagues"
	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// overviewAsks is how many asks an overview lists.
const overviewAsks = 10

// The verbs of buttons that only asks have.
const (
	closeNow  core.Verb = "Close"
	callItOff core.Verb = "Cancel"
	leaveIt   core.Verb = "Leave"
)

func stamp(t time.Time, reader core.Person) string {
	return when.Format(t.Truncate(time.Minute), reader.Location()) + " (" + reader.Zone + ")"
}

func headcount(n int) string {
	if n == 1 {
		return "1 person"
	}
	return words.Number(n) + " people"
}

// length says a time to answer in its largest whole unit.
func length(d time.Duration) string {
	units := []time.Duration{day, time.Hour, time.Minute, time.Second}
	i := slices.IndexFunc(units, func(unit time.Duration) bool { return d.Round(time.Second)%unit == 0 })
	return words.Count(int(d/units[i]), []string{"day", "hour", "minute", "second"}[i])
}

// rule says a schedule that repeats in words.
func (s Spec) rule() string { return s.Schedule.String() + " (" + s.Schedule.Location().String() + ")" }

// terms says when people are asked, by when they must answer, and what becomes of their answers.
func terms(actor core.Actor, spec Spec, o outlook, now time.Time) (lines []string) {
	switch {
	case spec.Schedule.Recurring() && !o.next.IsZero():
		lines = append(lines, "Asked "+spec.rule()+", next on "+stamp(o.next, actor.Person))
	case o.next.After(now):
		lines = append(lines, "Asked on "+stamp(o.next, actor.Person))
	}
	deadline := stamp(o.due, actor.Person)
	if spec.Deadline.Within != 0 {
		deadline = length(spec.Deadline.Within) + " after asking, so " + deadline
	}
	var readers []string
	for _, place := range spec.Readers {
		readers = append(readers, actor.Label(place))
	}
	lines = append(lines, "Deadline: "+deadline, "The digest goes to "+strings.Join(readers, ", "))
	if spec.Summary != "" {
		lines = append(lines, "Summed up by the model: "+spec.Summary)
	}
	return lines
}

func tally(all []Entry) string {
	answered := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return !e.answered() })
	return words.Number(len(answered)) + " of " + words.Number(len(all)) + " answered"
}

// absences are the reasons why people have not answered.
var absences = []Standing{Skipped, Away, Silent, Pending, Unreached, Gone}

func (s Standing) label() string { return words.Capital(string(s)) + ": " }

// absentees has a line for each reason why people have not answered, with up to limit names.
func absentees(all []Entry, limit int) (lines []string) {
	named := map[Standing][]string{}
	for _, e := range all {
		named[e.standing()] = append(named[e.standing()], e.Name)
	}
	for _, standing := range absences {
		if names := named[standing]; len(names) > 0 {
			lines = append(lines, standing.label()+colleagues.Names(names, limit))
		}
	}
	return lines
}

// Topic is the feature's part in the questions and nudges that colleagues get.
var Topic = colleagues.Topic{
	Prefix: subjectPrefix, Replies: answerRun,
	Card: func(r storage.Reader, a colleagues.Approach, to core.Person) (core.Face, error) {
		q, err := getQuestion(r, to.ID, strings.TrimPrefix(a.Subject, subjectPrefix))
		face := q.face(to)
		if face.Status = "Reply in this thread, or use Answer. You can add to it or edit it until then."; a.Nudge {
			face.Title = "Reminder: " + q.asker.Name + " is waiting for your answer"
		}
		return face, err
	},
	Recurs: func(r storage.Reader, asker string) (bool, error) {
		live, err := liveAsks(r, asker)
		return slices.ContainsFunc(live, func(ask Ask) bool { return ask.State == Active && ask.Spec.Schedule.Recurring() }), err
	},
}

// face is the question as its person sees it: who asks, who will read the answer, and by when.
func (q question) face(to core.Person) core.Face {
	spec := q.round.Spec
	face := core.Face{
		Title: q.asker.Name + " asks", Quote: spec.Question,
		Lines:   []string{"Please answer by " + stamp(q.round.DueAt, to) + ".", "Your answer is read by " + q.readers() + "."},
		Buttons: []core.Button{{Verb: core.Answer, Target: q.ID}, {Verb: core.Skip, Target: q.ID}},
	}
	if spec.Schedule.Recurring() {
		face.Lines, face.Buttons = append(face.Lines, "This is asked "+spec.rule()+"."), append(face.Buttons, core.Button{Verb: leaveIt, Target: q.round.AskID})
	}
	return face
}

// readers names all who can read an answer. The asker always can.
func (q question) readers() string {
	names := []string{q.asker.Name}
	for _, place := range q.round.Spec.Readers {
		switch {
		case place.Person == q.asker.ID:
		case place.Person != "":
			names = append(names, place.Name)
		case place.Surface == core.Mail:
			names = append(names, place.Channel+" (by mail)")
		default:
			names = append(names, "everyone in "+cmp.Or(place.Secret, place.Name, "the channel in which it was asked"))
		}
	}
	return strings.Join(names, " and ")
}

// progress is a round with its entries.
type progress struct {
	Round
	entries []Entry
}

// progressOf returns an ask's open rounds and its latest few, the latest first.
func progressOf(r storage.Reader, askID string, latest int) (all []progress, err error) {
	rounds, err := storage.Many[Round](r, `SELECT * FROM ask_rounds WHERE ask_id = $1
		AND (state = 'open' OR id IN (SELECT id FROM ask_rounds WHERE ask_id = $1 ORDER BY id DESC LIMIT $2)) ORDER BY id DESC`, askID, latest)
	for _, round := range rounds {
		each, failure := entries(r, round, `TRUE`)
		all, err = append(all, progress{round, each}), cmp.Or(err, failure)
	}
	return all, err
}

func (p progress) line(reader core.Person) string {
	switch p.Stage {
	case Open:
		return tally(p.entries) + ", due " + stamp(p.DueAt, reader)
	case Withdrawn:
		return "Asked " + stamp(p.AskedAt, reader) + ", and withdrawn"
	}
	return "Asked " + stamp(p.AskedAt, reader) + ", and closed: " + tally(p.entries)
}

// describe says how an ask stands, with the buttons that apply to it.
func describe(r storage.Reader, actor core.Actor, ask Ask) (core.Face, error) {
	people, err := peopleOf(r, ask.ID, false)
	rounds, failure := progressOf(r, ask.ID, 1)
	about := []string{ask.ID, headcount(len(people))}
	resting, restErr := colleagues.Resting(r, ask.Owner, ask.NextAt)
	if ask.Spec.Schedule.Recurring() {
		about = append(about, ask.Spec.rule())
	}
	face := core.Face{Title: words.Line(ask.Spec.Question, 150)}
	switch {
	case ask.State != Active:
		about = append(about, string(ask.State))
	case resting && ask.Spec.Schedule.Recurring():
		about = append(about, "paused while you are away")
	case !ask.NextAt.IsZero():
		if about = append(about, "next "+stamp(ask.NextAt, actor.Person)); ask.NextAt.Before(core.DayStart(r.Now, actor.Person, 1)) {
			face.Today = "At " + ask.NextAt.In(actor.Person.Location()).Format("15:04") + " I ask " + headcount(len(people)) + ": " + face.Title
		}
	}
	face.Lines = []string{strings.Join(about, " · ")}
	for _, p := range rounds {
		face.Lines = slices.Concat(face.Lines, []string{p.line(actor.Person)}, absentees(p.entries, colleagues.NamesShown))
	}
	verbs := map[State][]core.Verb{Active: {core.Pause, core.Change, callItOff}, Paused: {core.Resume, core.Change, callItOff}}[ask.State]
	if slices.ContainsFunc(rounds, func(p progress) bool { return p.Stage == Open }) {
		verbs = append([]core.Verb{closeNow}, verbs...)
	}
	for _, verb := range verbs {
		face.Buttons = append(face.Buttons, core.Button{Verb: verb, Target: ask.ID})
	}
	return face, cmp.Or(err, failure, restErr)
}

func overview(r storage.Reader, actor core.Actor, page int) (core.Section, error) {
	live, err := liveAsks(r, actor.Person.ID)
	section := core.Section{Title: "Asks"}
	if page != bot.ForBriefing && len(live) > overviewAsks {
		section.Foot, live = bot.AndMore(len(live)-overviewAsks, "in /chief asks"), live[:overviewAsks]
	}
	for _, ask := range live {
		face, failure := describe(r, actor, ask)
		section.Items, err = append(section.Items, face), cmp.Or(err, failure)
	}
	return section, err
}

const anyLoops = `EXISTS (SELECT 1 FROM ask_rounds WHERE owner = $1 AND state = 'open') OR EXISTS (SELECT 1 FROM ask_answers WHERE ` + awaitsThem + `)`

// loops are the questions that wait for the actor, and their own asks that wait for others.
func loops(r storage.Reader, actor core.Actor) (all []core.Loop, err error) {
	waiting, err := waitingQuestions(r, actor.Person.ID)
	for _, q := range waiting {
		face := q.face(actor.Person)
		face.Title, face.Quote = face.Title+": "+words.Line(face.Quote, 150), ""
		all = append(all, core.Loop{ID: q.ID, Face: face, OnMe: true, With: []string{q.asker.ID}, Due: q.round.DueAt, Outside: true})
	}
	earliest, failure := storage.Many[Round](r, `SELECT * FROM ask_rounds
		WHERE id IN (SELECT min(id) FROM ask_rounds WHERE owner = $1 AND state = 'open' GROUP BY ask_id) ORDER BY id`, actor.Person.ID)
	for _, round := range earliest {
		ask, missing := getAsk(r, round.AskID)
		face, faceErr := describe(r, actor, ask)
		silent, failure := storage.Many[string](r, `SELECT person FROM ask_answers WHERE `+isSilent+`
			AND round_id IN (SELECT id FROM ask_rounds WHERE ask_id = $1 AND state = 'open')`, ask.ID)
		all, err = append(all, core.Loop{ID: ask.ID, Face: face, With: silent, Due: round.DueAt}), cmp.Or(err, missing, faceErr, failure)
	}
	return all, cmp.Or(err, failure)
}
