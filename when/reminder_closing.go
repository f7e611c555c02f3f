package when

import (
	"regexp"
	"slices"
	"strings"
)

// A time that follows a reminder's words has no divider, so it takes some care to tell where the words end.

// How many words a closing time can have, and how many places inside the words are tried for one.
const (
	maxClosingWords = 20
	maxInnerEnds    = 3
)

var (
	wordStart = regexp.MustCompile(`[^\s\pZ]+`)
	innerEnd  = regexp.MustCompile(`(?i),? (?:about|to|re:?) `)

	// staysInWords begins a clause that is as likely to end the words: "room 4", "date night", "check in every day".
	staysInWords = guard(`^(?:(?:of|from|about|in every|morning|afternoon|evening|night)s? |\d\d? $|at \d{3,4} $)`)
	ranksADay    = guard(`^(?:on|every) | month `)
	alsoAWord    = guard(`^(?:sun|sat|wed|days)\b`)
	// unfinished words go on into the time: "move it to", "the rent is due", "plan", "buy USA [Today]".
	unfinished = guard(`(?:^|\s)(?:the|an?|my|our|your|their|some|for|to|from|by|before|after|until|till|since|of|about|around|at|between|through` +
		`|and|or|not|but|than|is|are|was|were|be|due|(?:start|begin|end|leave|open|close|expire|land|arrive)s` +
		`|plan|cancel|confirm|book|skip|(?:re)?schedule|discuss|black|good|cyber|easter)$|['’]s$|\([^)]*$`)
	// unread words begin the time in a way that the grammar does not know: "a week [on Friday]", "same time [tomorrow]".
	unread = guard(`(?:^|\s)(?:starting|last|next|following|upcoming|early|mid|late|later|sometime|roughly|once|twice|second|third|fourth|\d+(?:st|nd|rd|th|\.\d+\.)` +
		`|(?:this|that|same) time|` + span + `|(?:most|some|new) ` + unitWord + `s?|in 20\d\d|[ap]m|overnight|sunrise|sunset|dawn|dusk|m-f|mwf)$`)
	lasting    = guard(` for ` + span + `$`)
	properName = guard(`(?-i:\p{Lu}\w* (?:Today|Tonight|Daily|Weekly|Monthly)\b)`)
	// ownClause finds a statement inside the words, whose time a closing one may be: "tell Jo that I am out".
	ownClause    = guard(`\b(?:i|we|he|she|they|it['’]s|is|are|was|were|will|has|had|if|whether|what|when|why|who|how|where|because|since|so|before|after)\b|[.!?;]\s|\n`)
	checking     = guard(`^(?:check|see) (?:if|whether|that) `)
	pastTense    = guard(`\b(?:\w+[^e]ed|said|sent|made|wrote|told|took|gave|met)$`)
	duty         = guard(`\b(?:(?:need|have|got|want|ought) to|should|must)\b`)
	endsInHour   = guard(`\s` + hourWord + `$`)
	withinADay   = guard(`\b(?:sec|second|minute|hour)\b`)
	closingClock = guard(`^(?:at|by) `)
	// An event has a time of its own, which a closing one may be: "prepare for the meeting", "tell Sam to come".
	event   = guard(`\b(?:for|of|about) (?:\S+ ){0,3}` + eventWord + `(?: with .*)?$|^(?:book|reserve) .* for |^\w+ \S+ to (?:come|be|meet|arrive|join)\b`)
	booking = guard(`^(?:book|reserve|schedule|arrange|set up) `)
	counted = guard(`\b(?:in|after|every|from now)\b`)
)

// closing divides text into words and the longest time that can close them. Without one, it returns no clauses.
func closing(text string) (words string, found []match) {
	text = strings.TrimRight(text, ".!? ")
	starts := wordStart.FindAllStringIndex(text, -1)
	for _, at := range starts[max(0, len(starts)-maxClosingWords):] {
		if len(text)-at[0] > maxPhraseBytes || alsoAWord().MatchString(text[at[0]:]) {
			continue
		}
		if found, err := split(clauses(), tokenize(text[at[0]:])); err == nil && len(found) > 0 && opens(found[0]) {
			return strings.TrimRight(strings.TrimSpace(text[:at[0]]), ",:-–— "), found
		}
	}
	return text, nil
}

