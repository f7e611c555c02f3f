package scheduler

import (
	"fmt"
	"strings"
	"time"

	"chief/core"
	"chief/when"
	"chief/words"
)

const (
	briefInstructions = 300
	nextTimes         = "Next: "
)

var modeWords = map[Mode]string{
	Remind: "Reminder",
	Work:   "Task",
	Watch:  "Watch",
	Brief:  "Briefing",
}

// brief describes a stored task as the actor should read it, with times in their own zone.
func brief(actor core.Actor, task Task) core.Face {
	spec := task.Spec
	face := core.Face{Title: spec.Title, Lines: []string{
		modeWords[spec.Mode] + " " + task.ID + " · " + rule(task),
		standing(actor, task, 3),
	}}
	if task.State == Deleted {
		return face
	}
	face.Lines = append(append(face.Lines, destinationLine(actor, spec)), spec.Unless.lines()...)
	if spec.Caution != "" {
		face.Lines = append(face.Lines, spec.Caution)
	}
	if spec.Instructions != spec.Title && spec.Mode != Brief {
		face.Quote = words.Cut(spec.Instructions, briefInstructions)
	}
	return face
}

// wouldFire says when a task that is held or paused will be due. For any other it says nothing.
func wouldFire(actor core.Actor, task Task, now time.Time) []string {
	if task.ResumeAt.After(now) {
		now = task.ResumeAt.Add(-time.Second)
	}
	lead, due := map[State]string{Pending: "Once approved", Paused: "Once resumed"}[task.State], first(task.Spec, now)
	if lead == "" || due.IsZero() || task.Spec.Triggered() {
		return nil
	}
	return []string{lead + ", it is due " + stamp(due, actor.Person)}
}

// listed describes a task to the model on one line, with up to limit characters of its instructions.
func listed(actor core.Actor, task Task, now time.Time, limit int) string {
	parts := append([]string{Summary(actor, task)}, wouldFire(actor, task, now)...)
	parts = append(parts, "mode "+string(task.Spec.Mode), destinationLine(actor, task.Spec))
	parts = append(parts, task.Spec.Unless.lines()...)
	if task.Spec.Instructions != task.Spec.Title {
		parts = append(parts, "“"+words.Line(task.Spec.Instructions, limit)+"”")
	}
	if task.Owner != actor.Person.ID {
		parts = append(parts, "someone else's")
	}
	return strings.Join(parts, " · ")
}

// rule says a task's schedule or trigger in words.
func rule(task Task) string {
	schedule := task.Spec.Schedule
	if end := first(task.Spec, time.Time{}); task.Spec.Triggered() && !end.IsZero() {
		return task.Spec.Trigger.String() + ", until " + when.Format(end, schedule.Location()) + " (" + schedule.Zone + ")"
	} else if task.Spec.Triggered() {
		return task.Spec.Trigger.String()
	} else if !schedule.Recurring() && !task.Spec.FixedZone {
		return schedule.String()
	}
	return schedule.String() + " (" + schedule.Location().String() + ")"
}

// standing says what a task will do next, with up to the given number of times.
func standing(actor core.Actor, task Task, times int) string {
	switch {
	case task.State == Paused && !task.ResumeAt.IsZero():
		return "Paused until " + stamp(task.ResumeAt, actor.Person)
	case task.State == Paused && task.PauseReason != holiday && actor.Room == "": // The reason may quote a private run.
		return strings.TrimSpace("Paused. " + task.PauseReason)
	case task.State != Active:
		return words.Capital(stateWords[task.State])
	case task.Spec.Triggered() && times > 1:
		return fmt.Sprintf("The first runs at once. Those that follow closely are gathered, into at most %d runs an hour.", MaxRunsPerHour)
	case task.Spec.Triggered():
		return "Listening"
	}
	zone := actor.Person.Location()
	upcoming := []string{when.Format(task.NextAt, zone)}
	for _, t := range task.Spec.Schedule.Upcoming(task.NextAt, times-1) {
		upcoming = append(upcoming, when.Format(t, zone))
	}
	return nextTimes + strings.Join(upcoming, " · ") + " (" + actor.Person.Zone + ")"
}

// Summary describes a task on one line.
func Summary(actor core.Actor, task Task) string {
	return task.ID + " · " + task.Spec.Title + " · " + rule(task) + " · " + standing(actor, task, 1)
}

func label(actor core.Actor, spec Spec, place core.Place) string {
	if spec.inThreads(place) {
		return "the post's thread in " + actor.Label(place)
	}
	return actor.Label(place)
}

func destinationLine(actor core.Actor, spec Spec) string {
	var labels []string
	for _, place := range spec.Destinations {
		labels = append(labels, label(actor, spec, place))
	}
	line := "Goes to " + strings.Join(labels, ", ")
	switch {
	case !needsApproval(core.Actor{Person: actor.Person}, spec):
		return line
	case spec.Review:
		return line + ", after you approve each result"
	case needsApproval(actor, spec):
		return line + ", without your review of each result"
	}
	return line
}

// controls are the buttons that apply to a task as it stands.
func controls(task Task) []core.Button {
	verbs := []core.Verb{core.RunNow, core.Delete}
	switch task.State {
	case Active:
		verbs = append([]core.Verb{core.Pause}, verbs...)
	case Paused:
		verbs = append([]core.Verb{core.Resume}, verbs...)
	case Pending:
		verbs = verbs[1:]
	}
	var buttons []core.Button
	for _, verb := range verbs {
		buttons = append(buttons, core.Button{Verb: verb, Target: task.ID})
	}
	return buttons
}

// stamp writes a time in a person's own zone, and names the zone.
func stamp(t time.Time, person core.Person) string {
	return when.Format(t, person.Location()) + " (" + person.Zone + ")"
}
