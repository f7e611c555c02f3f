package when

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// The guards below spot words in WHAT that may not be part of it. They lean towards declining: that costs
// a model call or a rephrasing, where a wrong reading costs the reminder.
const (
	dayWord   = `(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|weds?|thu(?:rs?)?|fri|(?:on|next|this|every) (?:mon|sat|sun))`
	monthWord = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	unitWord  = `(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|fortnight|month|quarter|year|morning|afternoon|evening|night|weekday|workday|weekend)`
	hourWord  = `(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)`
	amount    = `(?:\d+|an?|half an?|a few|a couple(?: of)?|` + hourWord + `|fifteen|twenty|thirty|forty(?:.five)?|ninety)`
	span      = `(?:` + amount + ` ?` + unitWord + `s?|\d+[mhdw])`
	clockWord = `(?:` + hourWord + `(?:[:.]\d\d)? ?(?:[ap]\.?m|o.?clock)|\d\d?:\d\d|noon|midday|midnight)`
	dateWord  = `(?:` + dayWord + `|today|tonight|tonite|tom+or+ow|tmrw?|(?:next|this) ` + unitWord + `|(?:the|on) weekend|(?:on|and|or) the \d\d?(?:st|nd|rd|th)` +
		`|end of (?:the |this |next )?(?:week|month)|eo[mw]|(?:next|in ` + amount + `) (?:business|work(?:ing)?) days?` +
		`|\d\d?(?:st|nd|rd|th)? (?:of )?` + monthWord + `|` + monthWord + ` \d\d?(?:st|nd|rd|th)?|(?:in|next) ` + monthWord + `|\d{4}-\d\d-\d\d|on \d\d?[/.]\d\d?|in ` + span + `)`
	// otherDay is a day that the grammar cannot place: a holiday, an occasion, a slip of the finger.
	otherDay = `on (?:\S+ )?\w+day|on ` + holiday + `|(?:mo|tu|we|th|fr|sa|su)\w+day`
	// period is a day that is told by its place in a longer stretch: "the end of next week", "mid-January", "the day before".
	period = `(?:(?:end|start|beginning|middle|half|week|(?:first|second|third|last|final|\d\d?(?:st|nd|rd|th))(?: (?:\w+ )?(?:day|week))?)` +
		` of (?:the |this |next |\d\d?\w* )?(?:week|month|quarter|year|q[1-4]|` + monthWord + `)|mid.?(?:week|month|` + monthWord + `)|at (?:the )?(?:month|quarter|year).end` +
		`|(?:in|next|this) (?:the |early |late )?(?:spring|summer|autumn|fall|winter|new year|q[1-4]|20\d\d)` +
		`|(?:at|after|before|over|around) (?:` + holiday + `|the holidays)|(?:day|night) (?:before|after))`
	holiday   = `(?:christmas|xmas|easter|thanksgiving|halloween|new year|valentine)\w*`
	eventWord = `(?:meeting|call|review|stand-?up|sync|demo|interview|appointment|appt|presentation|session|class|slot|shift|report|deadline` +
		`|flight|train|bus|lunch|dinner|party|game|retro|webinar|workshop|dentist|doctor)`
	joiner = `(?:\b(?:and|or|then|also|plus|but)|[,;.!?&+\n-]) ?(?:(?:then|also|please|maybe) )*`
)

// guard compiles a pattern when it is first needed.
func guard(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) })
}

