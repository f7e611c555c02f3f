package when

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A phrase is a series of clauses in any order. Each clause is a pattern over standard words and a method
// that notes what it says. Nothing is skipped: a word that fits no clause declines the whole phrase.

// terms are the named pieces of the patterns.
var terms = map[string]string{
	"DAY":     `(?:(?:WEEKDAY )?(?:DATE|(?:the )?\d\d?th|today|tomorrow)|(?:(?:this|next) )?WEEKDAY)`,
	"DATE":    `(?:NUMERIC|NAMED(?: (?:- )?YEAR)?)`,
	"NUMERIC": `(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?/\d\d?)`,
	"NAMED":   `(?:(?:the )?\d\d?(?:th)? (?:of |- )?MONTH|MONTH (?:the )?(?:\d\d?(?:th)?|second))`,
	"YEAR":    `(?:2\d{3}|this year|next year)`,
	"SET":     `(?:SPAN(?:(?: and)?(?: every| on)? SPAN)*)`,
	"SPAN":    `(?:WEEKDAY(?:s| (?:to|through|-) WEEKDAY)?|weekdays?|weekends?)`,
	"RANKS":   `(?:ORDINAL(?:(?: and)?(?: the)? ORDINAL)*(?: and(?: the)? last)?|last)`,
	"ORDINAL": `(?:\d\d?th|second)`,
	"LENGTH":  `(?:(?:half (?:a )?hour|a half hour|(?:a )?quarter (?:of )?(?:a )?hour|AMOUNT(?:(?: and)? AMOUNT)*))`,
	"AMOUNT":  `(?:(?:\d{1,6}(?:\.\d{1,2})?|a)(?: and a half)? UNIT(?: and a half)?)`,
	"UNIT":    `(?:sec|second|minute|hour|day|week|fortnight|month|year)`,
	"CLOCK":   `(?:(?:12 )?(?:noon|midnight)|DIGITS(?: [1-5]\d)? [ap]m|\d\d?:\d\d(?::\d\d)?(?: hour)?|\d\d? oclock(?: [ap]m)?)`,
	"DIGITS":  `(?:\d\d?(?:[:.]\d\d(?::\d\d)?)?|\d{3,4})`,
	"PART":    `(?:morning|afternoon|evening|night)`,
	"PLACE":   `(?:` + strings.Join(slices.Sorted(maps.Keys(places)), "|") + `)`,
	"WEEKDAY": `(?:` + strings.Join(weekdayNames, "|") + `)`,
	"MONTH":   `(?:` + strings.Join(monthNames, "|") + `)`,
}

var termName = regexp.MustCompile(`[A-Z]{3,}`)

func expand(pattern string) string {
	return termName.ReplaceAllStringFunc(pattern, func(name string) string { return expand(terms[name]) })
}

// longest compiles a pattern that prefers its longest match to its first alternative.
func longest(pattern string) *regexp.Regexp {
	compiled := regexp.MustCompile(expand(pattern))
	compiled.Longest()
	return compiled
}

type clause struct {
	pattern *regexp.Regexp
	// slot is what the clause tells; a phrase may tell each thing only once.
	slot string
	read func(p *phrase, groups []string) error
}

func newClause(slot, pattern string, read func(*phrase, []string) error) clause {
	return clause{longest(`^(?:` + pattern + `) `), slot, read}
}

