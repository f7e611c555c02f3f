package when

import (
	"testing"
	"time"
)

func TestReviseKeepsWhatTheEditLeavesOut(t *testing.T) {
	fortnightly := Spec{RRule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9", Until: "2027-02-10"}
	now := tuesday.Add(week + 3*time.Hour) // in an off week
	for _, tt := range []struct {
		name        string
		old, change Spec
		zone, want  string
	}{
		{"nothing", fortnightly, Spec{}, "", "01-19 09:00, 02-02 09:00"},
		{"zone", fortnightly, Spec{}, "Asia/Tokyo", "01-19 09:00, 02-02 09:00"},
		{"end", fortnightly, Spec{Until: "2027-01-19"}, "", "01-19 09:00"},
		{"no end", fortnightly, Spec{Until: "None"}, "", "01-19 09:00, 02-02 09:00, 02-16 09:00"},
		{"start in an off week", fortnightly, Spec{Start: "2027-01-25"}, "", "02-02 09:00"},
		{"time", fortnightly, Spec{RRule: "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=15"}, "", "01-19 15:00, 02-02 15:00"},
		{"phase", fortnightly, Spec{RRule: fortnightly.RRule, Start: "2027-01-26"}, "", "01-26 09:00, 02-09 09:00"},
		{"kind", fortnightly, Spec{Cron: "@monthly"}, "", "02-01 00:00"},
		{"to once", fortnightly, Spec{At: "2027-06-01"}, "", "06-01 09:00"},
		{"time before the start", Spec{Cron: "0 9 * * *", Start: "2027-03-01T09:00"}, Spec{Cron: "0 8 * * *"}, "", "03-01 08:00, 03-02 08:00, 03-03 08:00"},
		{"start of whole days", Spec{Every: "3d"}, Spec{Start: "2027-02-02"}, "", "02-02 10:00, 02-05 10:00, 02-08 10:00"},
		{"start of an interval", Spec{Every: "45m"}, Spec{Start: "2027-02-01T08:00"}, "", "02-01 08:00, 02-01 08:45, 02-01 09:30"},
		{"zone of a count", Spec{RRule: "FREQ=WEEKLY;COUNT=2"}, Spec{}, "Asia/Tokyo", "01-19 10:00"},
		{"time of a count", Spec{RRule: "FREQ=WEEKLY;COUNT=3"}, Spec{Cron: "0 8 * * TUE"}, "", "01-19 08:00, 01-26 08:00"},
		{"start of a count", Spec{RRule: "FREQ=WEEKLY;COUNT=2"}, Spec{Start: "2027-03-02"}, "", "03-02 10:00, 03-09 10:00"},
	} {
		zone := newYork
		if tt.zone != "" {
			zone = mustZone(tt.zone)
		}
		s, err := mustNew(t, tt.old, tuesday, newYork).Revise(tt.change, now, zone)
		if got := brief(s.Upcoming(now, 3)...); err != nil || got != tt.want || s.Location() != zone {
			t.Errorf("%s: got %s in %s, %v; want %s", tt.name, got, s.Zone, err, tt.want)
		}
	}
}

func TestReviseRefusesWhatWouldNotFire(t *testing.T) {
	once := mustNew(t, Spec{At: "2027-01-05T11:00"}, tuesday, newYork)
	_, err := once.Revise(Spec{}, tuesday, mustZone("Europe/London"))
	wantError(t, "zone", err, "in the past")
	_, err = once.Revise(Spec{Until: "2027-02-01"}, tuesday, newYork)
	wantError(t, "until", err, "repeats")
}

func TestMoveNeitherDoublesNorSkipsADay(t *testing.T) {
	for _, tt := range []struct {
		name       string
		spec       Spec
		zone, want string // the pending firing and the one after it, in the new zone
	}{
		{"west after today's", Spec{Cron: "0 9 * * *"}, "America/Los_Angeles", "01-06 09:00, 01-07 09:00"},
		{"east before today's", Spec{Cron: "0 11 * * *"}, "Europe/London", "01-05 11:00, 01-06 11:00"},
		{"at", Spec{At: "2027-01-08T09:00"}, "Asia/Tokyo", "01-08 09:00"},
		{"skipped only in the old zone", Spec{Cron: "30 2 14 3 *"}, "Asia/Tokyo", "03-14 02:30, 2028-03-14 02:30"},
		{"in", Spec{In: "2h"}, "Europe/London", "01-05 17:00"},
		{"interval", Spec{Every: "5h"}, "Europe/London", "01-05 20:00, 01-06 01:00"},
		{"hourly", Spec{Cron: "@hourly", Start: "2027-01-05T10:00"}, "America/Los_Angeles", "01-05 08:00, 01-05 09:00"},
		{"office hours", Spec{Cron: "0 9-17 * * *"}, "Asia/Tokyo", "01-06 09:00, 01-06 10:00"},
	} {
		s := mustNew(t, tt.spec, tuesday, newYork)
		pending, _ := s.Next(tuesday)
		moved, next := s.Move(mustZone(tt.zone), pending, tuesday)
		if got := brief(append([]time.Time{next}, moved.Upcoming(next, 1)...)...); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestANewTimeOfDayKeepsTheFiringsThatAreLeftOfACount(t *testing.T) {
	now := tuesday.Add(2 * day) // Two have fired.
	for _, text := range []string{"every day at 8am, 4 times", "every day at 8am starting tomorrow, 4 times"} {
		was, _ := Phrase(text, tuesday, newYork)
		for _, edit := range []string{"9am", "every day at 9am"} {
			s, err := was.Reword(edit, now, newYork)
			if got := brief(s.Upcoming(now, 5)...); err != nil || got != "01-08 09:00, 01-09 09:00" {
				t.Errorf("%q, then %q: got %s, %v", text, edit, got, err)
			}
		}
	}
}
