package scheduler

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/when"
	"chief/words"
)

// TaskEdit is a change to a task. What is left out stays as it is.
type TaskEdit struct {
	Title        string `json:"title,omitempty" maxLength:"120"`
	Instructions string `json:"instructions,omitempty" maxLength:"8000"`
	When         string `json:"when,omitempty" maxLength:"300" doc:"What it leaves out of the schedule stays, and “no end” removes an end. It takes the place of a trigger."`
	Matching     string `json:"matching,omitempty" maxLength:"200" doc:"For a task with a trigger: words, a /pattern/, or * for everything."`
}

// applyForm edits one of the actor's tasks. It reports whether the change waits for
// approval. What is wrong with one field is a core.FieldRefusal.
func (o Options) applyForm(tx *storage.Tx, actor core.Actor, id string, f TaskEdit) (task Task, held bool, err error) {
	task, held, err = Edit(tx, actor, id, func(spec *Spec) error {
		spec.retitle(f.Title, f.Instructions, true)
		rewrite(spec, cmp.Or(f.Instructions, spec.Instructions))
		if spec.Trigger.match(f.Matching); strings.TrimSpace(f.Matching) != "" && !spec.Triggered() {
			return core.FieldRefusal{Field: "matching", Refusal: "Only a task that events start is matching anything."}
		}
		if strings.TrimSpace(f.When) == "" {
			return nil
		}
		return cmp.Or(spec.reword(f.When, actor, tx.Now), o.weigh(tx.Reader, id, spec))
	})
	if errors.Is(err, errUnchanged) {
		err = nil
	}
	return task, held, err
}

// reword gives a spec a time in everyday English, and keeps what that leaves out of the schedule that it has.
func (s *Spec) reword(phrase string, actor core.Actor, now time.Time) error {
	zone := actor.Person.Location()
	if s.Triggered() {
		s.Trigger, s.Schedule, s.FixedZone = Trigger{}, when.Schedule{}, false
	} else if s.FixedZone {
		zone = s.Schedule.Location()
	}
	schedule, err := s.Schedule.Reword(phrase, now, zone)
	if err != nil {
		return core.FieldRefusal{Field: "when", Refusal: core.Refusal(words.Sentence(err.Error()))}
	}
	s.Schedule, s.FixedZone = schedule, s.FixedZone || schedule.Location().String() != zone.String()
	return nil
}

func formFields(r storage.Reader, actor core.Actor, id string) ([]bot.Field, error) {
	task, err := ownTask(r, actor.Audience(), id)
	if err != nil {
		return nil, err
	}
	timing := bot.Field{Name: "when", Label: "When", Hint: "Now: " + words.Cut(rule(task), 300) + ". Write only what changes, such as “11am” or “every weekday”."}
	if task.Spec.Triggered() {
		timing = bot.Field{
			Name: "matching", Label: "Matching", Value: cmp.Or(task.Spec.Trigger.Matching, everything),
			Hint: "Words that must all be there, with commas between choices; or a /pattern/; or * for everything.",
		}
	}
	return []bot.Field{
		{Name: "title", Label: "Title", Value: task.Spec.Title},
		{Name: "instructions", Label: "Instructions", Value: task.Spec.Instructions, Long: true},
		timing,
	}, nil
}

func (o Options) saveForm(tx *storage.Tx, actor core.Actor, id string, values map[string]string) error {
	_, _, err := o.applyForm(tx, actor, id, TaskEdit{Title: values["title"], Instructions: values["instructions"], When: values["when"], Matching: values["matching"]})
	return err
}
