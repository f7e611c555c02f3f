package when

import (
	"strings"
	"testing"
	"time"
)

// phrases pairs each phrase with its first firing, after its words if it repeats.
var phrases = [][2]string{
	{"in 20 minutes", "01-05 10:20"},
	{"In 90s", "01-05 10:01:30"},
	{"in 1h30m", "01-05 11:30"},
	{"in about an hour", "01-05 11:00"},
	{"in half an hour", "01-05 10:30"},
	{"in a quarter of an hour", "01-05 10:15"},
	{"in an hour and a half", "01-05 11:30"},
	{"in two and a half hours", "01-05 12:30"},
	{"in 1.5 hrs", "01-05 11:30"},
	{"in 2 hours and forty-five mins.", "01-05 12:45"},
	{"ten minutes from now", "01-05 10:10"},
	{"in 3 days", "01-08 10:00"},
	{"in two weeks' time", "01-19 10:00"},
	{"in 3 months", "04-05 10:00"},
	{"at 3pm in 2 days", "01-07 15:00"},
	{"a week from tomorrow", "01-13 09:00"},
	{"at 3 P.M.", "01-05 15:00"},
	{"9am", "01-06 09:00"},
	{"at 08:30", "01-06 08:30"},
	{"@ 16:45", "01-05 16:45"},
	{"at 0830", "01-06 08:30"},
	{"at 17", "01-05 17:00"},
	{"at 5.30pm", "01-05 17:30"},
	{"at 530pm", "01-05 17:30"},
	{"at five thirty pm", "01-05 17:30"},
	{"at 12:30am", "01-06 00:30"},
	{"at 12pm", "01-05 12:00"},
	{"noon", "01-05 12:00"},
	{"at midnight", "01-06 00:00"},
	{"midnight tonight", "01-06 00:00"},
	{"tonight", "01-05 20:00"},
	{"tonight at 8", "01-05 20:00"},
	{"tonight at 1am", "01-06 01:00"},
	{"this evening at 6:30", "01-05 18:30"},
	{"at 8 o'clock in the morning", "01-06 08:00"},
	{"at quarter to five in the afternoon", "01-05 16:45"},
	{"half past 3 pm", "01-05 15:30"},
	{"quarter to 12 in the morning", "01-05 11:45"},
	{"TOMORROW", "01-06 09:00"},
	{"tmrw morning", "01-06 09:00"},
	{"7 tomorrow evening", "01-06 19:00"},
	{"3pm, tomorrow", "01-06 15:00"},
	{"the day after tomorrow at noon", "01-07 12:00"},
	{"on Fri.", "01-08 09:00"},
	{"Tuesday", "01-12 09:00"},
	{"this Tuesday at 5pm", "01-05 17:00"},
	{"next Tuesday at 5pm", "01-12 17:00"},
	{"next Monday", "01-11 09:00"},
	{"Friday next week", "01-15 09:00"},
	{"next week on Weds at 2pm", "01-13 14:00"},
	{"15 Jan", "01-15 09:00"},
	{"on Friday, January 15th, 2027 at 4:15 PM", "01-15 16:15"},
	{"the twenty-first of March", "03-21 09:00"},
	{"Friday the 15th", "01-15 09:00"},
	{"on the 3rd", "02-03 09:00"},
	{"29 Feb", "2028-02-29 09:00"},
	{"5 May 5pm", "05-05 17:00"},
	{"on the last working day of next month", "02-26 09:00"},
	{"the last day of the month", "01-31 09:00"},
	{"at the end of next month", "02-28 09:00"},
	{"eod", "01-05 17:00"},
	{"tomorrow afternoon", "01-06 14:00"},
	{"this evening", "01-05 18:00"},
	{"next week", "01-11 09:00"},
	{"in 4 business days", "01-11 10:00"},
	{"at 3pm EST", "01-05 15:00"},
	{"25/12", "12-25 09:00"},
	{"on 12/25/2027", "12-25 09:00"},
	{"2027-01-15", "01-15 09:00"},
	{"2027-01-15 10:30", "01-15 10:30"},
	{"2027-01-15T10:30", "01-15 10:30"},
	{"2027-01-15T10:30:00Z", "01-15 05:30"},
	{"tomorrow at 9am asia/tokyo", "01-07 09:00"},
	{"at 16:00 UTC", "01-05 16:00"},
	{"every day", "every day at 09:00: 01-06 09:00"},
	{"daily at midnight", "every day at 00:00: 01-06 00:00"},
	{"every evening at 6", "every day at 18:00: 01-05 18:00"},
	{"every weekday at 8:30am", "every weekday at 08:30: 01-06 08:30"},
	{"at 8:30 on weekday mornings", "every weekday at 08:30: 01-06 08:30"},
	{"every Monday to Friday at 5pm", "every weekday at 17:00: 01-05 17:00"},
	{"each business day at 10:00 and 16:30", "every weekday at 10:00 and 16:30: 01-05 16:30"},
	{"every Tuesday and Friday", "every Tuesday and Friday at 09:00: 01-08 09:00"},
	{"every mon/wed/fri at 7am", "every Monday, Wednesday and Friday at 07:00: 01-06 07:00"},
	{"on Mondays & Thursdays", "every Monday and Thursday at 09:00: 01-07 09:00"},
	{"weekends at noon", "every Saturday and Sunday at 12:00: 01-09 12:00"},
	{"every day except Saturday and Sunday", "every weekday at 09:00: 01-06 09:00"},
	{"every weekday except Friday at 1700", "every Monday, Tuesday, Wednesday and Thursday at 17:00: 01-05 17:00"},
	{"daily from 10 Jan to 15 Jan", "every day at 09:00 until 15 Jan 2027: 01-10 09:00"},
	{"weekly on Thursday", "every Thursday at 09:00: 01-07 09:00"},
	{"every other week", "every other Tuesday at 09:00: 01-19 09:00"},
	{"every other Monday", "every other Monday at 09:00: 01-11 09:00"},
	{"every 3 weeks on Friday starting 1 Feb", "every 3 weeks on Friday at 09:00: 02-05 09:00"},
	{"every other Tuesday until 1 March", "every other Tuesday at 09:00 until 1 Mar 2027: 01-12 09:00"},
	{"every other day at 5pm", "every other day at 17:00: 01-05 17:00"},
	{"every day for 3 days", "every day at 09:00 until 8 Jan 2027: 01-06 09:00"},
	{"every Friday, 2 times", "every Friday at 09:00 until 15 Jan 2027, 09:00 (2 times): 01-08 09:00"},
	{"every day from tomorrow until Friday at 6pm", "every day at 18:00 until 8 Jan 2027: 01-06 18:00"},
	{"on the 15th of every month", "on the 15th of every month at 09:00: 01-15 09:00"},
	{"monthly on the 1st and 15th", "on the 1st and 15th of every month at 09:00: 01-15 09:00"},
	{"every second Tuesday of the month", "on the second Tuesday of every month at 09:00: 01-12 09:00"},
	{"at 5pm on the last working day of each month", "on the last working day of every month at 17:00: 01-29 17:00"},
	{"on the first of every other month", "on the 1st of every other month at 09:00: 02-01 09:00"},
	{"every year on 2 January", "every year on 2 January at 09:00: 2028-01-02 09:00"},
	{"every March 3rd", "every year on 3 March at 09:00: 03-03 09:00"},
	{"hourly", "every hour: 01-05 11:00"},
	{"every half hour until 5pm", "every 30 minutes until 5 Jan 2027, 17:00: 01-05 10:30"},
	{"every 20 min for 2 hours", "every 20 minutes until 5 Jan 2027, 12:00: 01-05 10:20"},
	{"every 2 hours starting tomorrow at 8am", "every 2 hours: 01-06 08:00"},
	{"every hour on the hour", "every hour: 01-05 11:00"},
	{"every 30 minutes from 9am to 5pm on weekdays", "every 30 minutes from 09:00 to 17:00, every weekday: 01-05 10:30"},
}