// grammar lists the clauses. The longest match wins, and of equals the first.
func grammar() []clause {
	return []clause{
		newClause("zone", `(?:in )?(PLACE)(?: standard| daylight)? time|(PLACE)`, (*phrase).readPlace),
		newClause("zone", `(?:in )?([a-z]+/\S+|(?:utc|gmt)\S*|`+abbreviation+`)(?: time)?`, (*phrase).readZone),
		newClause("delivery", `(?:by|via|over) (?:e - )?email`, (*phrase).readDelivery),

		newClause("wait", `(?:in|after) (?:about |exactly )?(LENGTH)(?: from now|(?: ['’](?: sec)?)? time)?|(LENGTH) from now`, (*phrase).readWait),
		newClause("wait", `(?:in|after) (\d{1,3}|a) weekdays?(?: from now|(?: ['’](?: sec)?)? time)?|(\d{1,3}|a) weekdays? from now`, (*phrase).readWorkingDays),
		newClause("time", `(?:at |by )?(?:eod|cob|close of business|(?:the )?end of (?:the )?(?:day|weekday))`, (*phrase).readEndOfDay),
		newClause("time", `(?:at |on )?(`+isoPattern+`)`, (*phrase).readISO),
		newClause("time", `(?:at )?(?:about |around |exactly )?(CLOCK(?:(?: and)?(?: at)? CLOCK)*)(?: sharp)?`, (*phrase).readClocks),
		newClause("time", `at (?:about |around )?(DIGITS)|([1-9]|1[0-2])`, (*phrase).readClocks),
		newClause("time", `(?:at )?(?:a )?(half|quarter|\d\d?(?: minute)?) (past|to) (noon|midnight|\d\d?(?: [ap]m)?)`, (*phrase).readPastOrTo),
		newClause("time", `on the hour`, (*phrase).readOnTheHour),
		newClause("time", `(?:from )?(CLOCK) (?:to|until|through|-) (CLOCK)|between (CLOCK) and (CLOCK)`, (*phrase).readWindow),
		newClause("part of the day", `(?:(this|every|in the|at) )?(PART)(s?)|tonight`, (*phrase).readPart),
		newClause("part of the day", `1th thing(?: in the morning)?`, func(p *phrase, _ []string) error { p.part = "morning"; return nil }),

		newClause("day", `(today|tomorrow|yesterday|(?:the )?day after tomorrow)`, (*phrase).readNearDay),
		newClause("day", `(?:on )?(this coming|the coming|coming|this|next) (WEEKDAY)`, (*phrase).readComingWeekday),
		newClause("day", `(?:in )?(\d\d?|a) (day|week|fortnight) from (today|tomorrow|WEEKDAY)`, (*phrase).readDaysFrom),
		newClause("day", `(?:on )?(?:the )?next weekday`, func(p *phrase, _ []string) error { return p.setDate(p.workingDay(1)) }),
		newClause("day", `(?:at |by )?(?:eom|month (?:- )?end|(?:the )?end of (?:the |this |(next) )?month)`, (*phrase).readEndOfMonth),
		newClause("week", `(?:of )?(this|next) week`, (*phrase).readWeek),
		newClause("date", `(?:on )?(NUMERIC)`, (*phrase).readNumericDate),
		newClause("date", `(?:on )?(NAMED)(?: (?:- )?(YEAR))?`, (*phrase).readNamedDate),
		newClause("date", `every (NAMED)`, (*phrase).readAnniversary),

		newClause("repeat", `(?:of |in )?(?:(?:once )?every|once a|once per) (?:(other|ORDINAL) )?(UNIT)`, (*phrase).readEvery),
		newClause("repeat", `(?:of |in )?(?:once )?every (LENGTH)`, (*phrase).readEveryLength),
		newClause("repeat", `(bi-?(?:weekly|monthly|annually)|quarterly|twice a UNIT)`, (*phrase).readVagueRepeat),
		newClause("repeat", `(?:at )?(?:the )?end of every month`, (*phrase).readEveryMonthsEnd),
		newClause("weekdays", `(?:on |from )?(every )?(other )?(SET)`, (*phrase).readWeekdays),
		newClause("exception", `(?:except|excluding|but not)(?: on| for)? (SET)`, (*phrase).readExceptions),
		newClause("day of the month", `(?:on )?(every |the )?(RANKS)(?: (day|weekday|WEEKDAY))?(?: (?:of|in) (?:(the|this|next) )?(month))?`, (*phrase).readRanks),
		newClause("start", `(?:starting(?: on| from)?|from) (DAY)|starting(?: now)?|from now(?: on)?`, (*phrase).readStart),
		newClause("end", `from (DATE) (?:to|-) (DATE)`, (*phrase).readDateRange),
		newClause("end", `(?:until|through|ending(?: on)?) (?:(DAY)|(CLOCK))`, (*phrase).readUntil),
		newClause("end", `for (?:the next )?(LENGTH)`, (*phrase).readFor),
		newClause("end", `(?:for )?(\d{1,5}) times`, (*phrase).readTimes),
	}
}

// A match is a clause found in a phrase, with the groups of its pattern.
type match struct {
	clause
	groups []string
}

// split divides the tokens into clauses, using every one of them.
func split(clauses []clause, tokens []token) ([]match, error) {
	rest := strings.Join(each(tokens, func(t token) string { return t.word + " " }), "")
	var matches []match
	for rest != "" {
		best := match{groups: []string{""}}
		for _, c := range clauses {
			if groups := c.pattern.FindStringSubmatch(rest); groups != nil && len(groups[0]) > len(best.groups[0]) {
				best = match{c, groups}
			}
		}
		if best.read == nil {
			unread := each(tokens[len(tokens)-strings.Count(rest, " "):], func(t token) string { return t.typed })
			return nil, fmt.Errorf("%s cannot be read as part of a time; %s", quote(strings.Join(slices.Compact(unread), " ")), phraseHint)
		}
		matches = append(matches, best)
		rest = rest[len(best.groups[0]):]
	}
	return matches, nil
}
