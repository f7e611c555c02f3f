// Package eval scores a model on realistic requests. Each goes through the real
// bot, tools and storage in a made-up office, and is judged by what was stored.
// The expected results are model-labelled.
package eval

import (
	"slices"

	"chief/features/todos"
	"chief/scheduler"
	"chief/storage/ledger"
	"chief/when"
)

// Case is a request, the situation that it is made in, and what should come of it.
type Case struct {
	Name, Group string
	// HeldOut cases are never read when prompts are tuned, so their score shows whether the tuning carries over.
	HeldOut bool

	// messages are sent in turn. In them and in pages, {web} stands for the address of the canned web.
	messages []string
	// channel is where they are written, if not in the DM.
	channel string
	// files come with the first message.
	files []ledger.Attachment
	tasks []existingTask
	todos []todos.Fields
	// pages are the whole web, and the results of any search.
	pages []webPage
	// said is what every channel holds.
	said []remark

	want want
}

// existingTask is a task that the person has before the request. It goes to their DM.
type existingTask struct {
	title, instructions string
	mode                scheduler.Mode
	when                when.Spec
}

type remark struct{ author, text string }

func ask(messages ...string) []string { return messages }

func file(name, content string) ledger.Attachment {
	return ledger.Attachment{Name: name, Size: len(content), Data: []byte(content)}
}

// Cases returns the bundled requests, group by group.
func Cases() []Case {
	return slices.Concat(
		group("reminders", reminders),
		group("recurrences", recurrences),
		group("edits", edits),
		group("research", researchCases),
		group("mail", mail),
		group("todos", todosCases),
		group("tables", tablesCases),
		group("questions", questions),
		group("hostile", hostile),
	)
}

func group(name string, cases []Case) []Case {
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].Group = name
	}
	return cases
}
