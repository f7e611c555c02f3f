package bot

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"chief/agent"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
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
	denial  = regexp.MustCompile(`(?i)\b(?:no|not|nothing|never|once you|if you|cannot)\b|n['’]t\b|\?\s*$`)
	request = regexp.MustCompile(`(?i)\b(?:(?:remind|nudge|ping|alert|notify|tell|brief|wake) (?:me|us)|schedule|follow up|set (?:up )?an? |every|each|daily|weekly)\b`)

	// In a text that is written for someone else, "I" is not chief.
	drafting = regexp.MustCompile(`(?i)\b(?:draft|write|rewrite|reword|rephrase|translate|proofread|summari[sz]e|reply|shorten|shorter)\b`)

	sentence = regexp.MustCompile(`[^.?!\n]+[.?!]?`)
)

// falseClaim reports whether a live answer says that something is scheduled that is not.
func falseClaim(r storage.Reader, run *storage.Run, turn agent.Turn, outcome tools.Outcome) (bool, error) {
	text := turn.Answer()
	if outcome.Finish != nil {
		text = outcome.Finish.Summary
	}
	if run.Kind != storage.MessageRun || outcome.Scheduled || !promises(text) {
		return false, nil
	}
	asked := turn.Prompt.Parts[len(turn.Prompt.Parts)-1].Text
	if drafting.MatchString(asked) && !request.MatchString(asked) && !outcome.TaskRefused() {
		return false, nil
	}
	tasks, err := r.Tasks(run.Audience(), 0, scheduler.MaxPerPerson)
	if err != nil || len(tasks) == 0 || outcome.TaskRefused() {
		return err == nil, err
	}
	// With tasks about, it is false only if the person asked for a new one and none of them is meant.
	meant := func(t storage.Task) bool { return strings.Contains(text, t.ID) || sharesTopic(t.Spec.Title, asked) }
	return request.MatchString(asked) && !slices.ContainsFunc(tasks, meant), nil
}

// corrections are what code adds to an answer, so that nobody believes in something that was not done.
func corrections(r storage.Reader, run *storage.Run, turn agent.Turn) ([]string, error) {
	outcome := tools.OutcomeOf(turn.Steps)
	undone := outcome.Undone()
	claims, err := falseClaim(r, run, turn, outcome)
	if claims && !slices.Contains(undone, tools.NothingScheduled) {
		undone = append(undone, tools.NothingScheduled)
	}
	return undone, err
}

func promises(text string) bool {
	return slices.ContainsFunc(sentence.FindAllString(text, -1), func(s string) bool {
		return promise.MatchString(s) && !denial.MatchString(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "no problem"))
	})
}

// sharesTopic reports whether a text has most of the telling words of a title.
func sharesTopic(title, text string) bool {
	common := []string{"about", "with", "remind", "reminder", "nudge", "every", "daily", "weekly", "follow", "that", "this", "from"}
	telling, shared := 0, 0
	for _, word := range strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 3 && !slices.Contains(common, word) {
			telling++
			if strings.Contains(strings.ToLower(text), word) {
				shared++
			}
		}
	}
	return shared > 0 && 2*shared >= telling
}
