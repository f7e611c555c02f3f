package scheduler

import (
	"regexp"
	"slices"
	"strings"

	"chief/bot"
	"chief/storage"
)

// A model sometimes says "I'll remind you" and calls nothing. Receipts never
// show for such a task, but people believe the prose. These patterns catch the
// usual English ways of saying it.
var (
	promise = regexp.MustCompile(`(?i)\b(?:` +
		`I(?:['’]ll| will| am going to|['’]m going to) (?:\w+ )?(?:remind|nudge|ping|notify|alert|follow up|check (?:back|in)|keep an eye|let you know (?:when|if|as soon))` +
		`|I(?:['’]ll| will) \w+[^.?!\n]* (?:every|each) (?:day|morning|evening|week|month|hour|\w+day)` +
		`|I(?:['’]ve| have)? (?:\w+ )?(?:scheduled|rescheduled|(?:set|created|added|made)(?: up)? (?:an?|the|that|your) (?:[\w-]+ ){0,2}(?:reminder|task|follow-up|nudge|watch))` +
		`|(?:reminder|task|follow-up|nudge|ping|alert|notification|it|that)(?:['’]s| is| has been| was)? (?:now |all )?(?:set|scheduled)(?:[.!,:]| for| at| up|$)` +
		`|you(?:['’]ll| will) (?:get|receive) (?:an?|the|your) (?:reminder|nudge|ping)` +
		`|you(?:['’]ll| will) be reminded` +
		`)|^\W*(?:done\W+)?scheduled\b`)
	asksToSchedule = regexp.MustCompile(`(?i)\b(?:(?:remind|nudge|ping|alert|notify|tell|brief|wake) (?:me|us)|schedule|follow up|set (?:up )?an? |every|each|daily|weekly)\b`)

	firstPerson = regexp.MustCompile(`\bI\b`)
	// In a text that is written for someone else, "I" is not chief.
	drafting = regexp.MustCompile(`(?i)\b(?:draft|write|rewrite|reword|rephrase|translate|proofread|summari[sz]e|reply|shorten|shorter)\b`)
)

// falsePromise reports whether an answer says that something is scheduled that is not.
func falsePromise(r storage.Reader, e bot.Exchange) (bool, error) {
	switch {
	case slices.Contains(e.Changed, changing) || slices.Contains(e.Changed, Nudging) || !bot.Asserts(e.Answer, promise):
		return false, nil
	case slices.Contains(e.Refused, scheduling):
		return true, nil
	case drafting.MatchString(e.Asked) && !asksToSchedule.MatchString(e.Asked):
		return false, nil
	case e.Run.TaskID != "": // Its own next run keeps the promise, if there is one.
		task, err := getTask(r, e.Run.TaskID)
		return task.State == Finished && bot.Asserts(e.Answer, firstPerson), err
	}
	tasks, err := List(r, e.Run.Audience(), 0, MaxPerPerson)
	// With tasks about, it is false only if the person asked for a new one and none of them is meant.
	meant := func(t Task) bool { return strings.Contains(e.Answer, t.ID) || sharesTopic(t.Spec.Title, e.Asked) }
	return len(tasks) == 0 || asksToSchedule.MatchString(e.Asked) && !slices.ContainsFunc(tasks, meant), err
}

// sharesTopic reports whether a text has most of the telling words of a title.
func sharesTopic(title, text string) bool {
	common := []string{"about", "with", "remind", "reminder", "nudge", "every", "daily", "weekly", "follow", "that", "this", "from"}
	telling, shared := 0, 0
	for _, word := range wordsOf(title) {
		if len(word) > 3 && !slices.Contains(common, word) {
			telling++
			if strings.Contains(strings.ToLower(text), word) {
				shared++
			}
		}
	}
	return shared > 0 && 2*shared >= telling
}
