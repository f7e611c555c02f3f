package scheduler

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// errUnchanged refuses an edit that would leave a task as it is.
const errUnchanged = core.Refusal("That changes nothing: the task is already so.")

// Edit gives a task the spec that revise makes of its present one. It reports
// whether the change waits for approval, in which case the task goes on as it was.
func Edit(tx *storage.Tx, actor core.Actor, name string, revise func(*Spec) error) (task Task, held bool, err error) {
	if task, err = ownTask(tx.Reader, actor.Audience(), name); err != nil {
		return task, false, err
	}
	spec, err := takeDraft(tx, actor, task)
	if err != nil {
		return task, false, err
	}
	if err := revise(&spec); err != nil {
		return task, false, err
	}
	if err := check(&spec, task.Owner, tx.Now); err != nil {
		return task, false, err
	}
	if task.State != Pending && reflect.DeepEqual(spec, task.Spec) {
		return task, false, errUnchanged
	}
	if task.State == Finished && spec.sameTiming(task.Spec) {
		return task, false, core.Refusal("That task has finished. Give it a new time to use it again.")
	}
	if needsApproval(actor, spec) {
		return task, true, propose(tx, actor, task, spec)
	}
	task, err = change(tx, actor, task.ID, "Changed", func(t *Task) error {
		t.Room = actor.Room // What is said in private must not be readable from the channel.
		return adopt(tx, t, spec)
	})
	return task, false, err
}

// adopt gives a task a new spec. A paused task stays paused.
func adopt(tx *storage.Tx, task *Task, spec Spec) error {
	if task.State == Finished {
		if err := checkRoomFor(tx, task.Owner); err != nil {
			return err
		}
	}
	if !spec.sameTiming(task.Spec) || task.State == Pending {
		task.NextAt = first(spec, tx.Now)
	}
	task.Spec = spec
	if task.State != Paused {
		activate(task)
	}
	return nil
}

// retitle is for an edit, before its instructions are stored. Either may be empty. A title that its
// owner did not choose must not outlive the words that it was taken from, so the new ones take its place.
func (s *Spec) retitle(title, instructions string, chosen bool) {
	switch title = words.Line(title, MaxTitle); {
	case title != "" && title != s.Title:
		s.Title, s.Named = title, chosen
	case s.Named || s.Mode == Brief || strings.TrimSpace(instructions) == "":
	case s.Title == words.Line(s.Instructions, MaxTitle) || outdated(s.Title, s.Instructions, instructions):
		s.Title = instructions
	}
}

// outdated reports whether a title has a word that the instructions have lost.
func outdated(title, before, after string) bool {
	before, after = strings.ToLower(before), strings.ToLower(after)
	return slices.ContainsFunc(wordsOf(title), func(word string) bool { return strings.Contains(before, word) && !strings.Contains(after, word) })
}

// wordsOf returns a text's words, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}