var (
	// literal is text that is plainly part of WHAT: quotations, code, links and titles.
	literal = guard("\"[^\"]*\"|“[^”]*”|`[^`]*`|https?://\\S+|\\b(?:dr|mrs?|ms|prof|st)\\.")
	// topic is a day that WHAT is merely about: "Friday's call", "a table for tomorrow". Its group is a period that is none, for all its "of".
	topic = guard(`\b` + dateWord + `['’]s\b|\b(?:for|about|of|due|by|plan) ` + dateWord + `\b|\b(?:for|about|plan) (?:the )?` + period + `\b|\b(` + period + `)\b`)
	// label is a time that tells which thing is meant: "the 3pm review", "a table for 7pm", "the Monday standup".
	label = guard(`\b(?:the|my|our|your|an?|that|\w+['’]s|for|to) ` + clockWord + `\b|\b` + clockWord + ` ` + eventWord + `\b` +
		`|\b(?:the|my|our) (?:` + dayWord + `|end.of.(?:day|week|month|quarter|year)|eod)(?: morning| afternoon| evening| night)? ` + eventWord + `\b|\b(?:black|good|cyber) ` + dayWord)
	spaces = regexp.MustCompile(`[\t\pZ]+`)

	continuesTime = guard(`^(?:\d\S*|(?:the |at )?(?:` + clockWord + `|` + dateWord + `|` + monthWord + `|` + hourWord + `|last|end of)\b)`)
	hasClock      = guard(`\b(?:` + clockWord + `|(?:at|around|by|before|after|about) ` + hourWord + `|at \d{3,4}|(?:half|quarter) (?:past|to)|in ` + span +
		`|(?:in the|this|at|` + dayWord + `|tomorrow) (?:morning|afternoon|evening|night)|tonight|(?:at|after|before|during|around|over) (?:lunch(?:time)?|dinner|breakfast|work|bed(?:time)?)` +
		`|\d\d?(?:[:.]\d\d)?(?:[ap]|-?ish)|[012]?\dh\d*\W*$|half ` + hourWord + `|(?:lunch|dinner|tea|bed) ?time|first thing|last thing|end of (?:the )?day|eod|cob|later|early|late|in the [ap]m)\b|@ ?\d|\b(?:morning|afternoon|evening|night|[012]\d[0-5][05])\W*$`)
	hasDay     = guard(`\b(?:` + dateWord + `|` + otherDay + `|` + period + `)\b|\b(?:mon|sat|sun|the \d\d?(?:st|nd|rd|th)|\d\d?/\d\d?(?:/\d+)?)\W*$`)
	hasWeek    = guard(`\b(?:next|following) (?:week|month|year)\b|\b(?:week|month) after\b`)
	hasEnd     = guard(`\b(?:for (?:the whole |` + span + `\b)|this (?:week|month|year)\b|(?:through|thru|between|ending|stop after|while|during)\b|from ` + dateWord + `|from \d|` + amount + ` times\b)`)
	changesAny = guard(`\b(?:(?:every|each) (?:\S+ ){0,2}(?:` + unitWord + `s?|` + dayWord + `|\d+[a-z]{1,2})|everyday|(?:once|twice|times) (?:a|per) ` + unitWord +
		`|` + dayWord + `s|weekdays|weekends|until|till|unless|except|excluding|only (?:if|on|when)|but (?:not|only|skip)|(?:starting|beginning) (?:on|from|in|at|` + dateWord + `)` +
		`|all (?:day|week|month)|for the (?:next|rest of)|keep (?:remind|ping|nagg)ing|repeat(?:ing|edly)|recurring|thereafter|from (?:now|then) on|` + span + ` (?:before(?:hand)?|after|earlier|later|early|ahead|prior|in advance)` +
		`|utc|gmt|[ecmp][sd]t|[bij]st|ces?t|aes?[sd]t|[ecp]t$|time ?zone|(?:eastern|central|mountain|pacific|local|their|his|her) time|(?-i:[A-Z]\w+) time\W*$` +
		`|(?:africa|america|asia|australia|europe|pacific)/\w+)\b` +
		`|\b(?:hourly|daily|nightly|(?:bi-?)?weekly|fortnightly|monthly|quarterly|yearly|annually)(?:\W*$| (?:at|on|from|for|after|and|please)\b|,)` +
		`|\b(?:and|or|then|also|plus|but),? (?:(?:then|also) )?(?:(?:on|at) )?(?:again|repeat|` + clockWord + `|` + dateWord + `)\b|(?:\b(?:and|or|then|also)|[,;]) at \d\S*|\bagain (?:at|on|in|` + dateWord + `)\b`)
	hasCondition = guard(`(?:^|(\S+) )if\b`)
	asksWhether  = guard(`^(?:check|see|ask|out|confirm|verify|decide|know|test|him|her|them|(?-i:[A-Z]\w+))$`)
	hasDelivery  = guard(`\b(?:(?:by|via|over|through|using|as an?|in an?) (?:e-?mail|mail|sms|text|dm|direct message)|in (?:this|that|the) (?:channel|thread)|(?:in|to) my (?:dms?|inbox|e-?mail)|privately|in here|cc)\b|\bin (?:the )?<?#`)
	asksMore     = guard(joiner + `(?:remind|search|look up|research|find out|summari[sz]e|(?:tell|send|e-?mail|dm|message|ping|show|give|let|notify|text|nudge|find|get) (?:me|us)|(?:can|could|would|will) you` +
		`|(?:add|create|make|set(?: up)?|schedule|cancel|delete|remove|list|show|pause|put|move) (?:\S+ ){0,4}(?:to-?dos?|tasks?|reminders?)|what(?:['’]s| is| are| time)|how (?:do|many|much)|(?:e-?mail|send) it to me|actually|no wait|instead)\b` +
		`|\band (?:then|also)\b|[.;!?] (?:also|then|and)\b`)
)

// bare returns the words of WHAT that the guards look at.
func bare(what string) string {
	return spaces.ReplaceAllString(literal().ReplaceAllString(what, "…"), " ")
}

func withoutTopics(words string) string { return topic().ReplaceAllString(words, "$1…") }

// checkWhat declines a reminder whose words seem to say more about when, where or what else to do.
func (p *phrase) checkWhat(s sentence) error {
	plain := bare(s.words)
	unlabelled := label().ReplaceAllString(plain, "…")
	undated := withoutTopics(unlabelled)
	exact := p.has("time") || p.wait.exact > 0 || p.every.exact > 0
	dated := p.namesDay() || p.iso != "" || p.repeats()
	for _, check := range []struct {
		applies bool
		guard   func() *regexp.Regexp
		text    string
	}{
		{s.divider == "to" && !s.whenLast, continuesTime, withoutTopics(plain)},
		{true, changesAny, plain},
		{true, hasWeek, undated},
		{s.whenLast || !exact && !s.states(), hasClock, unlabelled},
		{s.whenLast || !dated || p.repeats() || !exact && s.divider == "to", hasDay, undated},
		{p.repeats(), hasEnd, undated},
	} {
		if found := check.guard().FindString(check.text); check.applies && found != "" {
			return errUnclearWhat(found, "may be meant to change the time", `put all of the time before "`+s.divider+`"`)
		}
	}
	if g := hasCondition().FindStringSubmatch(plain); g != nil && !asksWhether().MatchString(g[1]) {
		return errUnclearWhat("if", "may be a condition, which a plain reminder cannot check", "leave it out")
	}
	if found := hasDelivery().FindString(plain); found != "" {
		return errUnclearWhat(found, "may be meant to say where the reminder goes", `put "by email" before the time to get it by email`)
	}
	if found := asksMore().FindString(plain); found != "" {
		return errUnclearWhat(found, "may begin a second request", "ask for each separately")
	}
	return nil
}

func errUnclearWhat(found, doubt, fix string) error {
	return fmt.Errorf("%s %s; %s, or put the reminder's words in double quotes", quote(strings.TrimSpace(found)), doubt, fix)
}
