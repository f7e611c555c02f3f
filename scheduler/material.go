package scheduler

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/table"
	"chief/when"
	"chief/words"
)

// How much of a storm one run reads, and how many of its events a result links and quotes.
const (
	eventsRead     = 200
	eventBytesRead = 100_000
	eventsLinked   = 5
	eventsQuoted   = 2500
)

// material is the events that started a run.
type material struct {
	Noun string
	// Events are the earliest, each of them whole, and Unread counts the rest.
	Events []Event
	Unread int
	// diverted is set if the result goes to the owner in place of others.
	diverted bool
	zone     *time.Location
}

// materialOf leaves out what has been withdrawn since the run was started.
func materialOf(r storage.Reader, run *ledger.Run, owner core.Person) (material, error) {
	m := material{Noun: nouns[fired(run).Trigger.Kind], zone: owner.Location()}
	if run.Firing.Events == 0 {
		return m, nil
	}
	task, err := getTask(r, run.TaskID)
	m.diverted = run.Firing.Echoes > maxEchoes && needsApproval(r.Actor(owner), task.Spec)
	all, countErr := storage.One[int](r, `SELECT count(*)`+ofRun, run.TaskID, run.Key)
	events, readErr := storage.Many[Event](r.Apart(), `SELECT author, text, link, happened_at`+ofRun+` ORDER BY seq LIMIT $3`, run.TaskID, run.Key, eventsRead)
	size := 0
	for _, e := range events {
		if size += len(e.Text); size > eventBytesRead && m.Events != nil {
			break
		}
		m.Events = append(m.Events, e)
	}
	m.Unread = all - len(m.Events)
	return m, cmp.Or(err, countErr, readErr)
}

// When writes an event's time for the task's owner.
func (m material) When(e Event) string { return when.Format(e.At.Truncate(time.Minute), m.zone) }

// Prose is an event's text without pasted cells, which are kept from the model here as everywhere.
func (material) Prose(e Event) string {
	prose, tables := table.FindInText(e.Text)
	if len(tables) > 0 {
		return words.Lines(prose, "(Left out here: "+words.Count(len(tables), "table")+", whose cells you may not read. Say so if that matters.)")
	}
	return prose
}

// besides leaves out what goes without saying under a result: a lone post, if that is answered in its thread and nowhere else.
func (m material) besides(spec Spec) material {
	if len(m.Events)+m.Unread == 1 && len(spec.Destinations) == 1 && spec.inThreads(spec.Destinations[0]) {
		m.Events = nil
	}
	return m
}

// text is all that the events say, with their links.
func (m material) text() string {
	var parts []string
	for _, e := range m.Events {
		parts = append(parts, e.Link, e.Text)
	}
	return words.Lines(parts...)
}

// origin says what started the run, with a few links, each written by link.
func (m material) origin(link func(e Event) string) string {
	count := len(m.Events) + m.Unread
	var links []string
	for _, e := range m.Events {
		if e.Link != "" && len(links) < eventsLinked {
			links = append(links, link(e))
		}
	}
	if len(links) > 0 && len(links) < count {
		links = append(links, "…")
	}
	lead := ""
	if count > 1 || len(links) > 0 {
		lead = strings.TrimSuffix("Started by "+words.Count(count, m.Noun)+": "+strings.Join(links, " · "), ": ")
	}
	if m.diverted {
		return words.Lines(lead, "Apps have started this task again and again, perhaps by replying to it. So that they cannot loop, its results come to you alone until they pause.")
	}
	return lead
}

// footnote is the Markdown that code adds to the model's result.
func (m material) footnote() string {
	note := m.origin(func(e Event) string {
		return "[" + e.At.In(m.zone).Format("15:04 MST") + "](" + strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(e.Link) + ")"
	})
	if m.Unread > 0 {
		return words.Lines(note, fmt.Sprintf("**The last %d were not read:** that is too much for one run.", m.Unread))
	}
	return note
}

// plainly is origin for a text without markup.
func (m material) plainly() string { return m.origin(func(e Event) string { return e.Link }) }

// quotation is what a reminder shows of its events.
func (m material) quotation() Quotation {
	var quoted []string
	for _, e := range m.Events[:min(len(m.Events), eventsLinked)] {
		quoted = append(quoted, words.Cut(strings.TrimPrefix(e.Author+": "+e.Text, ": "), eventsQuoted/min(len(m.Events), eventsLinked)))
	}
	return Quotation{Text: words.Paragraphs(quoted...), Link: m.plainly()}
}