func summary(s Schedule) string {
	first := brief(s.Upcoming(tuesday, 1)...)
	if s.Recurring() {
		return s.String() + ": " + first
	}
	return first
}

func TestEverydayPhrasesAreRead(t *testing.T) {
	for _, tt := range phrases {
		s, err := Phrase(tt[0], tuesday, newYork)
		if got := summary(s); err != nil || got != tt[1] {
			t.Errorf("%q: got %q, %v; want %q", tt[0], got, err, tt[1])
		}
		r, err := ReadReminder("me "+tt[0]+" to call Sam", tuesday, newYork)
		if err != nil || r.Schedule != s || r.What != "call Sam" {
			t.Errorf("%q as a reminder: got %+v, %v", tt[0], r, err)
		}
	}
}

func TestDoubtfulPhrasesAreDeclinedWithTheReason(t *testing.T) {
	for reason, texts := range map[string][]string{
		"morning or evening":   {"at 8", "at 8:30", "tomorrow at 10:30", "at 12", "at quarter to five", "every day at 7", "5 o'clock"},
		"more than one way":    {"03/04", "on 3/4/2027", "13/4/27", "biweekly", "bi-monthly", "twice a week", "in 1.5 months", "in 1.30 hours"},
		"could mean":           {"next Friday", "next Sunday", "Tuesday at 5pm"},
		"that day or the next": {"Friday at midnight", "tomorrow at 12am", "every Monday at midnight", "Friday night at 1"},
		"is a Friday":          {"Monday 15 Jan", "Thursday the 15th"},
		"in the past":          {"today", "today at 9am", "yesterday", "2 Jan", "2026-03-01", "this morning", "Monday this week"},
		"no such date":         {"30 Feb", "2027-13-01", "the 32nd", "31/31", "on the 30th of next month"},
		"not a time of day":    {"at 25:00", "at 13am", "at 9:75pm", "at 9, 10 pm"},
		"not in the":           {"tomorrow morning at 3pm", "tonight at 9am"},
		"more than one time":   {"at 3pm CST", "at 3pm IST"},
		"range":                {"Monday to Friday", "at 5 to 6pm", "5pm to 6pm", "Tuesday and Friday", "at 9am and 5pm", "every day 9am-5pm", "until Friday"},
		"twice":                {"every Monday at 9am Friday at 5pm", "today tomorrow"},
		"names both":           {"tomorrow 15 Jan"},
		"does not fit":         {"in 2 hours at 5pm", "tomorrow in 10 minutes", "every Friday tomorrow"},
		"does not say":         {"", "UTC", "this week", "last Friday", "the last Friday of the month"},
		"cannot be read":       {"soon", "this weekend", "in -5 minutes", "in a few hours", "3pm-ish", "weekdays until March", "before Friday", "in 1,5 hours", "明天", "at 3pm?"},
		"unclear": {
			"every second Tuesday", "every other weekday", "every day on Monday", "every Friday the 13th", "every hour on Monday",
			"every hour at 3pm", "Monday and every Friday", "every weekday for 5 days", "every month on Friday", "every week except Friday",
		},
		"clear only after": {"every 5 hours on the hour"},
		"too long":         {strings.Repeat("tomorrow ", 40)},
	} {
		for _, text := range texts {
			_, err := Phrase(text, tuesday, newYork)
			wantError(t, text, err, reason)
		}
	}
}

