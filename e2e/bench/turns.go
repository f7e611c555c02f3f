//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/words"
)

func busyModel(r *rig) []figure {
	const people, perSecond = 100, 2
	var refused atomic.Int64
	limiter := rate.NewLimiter(perSecond, perSecond)
	r.gemini.Script(func(fakegemini.Request) fakegemini.Reply {
		if limiter.Allow() {
			return fakegemini.Say("Hello.")
		}
		refused.Add(1)
		return fakegemini.RateLimited(time.Second)
	})
	askers := r.people("P", people)
	r.start()
	began := time.Now()
	for _, person := range askers {
		r.slack.Say(fakeslack.Post{User: person, Text: "hi"})
	}
	last := slices.Max(r.posts(people, "Hello.", began))
	return []figure{
		{fmt.Sprintf("%d people and a model that takes %d calls a second, which allows no less than %d s: last answer", people, perSecond, people/perSecond-1), "s", noTarget, last},
		{"Calls that it refused meanwhile", "calls", noTarget, float64(refused.Load())},
	}
}

// flood has one person mention chief n times in a channel. Once the model has answered them all, others ask.
func flood(r *rig, n int) []figure {
	people := r.people("P", 7)
	r.slack.AddChannel(fakeslack.Channel{ID: "CBUSY", Name: "busy", Members: people})
	mention := func(person, text string) {
		r.slack.Say(fakeslack.Post{User: person, Channel: "CBUSY", Text: "<@" + fakeslack.BotUser + "> " + text})
	}
	var calls atomic.Int64
	r.gemini.Script(func(req fakegemini.Request) fakegemini.Reply {
		if calls.Add(1); strings.HasSuffix(req.Prompt(), "question") {
			return fakegemini.Say("For the colleague.")
		}
		return fakegemini.Say("Hello.").WithTokens(100) // Or the day's budget ends the flood early.
	})
	r.start()
	for range n {
		mention(people[0], "flood")
	}
	r.await(func() bool { return calls.Load() >= int64(n) })
	asked := time.Now()
	mention(people[1], "question")
	colleague := r.posts(1, "For the colleague.", asked)[0]
	var direct []float64
	for _, person := range people[2:] {
		direct = append(direct, r.ask(person, "hi"))
	}
	return []figure{
		{"One person's " + words.Count(n, "mention") + " wait in a channel: a colleague's answer there", "s", noTarget, colleague},
		{"DMs meanwhile: the slowest of 5", "s", noTarget, slices.Max(direct)},
	}
}