// opens reports whether a clause can be the first of a closing time.
func opens(m match) bool {
	switch m.slot {
	case "zone", "delivery", "end", "exception":
		return false
	case "day of the month":
		return ranksADay().MatchString(m.groups[0])
	}
	return !staysInWords().MatchString(m.groups[0])
}

// withWhenLast takes the time from the end of the words, or from before their last part: "call Sam tomorrow about the loan".
func (s sentence) withWhenLast() (sentence, error) {
	for _, end := range slices.Insert(innerEnd.FindAllStringIndex(s.words, maxInnerEnds), 0, []int{len(s.words)}) {
		text, rest := s.words[:end[0]], s.words[end[0]:]
		words, found := closing(text)
		if words == "" || len(found) == 0 {
			continue
		}
		if s.claimsTime(words) || s.mayDescribe(words, found) || properName().MatchString(text[strings.LastIndex(words, " ")+1:]) {
			return s, errUnclearWhat(text[len(words):], "may be part of the reminder's words", `put the time before "`+s.divider+`"`)
		}
		s.clauses, s.words, s.whenLast = append(s.clauses, found...), words+rest, true
		return s, nil
	}
	return s, errNotAReminder
}

// claimsTime reports whether a time after these words may be theirs, and not the reminder's.
func (s sentence) claimsTime(words string) bool {
	plain := bare(words)
	switch {
	case unfinished().MatchString(plain), unread().MatchString(plain) && !lasting().MatchString(plain):
		return true
	case s.divider == "that" || checking().MatchString(plain):
		return false
	}
	return ownClause().MatchString(plain) || s.divider != "to" && pastTense().MatchString(plain)
}

// mayDescribe reports whether a closing time may tell how a thing is to be sent or when an event is, or begin earlier than it seems.
func (s sentence) mayDescribe(words string, found []match) bool {
	last := sentence{clauses: found}
	if last.tells("part of the day") && !last.tells("time") && endsInHour().MatchString(words) {
		return true
	}
	if slices.ContainsFunc(found, func(m match) bool { return counted().MatchString(m.groups[0]) }) {
		return last.tells("delivery")
	}
	undated := s.divider == "to" && event().MatchString(words) && !label().MatchString(words)
	return last.tells("delivery") || undated || s.states() && last.tells("time")
}

// states reports whether the words are a statement, whose times are all its own: "that the train leaves at 6pm".
func (s sentence) states() bool { return s.divider == "that" && !duty().MatchString(s.words) }

// withClosingClock lets a closing "at 3pm" complete a day that was named before the words. It also returns WHAT.
func (s sentence) withClosingClock(picks *picks) (_ sentence, what string, err error) {
	waits := slices.ContainsFunc(s.clauses, func(m match) bool {
		return (m.slot == "wait" || m.slot == "repeat") && withinADay().MatchString(m.groups[0])
	})
	if s.whenLast || s.tells("time") || waits || s.states() {
		return s, s.words, nil
	}
	words, found := closing(s.words)
	other := func(m match) bool { return m.slot != "time" && m.slot != "zone" && m.slot != "part of the day" }
	if words == "" || len(found) == 0 || !closingClock().MatchString(found[0].groups[0]) || slices.ContainsFunc(found, other) {
		return s, s.words, nil
	}
	completes, topical := true, bare(words)
	if s.divider != "to" {
		topical = "about " + topical
	}
	if s.divider == "that" || s.claimsTime(words) || event().MatchString(topical) || booking().MatchString(words) {
		doubt := errUnclearWhat(s.words[len(words):], "may be meant to change the time", `put all of the time before "`+s.divider+`"`)
		completes, err = either(picks, doubt, false, true)
	}
	if what, s.words = s.words, words; completes {
		s.clauses, what = slices.Concat(s.clauses, found), words
	}
	return s, what, err
}
