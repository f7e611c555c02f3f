package when

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A token is a word of a phrase in its one standard spelling, so that the grammar need know no other:
// "Tues" is tuesday, "twenty-five" is 25, and "first" and "1st" are 1th.
type token struct{ word, typed string }

const isoPattern = `\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?`

var (
	tokenPattern = regexp.MustCompile(`(?i)` + isoPattern + `|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?/\d\d?` +
		`|[a-z]+(?:/[a-z][\w+-]*)+|(?:utc|gmt)[+-][\d:]+|[ap]\.m\b\.?|\d+(?:st|nd|rd|th)\b|\.?\d+(?:[:.]\d+)*` +
		`|o['’ ]?clock|(?:working|business|work|week)[ -]days?\b|bi-?[a-z]+|[a-z]+\.?|[^\s\pZ,()]`)
	ordinalPattern = regexp.MustCompile(`^(\d+)(?:st|nd|rd|th)$`)

	spellings = standardSpellings()
)

func standardSpellings() map[string]string {
	index := map[string]string{}
	for word, others := range map[string]string{
		"sec": "s secs seconds", "minute": "m min mins minutes", "hour": "h hr hrs hours", "day": "d days",
		"week": "w wk wks weeks", "fortnight": "fortnights", "month": "months mth mths", "year": "yr yrs years",
		"tomorrow": "tmr tmrw tmw tomorow tommorow tommorrow", "tonight": "tonite", "noon": "midday",
		"am": "a.m", "pm": "p.m", "oclock": "o'clock o’clock", "at": "@", "and": "&", "a": "an", "-": "– —",
		"weekday": "workday workingday businessday", "weekdays": "workdays workingdays businessdays",
		"every": "each", "every day": "daily everyday", "every night": "nightly", "every week": "weekly",
		"every hour": "hourly", "every month": "monthly", "every year": "yearly annually",
		"every fortnight": "fortnightly", "other": "alternate alternating", "through": "thru",
		"until": "till til untill", "starting": "beginning", "email": "mail",
		"tuesday": "tues", "wednesday": "weds wensday", "thursday": "thur thurs", "september": "sept",
		"30": "thirty", "40": "forty", "50": "fifty", "60": "sixty", "90": "ninety", "30th": "thirtieth",
	} {
		for other := range strings.FieldsSeq(others) {
			index[other] = word
		}
	}
	for _, name := range slices.Concat(weekdayNames, monthNames) {
		index[name[:3]] = name
	}
	for i, word := range strings.Fields(`one two three four five six seven eight nine ten eleven twelve thirteen
		fourteen fifteen sixteen seventeen eighteen nineteen twenty`) {
		index[word] = strconv.Itoa(i + 1)
	}
	for i, word := range strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh
		twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`) {
		index[word] = strconv.Itoa(i+1) + "th"
	}
	delete(index, "second") // also a unit, so the grammar decides
	return index
}

func tokenize(text string) []token {
	var tokens []token
	for _, typed := range tokenPattern.FindAllString(text, -1) {
		for word := range strings.FieldsSeq(standardWord(typed)) {
			tokens = joinTens(append(tokens, token{word, typed}))
		}
	}
	return tokens
}

func standardWord(typed string) string {
	word := strings.TrimSuffix(strings.ToLower(typed), ".")
	if first, _, ok := strings.Cut(word, "/"); ok && isWeekday(standardWord(first)) {
		return strings.Join(each(strings.Split(word, "/"), standardWord), " and ")
	}
	if strings.Contains(word, "day") || strings.Contains(word, " ") {
		word = strings.NewReplacer(" ", "", "-", "").Replace(word)
	}
	if standard, ok := spellings[word]; ok {
		return standard
	}
	return ordinalPattern.ReplaceAllString(word, "${1}th")
}

var (
	tensWord = regexp.MustCompile(`(?i)^(?:twenty|thirty|forty|fifty)$`)
	onesWord = regexp.MustCompile(`^(?:[1-9](?:th)?|second)$`)
)

// joinTens merges a closing "twenty five" or "twenty-first" into one token.
func joinTens(tokens []token) []token {
	ones, i := tokens[len(tokens)-1], len(tokens)-2
	if i > 0 && tokens[i].word == "-" {
		i--
	}
	if i < 0 || !tensWord.MatchString(tokens[i].typed) || !onesWord.MatchString(ones.word) || ones.typed[0] <= '9' {
		return tokens
	}
	word := tokens[i].word[:1] + strings.Replace(ones.word, "second", "2th", 1)
	return append(tokens[:i], token{word, tokens[i].typed + " " + ones.typed})
}

func isWeekday(word string) bool { return slices.Contains(weekdayNames, word) }

// number reads 15, 15th, "a", "second" or "last" (-1), which the grammar has already matched.
func number(word string) int {
	if n, ok := map[string]int{"a": 1, "second": 2, "other": 2, "last": -1}[word]; ok {
		return n
	}
	n, _ := strconv.Atoi(strings.TrimSuffix(word, "th"))
	return n
}
