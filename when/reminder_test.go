package when

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestTheTimeCanComeLast(t *testing.T) {
	read := 0
	for _, tt := range phrases {
		want, _ := Phrase(tt[0], tuesday, newYork)
		r, err := ReadReminder("me to call Sam "+tt[0], tuesday, newYork)
		if err == nil && (r.Schedule != want || r.What != "call Sam") {
			t.Errorf("%q: got %q at %s", tt[0], r.What, summary(r.Schedule))
		} else if err == nil {
			read++
		}
	}
	if read*10 < len(phrases)*9 {
		t.Errorf("only %d of %d are read", read, len(phrases))
	}
}

func TestATimeThatMayBelongToTheWordsIsNotTaken(t *testing.T) {
	for _, text := range []string{
		"to prepare for the meeting at 3pm", "to email Sam about lunch on Friday", "that I have the dentist tomorrow at 3pm", "that the rent is due Friday",
		"to plan next week", "to finish this first", "to buy USA Today at 4pm", "to plan for Black Friday", "to sell at 1500", "to meet Sam at 3pm in London",
		"to send the report tomorrow by email", "to call Sam on Monday and Ann on Friday", "to bring a coat because it rains tomorrow",
		"about the mail Dana sent on Monday", "to call Sam (back on Monday)", "to take the pills for 5 days every morning",
		"at 3pm to call Sam at the end of the month", "at 3pm to call Sam in 2 business days", "tomorrow to call Sam at 3pm, not 2pm",
		"to cancel it before it renews on the 15th", "to tell Sam to come at 3pm", "to book the hotel for 3 nights on March 3", "to call 2 days after tomorrow",
		"to call mid next week", "to call lunchtime tomorrow", "to call twice tomorrow", "to call 5ish tomorrow", "to call half 5 tomorrow", "to call 14h tomorrow",
		"to call 3p tomorrow", "tomorrow to call at 3p", "to call on Christmas at 10am", "to call on payday at 10am", "to call wendsday at 10am",
		"to call Sam the 15th at 10am", "to call 15.1. at 10am", "at 10am to call on my birthday",
		"to call a week on Friday", "to call this time tomorrow", "to call the following Monday", "to call the second Monday", "to call most days at 3pm",
		"to call M-F at 3pm", "to call at sunrise tomorrow", "to call PM tomorrow", "to call in 2028 on March 3",
	} {
		if r, err := ReadReminder(text, tuesday, newYork); err == nil {
			t.Errorf("%q is read as %q at %s", text, r.What, summary(r.Schedule))
		}
	}
}

func TestAllReadingsOfAnAmbiguousReminderAreGiven(t *testing.T) {
	for text, want := range map[string]string{
		"tomorrow about the meeting at 3pm": "the meeting at 3pm, 01-06 09:00; the meeting, 01-06 15:00",
		"to run next Friday at 7":           "run, 01-08 07:00; run, 01-08 19:00; run, 01-15 07:00; run, 01-15 19:00",
		"every day at 7 to run":             "run, every day at 07:00: 01-06 07:00; run, every day at 19:00: 01-05 19:00",
		"tomorrow at 9am Tokyo time to run": "run, 01-06 09:00; run, 01-07 09:00",
	} {
		_, err := ReadReminder(text, tuesday, newYork)
		ambiguous, _ := errors.AsType[Ambiguous](err)
		got := each(ambiguous.Readings, func(r Reminder) string { return r.What + ", " + summary(r.Schedule) })
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestAVagueTimeThatHasPassedTodayIsNotMovedToTomorrow(t *testing.T) {
	for _, text := range []string{"eod", "in the afternoon", "in the evening"} {
		_, err := Phrase(text, tuesday.Add(8*time.Hour+30*time.Minute), newYork)
		wantError(t, text, err, "in the past")
	}
}

func TestEveryPlaceHasAZoneAndIsRead(t *testing.T) {
	for name, zone := range places {
		if s, err := Phrase("15 July at 3pm "+name+" time", tuesday, newYork); err != nil || s.Location().String() != zone {
			t.Errorf("%s: got %v, %v", name, s.Location(), err)
		}
	}
}

func TestADayThatIsToldByItsPeriodIsNotLeftInTheWords(t *testing.T) {
	for _, period := range []string{
		"at the end of the week", "by the end of the week", "end of next week", "at the beginning of next month", "on the last working day of the month", "on the first of the month",
		"at the end of the quarter", "at the end of January", "mid-January", "midweek", "in the first week of March", "the week of 15 March", "at year end",
		"in the new year", "in Q2", "next summer", "in 2028", "after Christmas", "after the holidays", "the day before my flight", "the 15th",
	} {
		for _, text := range []string{"at 3pm to call Sam " + period, "to call Sam " + period + " at 3pm", "at 3pm about the rent " + period} {
			if r, err := ReadReminder(text, tuesday, newYork); err == nil && r.What != "call Sam" {
				t.Errorf("%q is read as %q at %s", text, r.What, summary(r.Schedule))
			}
		}
	}
	for _, what := range []string{"prepare for the end of the quarter", "write the end of year report", "send it by end of next week", "plan Q2"} {
		if r, err := ReadReminder("at 3pm to "+what, tuesday, newYork); err != nil || r.What != what {
			t.Errorf("%q: got %q, %v", what, r.What, err)
		}
	}
}
