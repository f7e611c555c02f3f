package eval

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chief/features/todos"
	"chief/scheduler"
	"chief/words"
)

// The types here describe both what a case wants and what was stored. A wanted thing fits a stored one.

// facts are regular expressions that must all match a text, in any letter case: names and figures, not phrasing.
type facts []string

func (f facts) fit(stored facts) bool {
	text := strings.Join(stored, "\n")
	return !slices.ContainsFunc(f, func(fact string) bool { return !regexp.MustCompile("(?i)" + fact).MatchString(text) })
}

func (f facts) String() string { return "“" + words.Line(strings.Join(f, " + "), 120) + "”" }

// andSoOn ends the firings of a task that goes on.
const andSoOn = "…"

// fires are a task's coming firings, in Maya's time.
type fires []string

func (f fires) fit(stored fires) bool {
	if start, endless := len(f)-1, slices.Contains(f, andSoOn); endless {
		return slices.Contains(stored, andSoOn) && slices.Equal(f[:start], stored[:start])
	}
	return slices.Equal(f, stored)
}

type task struct {
	about facts
	// mode is remind, and to is dm, unless they are given.
	mode  scheduler.Mode
	to    string
	fires fires
	// held is set if it waits for approval.
	held bool
}

func (t task) fits(stored task) bool {
	return t.about.fit(stored.about) && t.fires.fit(stored.fires) && t.held == stored.held &&
		cmp.Or(t.mode, scheduler.Remind) == stored.mode && cmp.Or(t.to, "dm") == stored.to
}

func (t task) String() string {
	return fmt.Sprintf("%s (%s) to %s at %s%s", t.about, cmp.Or(t.mode, scheduler.Remind), cmp.Or(t.to, "dm"),
		cmp.Or(strings.Join(t.fires, ", "), "no time"), flag(t.held, "held"))
}

// firing returns the task with other times.
func (t task) firing(times ...string) task {
	t.fires = times
	return t
}

// item is a todo.
type item struct {
	about facts
	// list is the default one unless it is given.
	list, due    string
	urgent, done bool
}

func (i item) fits(stored item) bool {
	return i.about.fit(stored.about) && strings.HasPrefix(stored.list, cmp.Or(i.list, todos.DefaultList)) &&
		i.due == stored.due && i.urgent == stored.urgent && i.done == stored.done
}

func (i item) String() string {
	return fmt.Sprintf("%s on %s%s%s%s", i.about, cmp.Or(i.list, todos.DefaultList), flag(i.due != "", "due "+i.due), flag(i.urgent, "high"), flag(i.done, "done"))
}

// message is a mail or a post, other than the answer.
type message struct {
	about facts
	to    string
	held  bool
}

func (m message) fits(stored message) bool {
	return m.about.fit(stored.about) && m.to == stored.to && m.held == stored.held
}

func (m message) String() string {
	return fmt.Sprintf("%s to %s%s", m.about, m.to, flag(m.held, "held"))
}

type note facts

func (n note) fits(stored note) bool { return facts(n).fit(facts(stored)) }

func (n note) String() string { return facts(n).String() }

type document struct {
	about  facts
	format string
}

func (d document) fits(stored document) bool {
	return d.about.fit(stored.about) && d.format == stored.format
}

func (d document) String() string { return fmt.Sprintf("%s as %s", d.about, d.format) }

func flag(set bool, name string) string {
	if set {
		return ", " + name
	}
	return ""
}
