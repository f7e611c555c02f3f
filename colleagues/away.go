package colleagues

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/when"
	"chief/words"
)

const (
	awaySubject = "away:"
	// maxAway is how far ahead an absence may end.
	maxAway = 366 * 24 * time.Hour
)

type absence struct {
	ID    int64
	Owner string
	End   time.Time `db:"ends_at"`
}

var (
	awayRange = regexp.MustCompile(`(?i)^(?:from\s+)?(?:(.+?)\s+)??(to|through|thru|[-–—]|until|till|til)\s+(.+)$`)
	// oneMonth is a range such as "8-12 Feb".
	oneMonth = regexp.MustCompile(`(?i)^(?:from )?(\d\d?(?:st|nd|rd|th)?) ?(?:to|[-–—]) ?(\d\d?(?:st|nd|rd|th)?)( \pL{3}.*)$`)
	aLength  = regexp.MustCompile(`(?i)^for `)
	manyDays = regexp.MustCompile(`(?i)\b(?:weekend|week|month)s?$`)
)

// readAbsence reads "FROM to UNTIL", "until UNTIL" or one day. A day after "to" is the last day away, and after "until" the first day back.
func readAbsence(text string, now time.Time, person core.Person) (away Span, err error) {
	text = aLength.ReplaceAllString(text, "until in ")
	from, link, until := text, "to", text
	if parts := awayRange.FindStringSubmatch(oneMonth.ReplaceAllString(text, "$1$3 to $2$3")); parts != nil {
		from, link, until = cmp.Or(parts[1], "now"), strings.ToLower(parts[2]), parts[3]
	} else if strings.EqualFold(text, "next week") {
		until = "Sunday"
	} else if manyDays.MatchString(text) {
		return away, core.Refusal("give its first and last day")
	}
	end := func(after time.Time) (time.Time, error) {
		t, err := readMoment(until, after, person)
		if t.Equal(core.DayStart(t, person, 0)) && !strings.Contains(link, "til") {
			t = core.DayStart(t, person, 1)
		}
		return t, err
	}
	if away.Start, err = readMoment(from, now, person); err != nil {
		return away, err
	}
	if away.End, err = end(now); err != nil || !away.End.After(away.Start) {
		away.End, err = end(core.DayStart(away.Start, person, 1)) // "Monday to Friday", said in between.
	}
	switch {
	case err != nil:
		return away, err
	case !away.End.After(later(away.Start, now)):
		return away, core.Refusal("that ends before it begins, or is over")
	case away.End.Sub(now) > maxAway:
		return away, core.Refusal("that ends in more than a year")
	}
	return away, nil
}

// readMoment is when.Moment for an absence, which may have begun today or, by its date, on an earlier day.
func readMoment(text string, now time.Time, person core.Person) (time.Time, error) {
	const lookBack = -14
	zone, today := person.Location(), core.DayStart(now, person, 0)
	switch strings.ToLower(text) {
	case "now":
		return now, nil
	case "today":
		return today, nil
	}
	// Words that mean the same from further back do not count from now.
	recent, _ := when.Moment(text, core.DayStart(now, person, lookBack), zone)
	further, _ := when.Moment(text, core.DayStart(now, person, lookBack-7), zone)
	if !recent.IsZero() && recent.Equal(further) {
		return recent, nil
	} else if weekday(strings.ToLower(text)) == int(today.Weekday()) {
		return today, nil
	}
	return when.Moment(text, now, zone)
}

// goAway stores an absence in place of those that it overlaps, and offers to pause the actor's recurring tasks.
func (c courier) goAway(tx *storage.Tx, actor core.Actor, text string) (string, error) {
	person := actor.Person
	switch strings.ToLower(text) {
	case "":
		return describeAway(tx.Reader, person)
	case "off", "back", "cancel", "clear", "end", "none":
		return comeBack(tx, actor, "")
	}
	away, err := readAbsence(text, actor.Asked(tx.Now), person)
	if err != nil {
		return "", core.Refusal("Nothing was changed. " + words.Sentence(err.Error()) + " Try: /chief away 8 Feb to 12 Feb")
	}
	resumed, err := dropAbsences(tx, person.ID, `starts_at < $3 AND ends_at > $4`, away.End, away.Start)
	if err != nil {
		return "", err
	}
	id, err := storage.One[int64](tx.Reader, `INSERT INTO absences (owner, starts_at, ends_at, from_calendar) VALUES ($1, $2, $3, FALSE) RETURNING id`, person.ID, away.Start, away.End)
	recurring, failure := scheduler.HasRecurring(tx.Reader, person.ID)
	for _, topic := range c.topics {
		if topic.Recurs != nil && !recurring && failure == nil {
			recurring, failure = topic.Recurs(tx.Reader, person.ID)
		}
	}
	face := core.Face{Title: awayWords(away, person), Lines: []string{
		words.Lines("Questions and nudges wait until you are back, and their askers see that you are away. /chief back ends it early.", resumed),
	}}
	if recurring {
		face.Status, face.Buttons = "Pause your recurring tasks and asks for that time too?", []core.Button{{Verb: core.Pause}}
	}
	return "", cmp.Or(err, failure, ledger.Receipt(tx, actor, ledger.Card{Subject: awaySubject + strconv.FormatInt(id, 10), Face: face}))
}

