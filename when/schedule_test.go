package when

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
)

// Unless a test says otherwise, it is Tuesday 5 January 2027, 10:00 in New York.
var (
	newYork = mustZone("America/New_York")
	tuesday = time.Date(2027, time.January, 5, 10, 0, 0, 0, newYork)
)

func mustZone(name string) *time.Location {
	zone, err := Zone(name)
	if err != nil {
		panic(err)
	}
	return zone
}

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func mustNew(t *testing.T, spec Spec, now time.Time, zone *time.Location) Schedule {
	t.Helper()
	s, err := New(spec, now, zone)
	if err != nil {
		t.Fatalf("New(%+v): %v", spec, err)
	}
	return s
}

// brief writes times as "01-05 10:00", with the year unless it is 2027 and seconds unless they are zero.
func brief(times ...time.Time) string {
	return strings.Join(each(times, func(t time.Time) string {
		return strings.TrimSuffix(strings.TrimPrefix(t.Format(time.DateTime), "2027-"), ":00")
	}), ", ")
}

func wantError(t *testing.T, input any, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%+v: got error %v, want one with %q", input, err, want)
	}
}

var specs = []struct {
	spec        Spec
	words, next string
}{
	{Spec{At: "2027-01-08T09:00"}, "once", "01-08 09:00"},
	{Spec{At: " 2027-01-08 09:00:30 "}, "once", "01-08 09:00:30"},
	{Spec{At: "2027-01-08"}, "once", "01-08 09:00"},
	{Spec{At: "2027-01-08T09:00+01:00"}, "once", "01-08 03:00"},
	{Spec{At: "2027-01-08t09:00:00.000z"}, "once", "01-08 04:00"},
	{Spec{In: "90s"}, "once", "01-05 10:01:30"},
	{Spec{In: "1h30m"}, "once", "01-05 11:30"},
	{Spec{In: "2 Weeks"}, "once", "01-19 10:00"},
	{Spec{Every: "45m"}, "every 45 minutes", "01-05 10:45, 01-05 11:30, 01-05 12:15"},
	{Spec{Every: "1h", Start: "2020-01-01T00:20"}, "every hour", "01-05 10:20, 01-05 11:20, 01-05 12:20"},
	{Spec{Every: "2h", Until: "2027-01-05T14:00"}, "every 2 hours until 5 Jan 2027, 14:00", "01-05 12:00, 01-05 14:00"},
	{Spec{Every: "3d"}, "every 3 days at 10:00", "01-08 10:00, 01-11 10:00, 01-14 10:00"},
	{Spec{Every: "2w", Start: "2027-01-12", Until: "2027-03-01"}, "every other Tuesday at 09:00 until 1 Mar 2027", "01-12 09:00, 01-26 09:00, 02-09 09:00"},
	{Spec{Cron: "30 8 * * mon-fri"}, "every weekday at 08:30", "01-06 08:30, 01-07 08:30, 01-08 08:30"},
	{Spec{Cron: "0 17 * * *", Start: "2027-02-01", Until: "2027-02-02"}, "every day at 17:00 until 2 Feb 2027", "02-01 17:00, 02-02 17:00"},
	{Spec{Cron: "0 9 * * 7"}, "every Sunday at 09:00", "01-10 09:00, 01-17 09:00, 01-24 09:00"},
	{Spec{Cron: "0 9 * * SAT-MON"}, "every Monday, Saturday and Sunday at 09:00", "01-09 09:00, 01-10 09:00, 01-11 09:00"},
	{Spec{Cron: "0 9 L * ?"}, "on the last day of every month at 09:00", "01-31 09:00, 02-28 09:00, 03-31 09:00"},
	{Spec{Cron: "0 9 * * 5L"}, "on the last Friday of every month at 09:00", "01-29 09:00, 02-26 09:00, 03-26 09:00"},
	{Spec{Cron: "0 9 * jan,jul TUE#2"}, "on the second Tuesday of every January and July at 09:00", "01-12 09:00, 07-13 09:00, 2028-01-11 09:00"},
	{Spec{Cron: "0 9 13 * 5"}, "on the 13th of every month and every Friday at 09:00", "01-08 09:00, 01-13 09:00, 01-15 09:00"},
	{Spec{Cron: "0 9 1-31 * 5"}, "every day at 09:00", "01-06 09:00, 01-07 09:00, 01-08 09:00"},
	{Spec{Cron: "0 9 */15 * 1"}, "on the 1st, 16th and 31st of every month, if it is a Monday, at 09:00", "02-01 09:00, 03-01 09:00, 05-31 09:00"},
	{Spec{Cron: "0 9 31 * *"}, "on the 31st of every month that has one at 09:00", "01-31 09:00, 03-31 09:00, 05-31 09:00"},
	{Spec{Cron: "0 9 15,30 * *"}, "on the 15th and 30th of every month, where there is one, at 09:00", "01-15 09:00, 01-30 09:00, 02-15 09:00"},
	{Spec{Cron: "*/15 * * * *"}, "every 15 minutes", "01-05 10:15, 01-05 10:30, 01-05 10:45"},
	{Spec{Cron: "*/30 9-17 * * 1-5"}, "every 30 minutes from 09:00 to 17:30, every weekday", "01-05 10:30, 01-05 11:00, 01-05 11:30"},
	{Spec{Cron: "*/45 * * * *"}, "by the cron line */45 * * * *", "01-05 10:45, 01-05 11:00, 01-05 11:45"},
	{Spec{Cron: "@daily"}, "every day at 00:00", "01-06 00:00, 01-07 00:00, 01-08 00:00"},
	{Spec{RRule: "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17"}, "on the last working day of every month at 17:00", "01-29 17:00, 02-26 17:00, 03-31 17:00"},
	{Spec{RRule: "freq=weekly; interval=2; byday=tu; byhour=9;"}, "every other Tuesday at 09:00", "01-19 09:00, 02-02 09:00, 02-16 09:00"},
	{Spec{RRule: "FREQ=DAILY;COUNT=2;BYHOUR=9"}, "every day at 09:00 until 7 Jan 2027, 09:00 (2 times)", "01-06 09:00, 01-07 09:00"},
	{Spec{RRule: "DTSTART;TZID=America/New_York:20270104T083000\r\nRRULE:FREQ=DAILY;COUNT=3"}, "every day at 08:30 until 6 Jan 2027, 08:30 (3 times)", "01-06 08:30"},
	{Spec{RRule: "FREQ=DAILY;BYHOUR=9;UNTIL=20270107T135959Z"}, "every day at 09:00 until 7 Jan 2027, 08:59:59", "01-06 09:00"},
	{Spec{RRule: "FREQ=DAILY;BYHOUR=9;UNTIL=20270107", Until: "2027-06-01"}, "every day at 09:00 until 7 Jan 2027", "01-06 09:00, 01-07 09:00"},
	{Spec{RRule: "FREQ=DAILY;BYHOUR=7", Start: "2027-02-01"}, "every day at 07:00", "02-01 07:00, 02-02 07:00, 02-03 07:00"},
	{Spec{RRule: "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13"}, "on the 13th of every month, if it is a Friday, at 10:00", "08-13 10:00, 2028-10-13 10:00, 2029-04-13 10:00"},
	{Spec{RRule: "FREQ=YEARLY", Start: "2024-02-29"}, "every year on 29 February, if there is one, at 09:00", "2028-02-29 09:00, 2032-02-29 09:00, 2036-02-29 09:00"},
	{Spec{RRule: "FREQ=MINUTELY;INTERVAL=50;COUNT=2"}, "every 50 minutes until 5 Jan 2027, 11:40 (2 times)", "01-05 10:50, 01-05 11:40"},
	{Spec{RRule: "FREQ=HOURLY;INTERVAL=5"}, "every 5 hours by the clock", "01-05 15:00, 01-05 20:00, 01-06 01:00"},
	{Spec{RRule: "FREQ=YEARLY;BYWEEKNO=1;BYDAY=MO"}, "by the rule FREQ=YEARLY;BYDAY=MO;BYWEEKNO=1, counted from Tue 5 Jan 2027, 10:00", "2028-01-03 10:00, 2029-01-01 10:00, 2029-12-31 10:00"},
}

