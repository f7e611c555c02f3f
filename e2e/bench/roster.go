//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// newcomers is the hardest case for the roster: they joined after it was loaded, and no event told of them.
func newcomers(r *rig) []figure {
	const n = 300
	r.slack.RateLimits(true)
	r.start()
	began := time.Now()
	for i, person := range r.people("N", n) {
		time.Sleep(time.Until(began.Add(time.Duration(i) * 5 * time.Second / n)))
		r.slack.Say(fakeslack.Post{User: person, Text: "hi"})
	}
	last := slices.Max(r.posts(n, "", began))
	return []figure{
		{"300 newcomers in 5 s, Slack's limits on: refused", "people", 0, float64(n - len(r.gemini.Requests()))},
		{"Their last answer, of which writing takes 5 s", "s", noTarget, last},
	}
}

func findAtOnce(r *rig) []figure {
	askers := r.people("A", 20)
	for i := range 5000 - len(askers) {
		r.slack.AddUser(fakeslack.User{ID: fmt.Sprint("UM", i), Name: fmt.Sprintf("Member %04d", i), Email: fmt.Sprint(i, "@team.example"), Zone: "UTC"})
	}
	for i := range 2000 {
		r.slack.AddChannel(fakeslack.Channel{ID: fmt.Sprint("C", i), Name: fmt.Sprintf("project-%04d", i)})
	}
	r.slack.RateLimits(true)
	started := time.Now()
	r.start()
	tenAtOnce := func(askers []string, answer string) float64 {
		r.gemini.Script(func(request fakegemini.Request) fakegemini.Reply {
			if request.Step() == 0 {
				return fakegemini.Calls(fakegemini.Call("find", `{"name": "Member 4321"}`))
			} else if result := request.Results()[0]; !strings.Contains(result.Output, "UM4321") {
				must(fmt.Errorf("find gave %+v", result))
			}
			return fakegemini.Say(answer)
		})
		began := time.Now()
		for _, asker := range askers {
			r.slack.Say(fakeslack.Post{User: asker, Text: "who is that?"})
		}
		return slices.Max(r.posts(len(askers), answer, began))
	}
	tenAtOnce(askers[:10], "First.")
	loaded := time.Since(started).Seconds()
	return []figure{
		{"`find` among 5,000 members and 2,000 channels, ten at once, Slack's limits on: last answer", "s", 1, tenAtOnce(askers[10:], "Second.")},
		{"The same straight after a start, where Slack's limits allow no less than 18 s", "s", noTarget, loaded},
	}
}

func distantSlack(r *rig) []figure {
	people := r.people("P", 100)
	r.start()
	untilPosted := func(people []string, away time.Duration) float64 {
		posted := make(chan time.Time, 1)
		r.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
			if c.Method == "chat.postMessage" {
				posted <- time.Now()
			}
			time.Sleep(away)
			return nil
		})
		var times []float64
		for _, person := range people {
			asked := time.Now()
			r.slack.Say(fakeslack.Post{User: person, Text: "hi"})
			select {
			case at := <-posted:
				times = append(times, at.Sub(asked).Seconds()*1000)
			case <-time.After(time.Minute):
				panic("no answer")
			}
			time.Sleep(2*away + 37*time.Millisecond) // For its last calls to end, and out of step with any timer of chief's.
		}
		return percentile(times, 50)
	}
	return []figure{
		{"One DM with an instant model and Slack 50 ms away, until the post is sent, p50", "ms", 12, untilPosted(people[:50], 50*time.Millisecond)},
		{"Floor: the same with Slack next door", "ms", noTarget, untilPosted(people[50:], 0)},
	}
}
