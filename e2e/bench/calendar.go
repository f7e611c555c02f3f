//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/e2e/fakecalendar"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// largeFeed has 10,000 events over five years, of which one in fifty repeats without end.
func largeFeed() string {
	var feed strings.Builder
	feed.WriteString("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n")
	first := time.Now().Truncate(time.Hour).AddDate(-4, 0, 0)
	for i := range 10_000 {
		start := first.Add(time.Duration(i) * 260 * time.Minute)
		fmt.Fprintf(&feed, "BEGIN:VEVENT\r\nUID:%d\r\nSUMMARY:Meeting %d\r\nDTSTART;TZID=Europe/Berlin:%s\r\nDURATION:PT30M\r\n", i, i, start.Format("20060102T150405"))
		if i%50 == 0 {
			feed.WriteString("RRULE:FREQ=WEEKLY\r\n")
		}
		feed.WriteString("ATTENDEE;CN=Sam:mailto:sam@team.example\r\nDESCRIPTION:What we will talk about\r\nEND:VEVENT\r\n")
	}
	return feed.String() + "END:VCALENDAR\r\n"
}

// command returns the answer to /chief, and the milliseconds until it was posted.
func (r *rig) command(user, text string) (answer string, ms float64) {
	before, asked := len(r.slack.Posts()), time.Now()
	r.slack.Command(user, r.slack.DM(user), text)
	r.await(func() bool { return len(r.slack.Posts()) > before })
	post := slices.MaxFunc(r.slack.Posts(), func(a, b fakeslack.Message) int { return a.Posted.Compare(b.Posted) })
	return post.Text, post.Posted.Sub(asked).Seconds() * 1000
}

func feedAgenda(r *rig) []figure {
	feed, person := largeFeed(), r.people("F", 1)[0]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, feed) }))
	defer server.Close()
	r.start()
	r.command(person, "connect ics "+server.URL+"/secret.ics")
	r.command(person, "agenda")
	var times []float64
	for range 30 {
		answer, ms := r.command(person, "agenda")
		if times = append(times, ms); !strings.Contains(answer, "Meeting") {
			must(fmt.Errorf("the agenda was: %s", answer))
		}
	}
	return []figure{{"`/chief agenda` from a feed of 10,000 events, once fetched, until the post, p50", "ms", 50, percentile(times, 50)}}
}

var signInLink = regexp.MustCompile(`calendar\]\((\S+)\)`)

// withGoogle starts chief, and has n people connect a calendar that has four meetings a day.
func (r *rig) withGoogle(n int) []string {
	people := r.people("G", n)
	r.start()
	began := time.Now()
	for i, person := range people {
		for k := range 4 * 15 {
			start := began.Truncate(24*time.Hour).AddDate(0, 0, 1+k/4).Add(time.Duration(18+(k*7+i%3)%13) * 30 * time.Minute)
			r.google.Calendars.Put(addressOf(person), fakecalendar.Entry{Title: "Meeting", Start: start, End: start.Add(30 * time.Minute)})
		}
		r.slack.Command(person, r.slack.DM(person), "connect google")
	}
	r.await(func() bool { return len(r.slack.Posts()) == n })
	for _, post := range r.slack.Posts() {
		i := slices.IndexFunc(people, func(person string) bool { return r.slack.DM(person) == post.Channel })
		back, err := r.google.Consent(signInLink.FindStringSubmatch(post.Text)[1], addressOf(people[i]))
		must(err)
		r.slack.Say(fakeslack.Post{User: people[i], Text: back})
	}
	r.posts(n, "Connected:", began)
	return people
}

func timeForTwenty(r *rig) []figure {
	people := r.withGoogle(20)
	var times []float64
	var called time.Time
	measured := make(chan float64, 1)
	r.gemini.Script(func(request fakegemini.Request) fakegemini.Reply {
		if request.Step() == 0 {
			called = time.Now()
			return fakegemini.Calls(fakegemini.Call("calendar", `{"action": "free", "minutes": 30, "with": ["`+strings.Join(people[1:], `", "`)+`"]}`))
		} else if result := request.Results()[0]; !strings.Contains(result.Output, "start") || strings.Contains(result.Output, "not_checked") {
			must(fmt.Errorf("free gave %+v", result))
		}
		measured <- time.Since(called).Seconds() * 1000
		return fakegemini.Say("These.")
	})
	for range 15 {
		r.ask(people[0], "find us a time")
		times = append(times, <-measured)
	}
	return []figure{{"Finding a time for 20 people over two weeks, from the call to its result, with the fake Google's own time, p50", "ms", 50, percentile(times, 50)}}
}

// watchFiveHundred counts requests for one whole round of looks, when everyone has a task that starts before meetings.
func watchFiveHundred(r *rig) []figure {
	const n, round, window = 500, 200 * time.Second, 10 * time.Second
	people := r.withGoogle(n)
	r.gemini.Script(func(request fakegemini.Request) fakegemini.Reply {
		if request.Step() > 0 {
			return fakegemini.Say("Set.")
		}
		return fakegemini.Calls(fakegemini.Call("schedule_task", `{"title": "Soon", "instructions": "Get ready", "mode": "remind", "before_meeting": "15m"}`))
	})
	for _, person := range people {
		r.slack.Say(fakeslack.Post{User: person, Text: "nudge me before meetings"})
	}
	r.posts(n, "before each meeting", time.Now())
	time.Sleep(window) // Each new task has its owner's calendar looked at.
	var counts []int
	first := len(r.google.Calls())
	for last := first; len(counts) < int(round/window); last += counts[len(counts)-1] {
		time.Sleep(window)
		counts = append(counts, len(r.google.Calls())-last)
	}
	perMinute := float64(len(r.google.Calls())-first) / round.Minutes()
	if perMinute*round.Minutes() < n {
		must(fmt.Errorf("only %v requests a minute: not everyone is watched", perMinute))
	}
	return []figure{
		{"Watching 500 calendars: requests to Google in the busiest 10 s, as a rate, against its quota", "a minute", 10_000, float64(slices.Max(counts)) / window.Minutes()},
		{"The same over a day, against where its billing begins", "a day", 1_000_000, perMinute * 24 * 60},
		{"The same for one person, against Google's quota (Microsoft's is 1,000)", "a minute", 600, perMinute / n},
	}
}