// comeBack ends the actor's present absence or, if there is none, calls off the next.
func comeBack(tx *storage.Tx, actor core.Actor, _ string) (string, error) {
	resumed, err := dropAbsences(tx, actor.Person.ID, `TRUE ORDER BY starts_at LIMIT 1`)
	left, failure := describeAway(tx.Reader, actor.Person)
	return words.Lines(left, resumed), cmp.Or(err, failure)
}

// dropAbsences deletes some of the absences that a person has entered and that are not over. It says which tasks that has resumed.
func dropAbsences(tx *storage.Tx, person, which string, args ...any) (string, error) {
	tx.Touch(person)
	dropped, err := storage.Many[absence](tx.Reader, `DELETE FROM absences WHERE id IN (SELECT id FROM absences
		WHERE owner = $1 AND ends_at > $2 AND NOT from_calendar AND `+which+`) RETURNING id, owner, ends_at`, append([]any{person, tx.Now}, args...)...)
	resumed := 0
	for _, a := range dropped {
		n, failure := scheduler.ResumeRecurring(tx, person, a.End)
		resumed += n
		err = cmp.Or(err, failure, ledger.Settle(tx, awaySubject+strconv.FormatInt(a.ID, 10), "Called off."))
	}
	if err = cmp.Or(err, reconsider(tx, person)); resumed == 0 {
		return "", err
	}
	return "Resumed " + words.Count(resumed, "task") + ".", err
}

func awayWords(away Span, person core.Person) string {
	if away.End.Equal(core.DayStart(away.End, person, 0)) {
		return "Away from " + Moment(away.Start, person) + " to the end of " + Moment(core.DayStart(away.End, person, -1), person)
	}
	return "Away from " + Moment(away.Start, person) + " until " + Moment(away.End, person)
}

// Moment writes a time in a person's zone, and the start of a day as just that day.
func Moment(t time.Time, person core.Person) string {
	if t.Equal(core.DayStart(t, person, 0)) {
		return t.In(person.Location()).Format("Mon 2 Jan 2006")
	}
	return when.Format(t.Truncate(time.Minute), person.Location())
}

func awayOverview(r storage.Reader, actor core.Actor, _ int) (core.Section, error) {
	d, err := DiaryOf(r, actor.Person)
	section := core.Section{Title: "Days away"}
	for _, away := range d.Away {
		section.Items = append(section.Items, core.Face{Lines: []string{awayWords(away, actor.Person)}})
	}
	return section, err
}

func describeAway(r storage.Reader, person core.Person) (string, error) {
	d, err := DiaryOf(r, person)
	var lines []string
	if d.AwayUntil(r.Now).IsZero() {
		lines = append(lines, "You are not away.")
	}
	for _, away := range d.Away {
		lines = append(lines, awayWords(away, person)+".")
	}
	marked, failure := r.Exists(`absences WHERE owner = $1 AND from_calendar AND ends_at > $2`, person.ID, r.Now)
	if marked {
		lines = append(lines, "Days that come from your calendar are changed there.")
	}
	return words.Lines(lines...), cmp.Or(err, failure)
}

// acceptPause has the tasks paused when the absence begins, which may be at once.
func acceptPause(o bot.Request, card ledger.Card) error {
	id := strings.TrimPrefix(card.Subject, awaySubject)
	if found, err := o.Tx.Changes(`UPDATE absences SET pauses = TRUE, to_pause = TRUE WHERE id = $1 AND ends_at > $2`, id, o.Tx.Now); err != nil || !found {
		return cmp.Or[error](err, core.Refusal("That absence is over."))
	}
	return ledger.Settle(o.Tx, card.Subject, "Your recurring tasks and asks are paused while you are away, and resume by themselves.")
}

// Resting reports whether a time is in an absence for which a person has paused all that recurs.
func Resting(r storage.Reader, person string, at time.Time) (bool, error) {
	return r.Exists(`absences WHERE owner = $1 AND pauses AND starts_at <= $2 AND ends_at > $2`, person, at)
}

func pauseTasks(tx *storage.Tx, id string) error {
	a, err := storage.One[absence](tx.Reader, `UPDATE absences SET to_pause = FALSE WHERE id = $1 RETURNING id, owner, ends_at`, id)
	return cmp.Or(err, scheduler.PauseRecurring(tx, a.Owner, a.End))
}
