package scheduler

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/bot"
	"chief/core"
	"chief/when"
)

var (
	newYorker = core.Person{Zone: "America/New_York"}
	// phrasingsSaid is Tuesday 5 January 2027, 10:00 in New York.
	phrasingsSaid = time.Date(2027, 1, 5, 15, 0, 0, 0, time.UTC)
	mentioned     = regexp.MustCompile(`[@#][a-z]+`)
)

// readPhrasing reads a message in which each @name and #name is a mention, with itself as its id.
func readPhrasing(text string) (w wish, readings []when.Reminder, doubt error) {
	m := bot.Message{Reading: bot.Reading{Text: text}, Written: phrasingsSaid, Person: newYorker}
	for _, id := range mentioned.FindAllString(text, -1) {
		m.Mentions = append(m.Mentions, bot.Mention{Name: strings.TrimPrefix(id, "@"), ID: id})
	}
	w, ok := wishIn(m.Reading)
	if !ok {
		return w, nil, nil
	}
	readings, doubt = w.read(m)
	return w, readings, doubt
}

func firstFirings(r when.Reminder, n int) (times []string) {
	for _, at := range r.Schedule.Upcoming(phrasingsSaid, n) {
		times = append(times, at.In(newYorker.Location()).Format("01-02 15:04"))
	}
	return times
}

// firesAt compares a reminder with its label: several times if it repeats, and else one, which may allow two clocks.
func firesAt(r when.Reminder, label string) bool {
	if want := strings.Split(label, ", "); len(want) > 1 {
		return slices.Equal(firstFirings(r, len(want)), want)
	}
	day, clocks, _ := strings.Cut(label, " ")
	return slices.ContainsFunc(strings.Split(clocks, "/"), func(clock string) bool { return slices.Equal(firstFirings(r, 2), []string{day + " " + clock}) })
}

func readersOf(w wish, r when.Reminder) string {
	if r.ByEmail {
		return "mail"
	}
	return cmp.Or(strings.ReplaceAll(strings.Join(w.readers, " "), forHere, "here"), forMe)
}

func TestPhrasingsAreReadNineTimesInTenAndNeverWrongly(t *testing.T) {
	for _, name := range []string{"phrasings.txt", "phrasings_held_out.txt"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		plain, read, others := 0, 0, 0
		for line := range strings.Lines(string(data)) {
			if strings.HasPrefix(line, "# ") {
				continue
			}
			fields := append(strings.Split(strings.TrimSpace(line), " | "), "", "")
			text, times, what, readers := fields[0], fields[1], fields[2], cmp.Or(fields[3], forMe)
			w, readings, doubt := readPhrasing(text)
			accepted := len(readings) == 1 && doubt == nil
			if what == "" {
				others++
				checkDeclined(t, text, times, accepted, readings)
				continue
			}
			switch plain++; {
			case !accepted:
				t.Logf("not read: %s (%v)", text, doubt)
			case firesAt(readings[0], times) && strings.Trim(readings[0].What, `"`) == strings.Trim(what, `"`) && readersOf(w, readings[0]) == readers:
				read++
			default:
				t.Errorf("%q is read wrongly: %q at %v for %s", text, readings[0].What, firstFirings(readings[0], 4), readersOf(w, readings[0]))
			}
		}
		t.Logf("%s: %d of %d unambiguous phrasings read; %d others", name, read, plain, others)
		if read*10 < plain*9 {
			t.Errorf("%s: only %d of %d are read", name, read, plain)
		}
	}
}

func checkDeclined(t *testing.T, text, label string, accepted bool, readings []when.Reminder) {
	t.Helper()
	var offered []string
	for _, r := range readings {
		offered = append(offered, firstFirings(r, 1)...)
	}
	slices.Sort(offered)
	if accepted {
		t.Errorf("%q is read, as %q at %v", text, readings[0].What, offered)
	} else if want, ok := strings.CutPrefix(label, "? "); ok && strings.Join(offered, ", ") != want {
		t.Errorf("%q is offered at %v, want %s", text, offered, want)
	}
}
