//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"chief/agent"
	"chief/agent/gemini"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/words"
)

func (r *rig) slowModel() {
	r.gemini.Script(func(fakegemini.Request) fakegemini.Reply {
		time.Sleep(time.Second)
		return fakegemini.Say("Hello.")
	})
}

// medianMilliseconds times work 200 times.
func medianMilliseconds(work func(i int)) float64 {
	var times []float64
	for i := range 200 {
		began := time.Now()
		work(i)
		times = append(times, time.Since(began).Seconds()*1000)
	}
	return percentile(times, 50)
}

func floors(r *rig) []figure {
	ctx, commit := context.Background(), 0.0
	r.withStore(func(store *storage.Store) {
		commit = medianMilliseconds(func(i int) {
			must(store.Write(ctx, func(tx *storage.Tx) error { _, err := tx.Once(fmt.Sprint(i)); return err }))
		})
	})
	r.slowModel()
	model, err := gemini.New(ctx, gemini.Config{APIKey: fakegemini.Key, Model: fakegemini.Model, BaseURL: r.gemini.URL})
	must(err)
	began := time.Now()
	_, err = model.Generate(ctx, agent.Request{Messages: []agent.Message{agent.Text(agent.User, "hi")}}, func(string) {})
	must(err)
	return []figure{{"Floor: a bare commit", "ms", noTarget, commit}, {"Floor: one call of the 1 s model", "s", noTarget, time.Since(began).Seconds()}}
}

func crowd(r *rig, n int, limits bool, target float64) []figure {
	people := r.people("P", n)
	r.slowModel()
	r.slack.RateLimits(limits)
	r.start()
	began := time.Now()
	for _, person := range people {
		r.slack.Say(fakeslack.Post{User: person, Text: "hi"})
	}
	work := fmt.Sprintf("%d people write at once, the model takes 1 s, Slack's limits %s: last answer", n, map[bool]string{true: "on", false: "off"}[limits])
	return []figure{{work, "s", target, slices.Max(r.posts(n, "Hello.", began))}}
}

// burst starts chief with n reminders, for a person each, and returns when they are due.
func (r *rig) burst(n int) time.Time {
	due := time.Now().Add(time.Duration(3+n/2000) * time.Second).Truncate(time.Second)
	r.seed(n, r.people("P", n), due)
	r.start()
	if time.Now().After(due) {
		must(fmt.Errorf("setting up %s took too long", words.Count(n, "reminder")))
	}
	return due
}

func thousandDue(r *rig) []figure {
	return []figure{{"1,000 reminders due in one second: p99 lateness", "s", 0.8, percentile(r.posts(1000, "stretch", r.burst(1000)), 99)}}
}

func tenThousandDue(r *rig) []figure {
	return []figure{{"10,000 due in one second: the last", "s", 30, slices.Max(r.posts(10_000, "stretch", r.burst(10_000)))}}
}

// The fake takes 600 posts at once and then ten a second.
const leastForThousand = (1000 - 600) / 10

func limitedBurst(r *rig) []figure {
	askers := r.people("A", 12)
	r.slack.RateLimits(true)
	due := r.burst(1000)
	usual := percentile([]float64{r.ask(askers[0], "hi"), r.ask(askers[1], "hi"), r.ask(askers[2], "hi")}, 50)
	var during []float64
	for i, asker := range askers[3:] { // The first comes while the reminders are being fired.
		time.Sleep(time.Until(due.Add(300*time.Millisecond + time.Duration(i)*4*time.Second)))
		during = append(during, r.ask(asker, "hi"))
	}
	last := slices.Max(r.posts(1000, "stretch", due))
	return []figure{
		{fmt.Sprintf("1,000 due with Slack's limits on, which allow no less than %d s", leastForThousand), "s", leastForThousand * 1.1, last},
		{"Live answers during that burst: the slowest of 9, later than usual by", "s", 0.5, slices.Max(during) - usual},
	}
}

func latency(r *rig) []figure {
	people := r.people("P", 51)
	r.start()
	var times []float64
	for _, person := range people[1:] {
		times = append(times, r.ask(person, "hi")*1000)
		time.Sleep(37 * time.Millisecond) // Out of step with any timer of chief's.
	}
	requests := r.gemini.Requests()
	r.ask(people[0], "remind me in 2 seconds to stretch")
	r.posts(1, "Reminder: stretch", time.Now())
	return []figure{
		{"Message to answer with an instant model, p50", "ms", 50, percentile(times, 50)},
		{"First model request for “hi”, with all features on", "bytes", 15_000, float64(len(requests[0].Raw))},
		{"Model calls for a plain reminder, from request to delivery", "calls", 0, float64(len(r.gemini.Requests()) - len(requests))},
	}
}
