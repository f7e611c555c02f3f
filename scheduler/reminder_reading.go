package scheduler

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/bot"
	"chief/when"
	"chief/words"
)

// The names of those whom a reminder is for, beside the ids of people and channels.
const (
	forMe   = "me"
	forHere = "this channel"
)

var (
	remindWord = regexp.MustCompile(`(?is)^(.{0,100}?)\b(?:(remind)|set a reminder(?: for)?)\s(.*)`)
	politeness = regexp.MustCompile(`(?i)\b(?:hey|hi|ok|okay|please|pls|plz|(?:can|could|would|will) you)\b[,!]?`)
	// notATime finds what would pass for the start of a reminder's words, in what precedes "remind".
	notATime = regexp.MustCompile(`(?i)\b(?:to|about|that|re)\b|:\s|["“]|^\s*of\b`)
	listing  = regexp.MustCompile(`(?i)^[\s\pZ,]*(?:(?:and|&)\s+)?`)
	// A mention is in angle brackets until its surface has read it.
	reader = regexp.MustCompile(`(?i)^(?:(me)\b|(th(?:is|e) channel)\b|<[@#](\w+)[^>]*>)`)
)

// A wish is a request for a reminder: whom it is for, and the words that say when and what.
type wish struct {
	readers []string
	text    string
}

// wishIn finds "[WHEN] remind WHOM …" in a message.
func wishIn(m bot.Reading) (wish, bool) {
	parts := remindWord.FindStringSubmatch(m.Text)
	if parts == nil {
		return wish{}, false
	}
	w, lead := wishOf(parts[3], m.Mentions), politeness.ReplaceAllString(parts[1], "")
	if strings.Contains(parts[1], " you") { // The question mark is the request's.
		w.text = strings.TrimRight(w.text, "? ")
	}
	if parts[2] != "" && len(w.readers) == 0 || notATime.MatchString(lead) {
		return wish{}, false
	}
	w.text = lead + " " + w.text
	return w, true
}

// wishOf reads what follows the word "remind". The mentions are in the order of the text.
func wishOf(text string, mentions []bot.Mention) (w wish) {
	for w.text = text; ; {
		rest := w.text[len(listing.FindString(w.text)):]
		id, name := "", ""
		if g := reader.FindStringSubmatch(rest); g != nil {
			id, name = cmp.Or(g[3], forMe), g[0]
			if g[2] != "" {
				id = forHere
			}
		} else if len(mentions) > 0 {
			id, name, mentions = mentions[0].ID, mentions[0].Name, mentions[1:]
			if !strings.HasPrefix(name, "#") {
				name = "@" + name
			}
		}
		rest, found := strings.CutPrefix(rest, name)
		if id == "" || !found {
			return w
		} else if w.text = rest; !slices.Contains(w.readers, id) {
			w.readers = append(w.readers, id)
		}
	}
}

func (w wish) forOthers() bool {
	return slices.ContainsFunc(w.readers, func(id string) bool { return id != forMe })
}

// read returns the reminder that is wished for or, beside an error, all those that may be.
func (w wish) read(m bot.Message) ([]when.Reminder, error) {
	if utf8.RuneCountInString(w.text) > MaxInstructions {
		return nil, errors.New("a reminder can have at most " + words.Number(MaxInstructions) + " characters")
	}
	r, err := when.ReadReminder(w.text, m.Written, m.Person.Location())
	all := []when.Reminder{r}
	if ambiguous, ok := errors.AsType[when.Ambiguous](err); ok {
		all = ambiguous.Readings
	} else if err != nil {
		return nil, err
	}
	if all[0].ByEmail && w.forOthers() {
		return nil, errors.New(`only a reminder for yourself can come by email; leave out "by email"`)
	}
	return all, err
}