func TestRemindersKeepTheirWords(t *testing.T) {
	for text, want := range map[string]Reminder{
		"in 5 min to Go to the Bank, to pay €5 & <b>":                {What: "Go to the Bank, to pay €5 & <b>"},
		"Me BY EMAIL tomorrow About the Q1 plan":                     {What: "the Q1 plan", ByEmail: true},
		"me tomorrow via e-mail to buy:\n- milk\n- eggs":             {What: "buy:\n- milk\n- eggs", ByEmail: true},
		"me\u00a0at 9am Europe/London to ring Ann":                   {What: "ring Ann", NamedZone: true},
		"me at 2pm to prepare for the 3pm call":                      {What: "prepare for the 3pm call"},
		"me in 20 minutes to join the 10:30 standup":                 {What: "join the 10:30 standup"},
		"me at 4pm about Friday's demo":                              {What: "Friday's demo"},
		"me at 4pm to book a table for tomorrow":                     {What: "book a table for tomorrow"},
		"me every Friday to send the weekly report":                  {What: "send the weekly report"},
		"me every Friday at 4pm to plan next week":                   {What: "plan next week"},
		"me tomorrow to check if the build passed":                   {What: "check if the build passed"},
		"me tomorrow to search for flights and book one":             {What: "search for flights and book one"},
		"me tomorrow to read https://example.org/every/day?at=10:30": {What: "read https://example.org/every/day?at=10:30"},
		`me tomorrow to "call Sam at 3pm"`:                           {What: `"call Sam at 3pm"`},
	} {
		got, err := ReadReminder(text, tuesday, newYork)
		if want.Schedule = got.Schedule; err != nil || got != want {
			t.Errorf("%q: got %#v, %v", text, got, err)
		}
	}
}

