package when

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var awkwardZones = each([]string{
	"America/New_York", "Australia/Lord_Howe", "America/Santiago", "America/Havana",
	"Asia/Kolkata", "Asia/Kathmandu", "Pacific/Chatham", "Australia/Sydney",
}, mustZone)

// nearClockChanges runs check from random moments in the two days before a change of the clocks.
func nearClockChanges(check func(r *rand.Rand, now time.Time, zone *time.Location)) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, zone := range awkwardZones {
		for range 25 {
			now := tuesday.AddDate(0, r.IntN(60), 0).In(zone)
			if _, change := now.ZoneBounds(); !change.IsZero() {
				now = change
			}
			check(r, now.Add(-time.Duration(r.IntN(48*3600))*time.Second), zone)
		}
	}
}

// watchClock finds when a daily time comes round by watching the zone's clock minute by minute.
func watchClock(clock time.Duration, from time.Time, zone *time.Location, n int) []time.Time {
	var times []time.Time
	at := from.Add(-3 * day).Truncate(time.Minute)
	due := dateOf(Wall(at, zone)).Add(clock)
	for ; len(times) < n; at = at.Add(time.Minute) {
		if Wall(at, zone).Before(due) {
			continue
		}
		// If the clock has just jumped past the time, wait as long as it would have taken to get there.
		fires := at
		if before := at.Add(-time.Minute); Wall(at, zone).After(due) {
			fires = before.Add(due.Sub(Wall(before, zone)))
		}
		if fires.After(from) {
			times = append(times, fires)
		}
		due = due.Add(day)
	}
	return times
}

func TestDailyRulesFireOnceADayInAwkwardZones(t *testing.T) {
	nearClockChanges(func(r *rand.Rand, now time.Time, zone *time.Location) {
		hour, minute := (23+r.IntN(5))%24, 15*r.IntN(4)
		want := watchClock(time.Duration(hour*60+minute)*time.Minute, now, zone, 4)
		for _, spec := range []Spec{
			{Cron: fmt.Sprintf("%d %d * * *", minute, hour)},
			{RRule: fmt.Sprintf("FREQ=DAILY;BYHOUR=%d;BYMINUTE=%d;COUNT=4", hour, minute)},
			{Every: "1d", Start: fmt.Sprintf("2001-01-01T%02d:%02d", hour, minute)},
		} {
			got := mustNew(t, spec, now, zone).Upcoming(now, 4)
			if brief(each(got, time.Time.UTC)...) != brief(each(want, time.Time.UTC)...) {
				t.Fatalf("%+v in %s:\n got %v\nwant %v", spec, zone, got, want)
			}
		}
	})
}

func TestFrequentRulesKeepTheirRealSpacing(t *testing.T) {
	nearClockChanges(func(r *rand.Rand, now time.Time, zone *time.Location) {
		spec, step := Spec{Cron: "*/30 * * * *"}, 30
		if r.IntN(2) == 0 {
			step = 20 + r.IntN(41)
			spec = Spec{RRule: fmt.Sprintf("FREQ=MINUTELY;INTERVAL=%d", step)}
		}
		times := mustNew(t, spec, now, zone).Upcoming(now, 50*60/step)
		for i := range times[1:] {
			if times[i+1].Sub(times[i]) != time.Duration(step)*time.Minute {
				t.Fatalf("%+v in %s: %v follows %v", spec, zone, times[i+1], times[i])
			}
		}
	})
}

func TestNextIsTheSameFromAnywhereBeforeIt(t *testing.T) {
	nearClockChanges(func(r *rand.Rand, now time.Time, zone *time.Location) {
		spec := Spec{Cron: fmt.Sprintf("%d,%d %d,%d * * *", r.IntN(60), r.IntN(60), r.IntN(4), r.IntN(4))}
		s, previous := mustNew(t, spec, now, zone), now
		for _, want := range s.Upcoming(now, 12) {
			from := previous.Add(time.Duration(r.Int64N(int64(want.Sub(previous)))))
			if got, _ := s.Next(from); !got.Equal(want) {
				t.Fatalf("%+v in %s after %v: got %v, want %v", spec, zone, from, got, want)
			}
			previous = want
		}
	})
}

func TestWordsReadBackAsTheSameSchedule(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	days := []string{"* * *", "* * 1-5", "* * 2,5", "* * 0,6", "15 * *", "1,15 * *", "1,L * *", "L * *", "* * 5L", "* * 2#2"}
	for range 100 {
		spec := Spec{Cron: fmt.Sprintf("%d %d,%d %s", r.IntN(60), r.IntN(10), r.IntN(24), days[r.IntN(len(days))]), Until: "2027-04-15"}
		s := mustNew(t, spec, tuesday, newYork)
		back, err := Phrase(s.String(), tuesday, newYork)
		if err != nil || brief(back.Upcoming(tuesday, 20)...) != brief(s.Upcoming(tuesday, 20)...) {
			t.Fatalf("%+v says %q, which reads as %q, %v", spec, s, back, err)
		}
	}
}

// checkAccepted holds for every schedule that is not refused.
func checkAccepted(t *testing.T, s Schedule, err error) {
	t.Helper()
	if err != nil {
		return
	}
	times := s.Upcoming(tuesday, 3)
	if len(times) == 0 || s.String() == "" || !s.Recurring() && len(times) > 1 {
		t.Fatalf("%#v was accepted, says %q and fires at %v", s, s, times)
	}
	previous := tuesday
	for _, at := range times {
		if !at.After(previous) {
			t.Fatalf("%#v fires at %v after %v", s, at, previous)
		}
		previous = at
	}
}

func FuzzCron(f *testing.F) {
	for _, tt := range specs {
		f.Add(tt.spec.Cron)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s, err := New(Spec{Cron: line}, tuesday, newYork)
		checkAccepted(t, s, err)
	})
}

func FuzzRule(f *testing.F) {
	for _, tt := range specs {
		f.Add(tt.spec.RRule, tt.spec.Every, tt.spec.Start)
	}
	f.Fuzz(func(t *testing.T, rule, every, start string) {
		s, err := New(Spec{RRule: rule, Every: every, Start: start}, tuesday, newYork)
		checkAccepted(t, s, err)
	})
}

func FuzzPhrase(f *testing.F) {
	for _, tt := range phrases {
		f.Add(tt[0] + " to call Sam")
		f.Add("to call Sam " + tt[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Phrase(strings.TrimSuffix(text, " to call Sam"), tuesday, newYork)
		checkAccepted(t, s, err)
		r, err := ReadReminder(text, tuesday, newYork)
		checkAccepted(t, r.Schedule, err)
		for word := range strings.FieldsSeq(r.What) {
			if !strings.Contains(text, strings.Trim(word, ",")) {
				t.Fatalf("%q is not part of %q", word, text)
			}
		}
	})
}

func TestJumbledPhrasesAreReadOrDeclined(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		words := strings.Fields(phrases[r.IntN(len(phrases))][0] + " " + phrases[r.IntN(len(phrases))][0])
		from := r.IntN(len(words))
		text := strings.Join(words[from:from+1+r.IntN(len(words)-from)], " ")
		s, err := Phrase(text, tuesday, newYork)
		checkAccepted(t, s, err)
		if _, err := Phrase(text+" banana", tuesday, newYork); err == nil {
			t.Fatalf("%q was read with a word left over", text)
		}
	}
}