func TestSchedulesFireAsTheirWordsSay(t *testing.T) {
	for _, tt := range specs {
		s := mustNew(t, tt.spec, tuesday, newYork)
		if got := brief(s.Upcoming(tuesday, 3)...); got != tt.next || s.String() != tt.words {
			t.Errorf("%+v:\n got %q: %s\nwant %q: %s", tt.spec, s, got, tt.words, tt.next)
		}
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const stored = `{"zone":"America/New_York","rrule":"FREQ=WEEKLY;INTERVAL=2","anchor":"2027-01-12T09:00:00","start":"2027-01-12T00:00:00","until":"2027-03-01T23:59:59"}`
	s := mustNew(t, Spec{Every: "2w", Start: "2027-01-12", Until: "2027-03-01"}, tuesday, newYork)
	var back Schedule
	if err := json.Unmarshal([]byte(stored), &back); err != nil || back != s {
		t.Errorf("got %#v, %v; want %#v", back, err, s)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for spec, want := range map[Spec]string{
		{}:                            "exactly one of",
		{In: "1h", Cron: "@daily"}:    "exactly one of",
		{At: "2027-01-05T09:00"}:      "it is now Tue 5 Jan 2027, 10:00 in America/New_York",
		{At: "2027-01-05T10:00"}:      "in the past",
		{At: "2027-02-30T09:00"}:      "a real date",
		{In: "1h", Until: "20280101"}: "only to a schedule that repeats",
		{In: "-5m"}:                   "such as 90s",
		{In: "1mo"}:                   "for months",
		{In: "500ms"}:                 "such as 90s",
		{Every: "0s"}:                 "from one second",
		{Every: "99999999999999999w"}: "100 years",
		{Cron: "TZ=UTC"}:              "zone separately",
		{Cron: "0 0 9 * * *"}:         "five fields",
		{Cron: "0 24 * * *"}:          "valid hour",
		{Cron: "*/0 * * * *"}:         "valid minute",
		{Cron: "*/90 * * * *"}:        "valid minute",
		{Cron: "0 9 * * 1#6"}:         "valid weekday",
		{Cron: "0 9 LW * *"}:          "BYSETPOS",
		{Cron: "0 9 30 2 *"}:          "never fires",

		{Cron: "@daily", Until: "2027-01-04"}:              "it is now",
		{Cron: "@monthly", Until: "2027-01-20"}:            "before its next time, Mon 1 Feb 2027",
		{Cron: strings.Repeat("1,", 2000)}:                 "too long",
		{RRule: "BYDAY=MO"}:                                "needs a FREQ",
		{RRule: "FREQ=DAILY;FREQ=WEEKLY"}:                  "twice",
		{RRule: "FREQ=DAILY;INTERVAL=0"}:                   "INTERVAL cannot",
		{RRule: "FREQ=WEEKLY;BYDAY=2TU"}:                   "INTERVAL=2",
		{RRule: "FREQ=DAILY\nEXDATE:20270107"}:             "EXDATE",
		{RRule: "FREQ=YEARLY;COUNT=500"}:                   "100 years",
		{RRule: "FREQ=DAILY;BYSETPOS=2"}:                   "never fires",
		{RRule: "FREQ=DAILY;INTERVAL=7;BYDAY=MO"}:          "never fires",
		{RRule: "FREQ=MINUTELY;INTERVAL=14;BYMINUTE=1"}:    "never fires",
		{RRule: "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30"}:   "never fires",
		{RRule: "DTSTART:20270101 FREQ=DAILY;COUNT=2"}:     "in the past",
		{RRule: "DTSTART;TZID=UTC:20270101 FREQ=DAILY"}:    "TZID",
		{RRule: "DTSTART:20270101 FREQ=DAILY", Start: "x"}: "start cannot",
	} {
		_, err := New(spec, tuesday, newYork)
		wantError(t, spec, err, want)
	}
}

func TestNowDoesNotLeakIntoNamedTimes(t *testing.T) {
	now := tuesday.Add(17*time.Minute + 42*time.Second + 5*time.Millisecond)
	for rule, want := range map[string]string{
		"FREQ=DAILY":                          "01-06 10:17:42",
		"FREQ=DAILY;BYHOUR=9":                 "01-06 09:00",
		"FREQ=DAILY;BYMINUTE=30":              "01-05 10:30",
		"FREQ=HOURLY;BYMINUTE=5":              "01-05 11:05",
		"FREQ=MINUTELY;INTERVAL=20;BYHOUR=14": "01-05 14:00",
	} {
		if got := brief(mustNew(t, Spec{RRule: rule}, now, newYork).Upcoming(now, 1)...); got != want {
			t.Errorf("%s: got %s, want %s", rule, got, want)
		}
	}
}

func TestZonesAndDaylightSaving(t *testing.T) {
	for _, tt := range []struct {
		name, zone string
		spec       Spec
		now, want  string // in UTC
	}{
		{"east", "Asia/Kolkata", Spec{Cron: "0 9 * * *"}, "2027-01-05 00:00", "01-05 03:30, 01-06 03:30, 01-07 03:30"},
		{"west", "America/Los_Angeles", Spec{Cron: "0 9 * * *"}, "2027-01-05 00:00", "01-05 17:00, 01-06 17:00, 01-07 17:00"},
		{"skipped", "America/New_York", Spec{Cron: "30 2 * * *"}, "2027-03-13 00:00", "03-13 07:30, 03-14 07:30, 03-15 06:30"},
		{"repeated", "America/New_York", Spec{Cron: "30 1 * * *"}, "2027-11-06 00:00", "11-06 05:30, 11-07 05:30, 11-08 06:30"},
		{"skipped once", "America/New_York", Spec{At: "2027-03-14T02:30"}, "2027-03-13 00:00", "03-14 07:30"},
		{"asked inside the gap's shadow", "America/New_York", Spec{Cron: "30 2 * * *"}, "2027-03-14 07:10", "03-14 07:30, 03-15 06:30, 03-16 06:30"},
		{"two times that meet", "America/New_York", Spec{Cron: "30 2,3 * * *"}, "2027-03-14 00:00", "03-14 07:30, 03-15 06:30, 03-15 07:30"},
		{"hourly in spring", "America/New_York", Spec{Cron: "0 * * * *"}, "2027-03-14 05:30", "03-14 06:00, 03-14 07:00, 03-14 08:00"},
		{"hourly in autumn", "America/New_York", Spec{Cron: "0 * * * *"}, "2027-11-07 04:30", "11-07 05:00, 11-07 06:00, 11-07 07:00"},
		{"counted in autumn", "America/New_York", Spec{RRule: "FREQ=HOURLY;BYMINUTE=0;COUNT=1"}, "2027-11-07 04:30", "11-07 05:00"},
		{"45 minutes in spring", "America/New_York", Spec{RRule: "FREQ=MINUTELY;INTERVAL=45"}, "2027-03-14 06:00", "03-14 06:45, 03-14 07:30, 03-14 08:15"},
		{"whole days", "America/New_York", Spec{Every: "1d"}, "2027-03-12 14:00", "03-13 14:00, 03-14 13:00, 03-15 13:00"},
		{"no midnight", "America/Santiago", Spec{Cron: "@daily"}, "2027-09-04 00:00", "09-04 04:00, 09-05 04:00, 09-06 03:00"},
		{"half an hour", "Australia/Lord_Howe", Spec{Cron: "15 2 * * *"}, "2027-10-01 00:00", "10-01 15:45, 10-02 15:45, 10-03 15:15"},
	} {
		now := utc(t, tt.now)
		times := mustNew(t, tt.spec, now, mustZone(tt.zone)).Upcoming(now, 3)
		if got := brief(each(times, time.Time.UTC)...); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestShortestGapFindsBurstsButNotClockChanges(t *testing.T) {
	for spec, want := range map[Spec]time.Duration{
		{Cron: "0,1 9 * * *"}:                 time.Minute,
		{Cron: "0,58 0,23 * * *"}:             2 * time.Minute,
		{Cron: "*/7 * * * *"}:                 4 * time.Minute,
		{Cron: "0 9 1,L * *"}:                 day,
		{Cron: "59 1,3 * * *"}:                2 * time.Hour,
		{Every: "90s"}:                        90 * time.Second,
		{RRule: "FREQ=MINUTELY;INTERVAL=70"}:  70 * time.Minute,
		{In: "1m"}:                            math.MaxInt64,
		{Cron: "@daily", Until: "2027-01-06"}: math.MaxInt64,
	} {
		if got := mustNew(t, spec, tuesday, newYork).ShortestGap(tuesday); got != want {
			t.Errorf("%+v: got %v, want %v", spec, got, want)
		}
	}
}

func TestZoneNames(t *testing.T) {
	for _, name := range []string{"UTC", "America/New_York", "America/Port-au-Prince", "Africa/Dar_es_Salaam", "Antarctica/McMurdo", "US/Eastern", "Etc/GMT+5", "Japan"} {
		for _, typed := range []string{name, strings.ToLower(name), " " + strings.ToUpper(name)} {
			if zone, err := Zone(typed); err != nil || zone.String() != name {
				t.Errorf("Zone(%q) = %v, %v", typed, zone, err)
			}
		}
	}
	for _, name := range []string{"", "Local", "EST", "ist", "CET", "PT", "UTC+2", "Mars/Olympus", "../etc/passwd", "America"} {
		_, err := Zone(name)
		wantError(t, name, err, "America/New_York")
	}
}

func TestFormatShowsSecondsOnlyIfThereAreAny(t *testing.T) {
	at := utc(t, "2027-01-08 14:00")
	if got := Format(at, newYork) + "; " + Format(at.Add(5*time.Second), time.UTC); got != "Fri 8 Jan 2027, 09:00; Fri 8 Jan 2027, 14:00:05" {
		t.Error(got)
	}
}

func BenchmarkNext(b *testing.B) {
	for name, spec := range map[string]Spec{
		"cron":     {Cron: "30 8 * * 1-5"},
		"old rule": {RRule: "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", Start: "1950-01-01"},
	} {
		s, err := New(spec, tuesday, newYork)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Next(tuesday)
			}
		})
	}
}

func BenchmarkRefuseImpossibleRule(b *testing.B) {
	for b.Loop() {
		if _, err := New(Spec{RRule: "FREQ=MINUTELY;INTERVAL=14;BYMINUTE=1"}, tuesday, newYork); err == nil {
			b.Fatal("accepted")
		}
	}
}