func TestRemindersThatSayMoreAreDeclined(t *testing.T) {
	for reason, texts := range map[string][]string{
		"change the time": {
			"tomorrow to call Sam by 3pm", "tomorrow about the meeting at 3pm", "tomorrow to run in the evening", "tomorrow about 3pm",
			"at 3pm to call Sam tomorrow", "at 3pm to call Sam on 15 Jan", "on Friday at 3pm to call Sam next week",
			"tomorrow at 9am to stretch and every day after", "at 9am to stretch daily", "at 9am to stretch on Mondays",
			"tomorrow at 9am to stretch and again at 5pm", "tomorrow at 9am to stretch, and on Friday", "at 3pm to call Sam PST",
			"at 3pm to call Sam, London time", "every day to stretch until March", "every day to stretch for two weeks",
			"every day to stretch except Sunday", "Friday at 3pm about the review, 10 minutes before", "on Monday to 15 Jan",
			"at 5pm to 6pm to study", "at 3pm to call Sam, at 4pm to call Ann", "at 3pm to call Sam 1/15",
			"tomorrow to call Sam, afternoon", "at 5pm to water the plants for the next 3 days",
		},
		"range":              {"at 5 to 6pm to study", "Monday to Friday to stretch"},
		"a condition":        {"tomorrow to take an umbrella if it rains"},
		"where the reminder": {"tomorrow to call Sam by email", "tomorrow to call Sam in <#C123|ops>"},
		"second request":     {"tomorrow to call Sam and then search for flights", "tomorrow to call Sam. What's on my list?", "tomorrow to call Sam and add a todo for it"},
		"say when and what":  {"", "to call Sam", "tomorrow", "tomorrow to ", "to tomorrow"},
		"cannot be read":     {"and Sam tomorrow to call", "when Sam replies to call"},
		"morning or evening": {"at 8 to call Sam", "tomorrow to call Sam at three", "at quarter to five to leave"},
	} {
		for _, text := range texts {
			_, err := ReadReminder("me "+text, tuesday, newYork)
			wantError(t, text, err, reason)
		}
	}
}

func TestNextWeekdayIsReadOnlyWherePeopleAgree(t *testing.T) {
	// For each day from Monday 4 January, the day of the month that "next Monday" to "next Sunday" gives, or 0.
	for i, want := range [][7]int{
		{11}, {11, 12}, {11, 12, 13}, {11, 12, 13, 14}, {11, 12, 13, 14, 15}, {0, 12, 13, 14, 15, 16}, {6: 17},
	} {
		now := tuesday.AddDate(0, 0, i-1)
		var got [7]int
		for j := range got {
			if at, err := Moment("next "+weekdayNames[(j+1)%7], now, newYork); err == nil {
				got[j] = at.Day()
			}
		}
		if got != want {
			t.Errorf("on %s: got %v, want %v", now.Weekday(), got, want)
		}
	}
}

func TestMomentIsTheStartOfADayAlone(t *testing.T) {
	for text, want := range map[string]string{
		"Monday": "01-11 00:00", "Tuesday": "01-12 00:00", "15 Jan": "01-15 00:00", "2027-01-15": "01-15 00:00",
		"2027-01-15T09:00": "01-15 09:00", "tomorrow at 2pm": "01-06 14:00", "in 2 hours": "01-05 12:00",
	} {
		if got, err := Moment(text, tuesday.In(time.UTC), newYork); err != nil || brief(got) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"today": "in the past", "every Monday": "repeats"} {
		_, err := Moment(text, tuesday, newYork)
		wantError(t, text, err, want)
	}
}
