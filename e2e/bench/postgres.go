//go:build linux

package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/pgtest"
	"chief/storage"
)

var postgres = flag.String("postgres", "", "the postgres:// address of a server to measure on, in place of SQLite")

// usePostgres gives the rig a schema of its own.
func (r *rig) usePostgres() (drop func()) {
	address, dropSchema, err := pgtest.NewSchema(*postgres)
	must(err)
	r.database = address
	return func() { must(dropSchema()) }
}

// moveAway puts the database behind a proxy. The floor is a bare query through it.
func (r *rig) moveAway(delay time.Duration) (proxy *pgtest.Proxy, floor figure) {
	proxy, err := pgtest.NewProxy(r.database, delay)
	must(err)
	r.database = proxy.URL
	floor = figure{work: fmt.Sprintf("Floor: a bare query, PostgreSQL %d ms away", delay.Milliseconds()), unit: "ms", target: noTarget}
	r.withStore(func(store *storage.Store) {
		floor.value = medianMilliseconds(func(int) { must(store.Ping(context.Background())) })
	})
	return proxy, floor
}

// throughput has n newcomers write at once, with an instant model, and returns the answers a second.
func (r *rig) throughput(round string, n int) float64 {
	people, answer := r.people(round, n), "Hello, "+round+"."
	r.gemini.Script(func(fakegemini.Request) fakegemini.Reply { return fakegemini.Say(answer) })
	began := time.Now()
	for _, person := range people {
		r.slack.Say(fakeslack.Post{User: person, Text: "hi"})
	}
	return float64(n) / slices.Max(r.posts(n, answer, began))
}

// warmThroughput leaves out the opening of connections and the preparing of statements.
func (r *rig) warmThroughput(round string) float64 {
	r.throughput("W"+round, 100)
	return r.throughput(round, 400)
}

func distance(r *rig) []figure {
	r.start()
	near := r.warmThroughput("N")
	r.stop()
	proxy, floor := r.moveAway(time.Millisecond)
	defer proxy.Close()
	r.start()
	far := r.warmThroughput("F")
	r.stop()
	return []figure{
		floor,
		{"Messages, PostgreSQL next door", "a second", noTarget, near},
		{"Messages, PostgreSQL 1 ms away", "a second", noTarget, far},
		{"A message takes longer there by", "times", 1.66, near / far},
	}
}

func liveDuringReminders(r *rig) []figure {
	askers, due := r.people("A", 4), time.Now().Add(6*time.Second).Truncate(time.Second)
	r.seed(200, r.people("P", 200), due)
	proxy, _ := r.moveAway(time.Millisecond)
	defer proxy.Close()
	r.start()
	usual := r.ask(askers[0], "hi")
	if time.Now().After(due) {
		panic("setting up the reminders took too long")
	}
	var during []float64
	time.Sleep(time.Until(due.Add(260 * time.Millisecond))) // A tick has found them by now.
	for _, asker := range askers[1:] {
		during = append(during, r.ask(asker, "hi"))
	}
	last := slices.Max(r.posts(200, "stretch", due))
	r.stop()
	return []figure{
		{"Floor: a live answer, PostgreSQL 1 ms away", "s", noTarget, usual},
		{"The same during 200 due reminders: the slowest of 3", "s", 0.5, slices.Max(during)},
		{"The last of those reminders", "s", noTarget, last},
	}
}

func twoReplicas(r *rig) []figure {
	proxy, floor := r.moveAway(5 * time.Millisecond)
	defer proxy.Close()
	r.start()
	one, second := r.warmThroughput("O"), *r
	r.slack.SpreadEvents()
	second.start()
	defer second.stop()
	r.throughput("WT", 100)
	busyBefore, allBefore := processorTicks()
	two := r.throughput("T", 400)
	busy, all := processorTicks()
	r.stop()
	return []figure{
		floor,
		{"Messages, PostgreSQL 5 ms away, one replica", "a second", noTarget, one},
		{"The same with two replicas", "a second", noTarget, two},
		{"The time that two take, against one", "of it", 0.625, one / two},
		{"The machine's processors were busy meanwhile", "%", noTarget, 100 * (busy - busyBefore) / (all - allBefore)},
	}
}

// processorTicks counts the time of all processors so far.
func processorTicks() (busy, all float64) {
	stat, err := os.ReadFile("/proc/stat")
	must(err)
	var user, nice, system, idle, waiting, interrupts, soft, stolen float64
	_, err = fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &interrupts, &soft, &stolen)
	must(err)
	busy = user + nice + system + interrupts + soft + stolen
	return busy, busy + idle + waiting
}

// statements counts what a DM and a reminder send to the database, less what an idle chief sends in the same time.
func statements(r *rig) []figure {
	const n = 50
	people, due := r.people("P", n), time.Now().Add(7*time.Second).Truncate(time.Second)
	r.seed(n, people, due)
	proxy, _ := r.moveAway(0)
	defer proxy.Close()
	r.start()
	during := func(work func()) (statements, trips, seconds float64) {
		began, sent, waited := time.Now(), proxy.Statements.Load(), proxy.RoundTrips.Load()
		work()
		return float64(proxy.Statements.Load() - sent), float64(proxy.RoundTrips.Load() - waited), time.Since(began).Seconds()
	}
	idleStatements, idleTrips, idleSeconds := during(func() { time.Sleep(time.Until(due.Add(-100 * time.Millisecond))) })
	each := func(what string, work func()) []figure {
		sent, waited, seconds := during(func() { work(); time.Sleep(time.Second) }) // For the outcomes to be recorded.
		return []figure{
			{what, "statements", noTarget, (sent - idleStatements*seconds/idleSeconds) / n},
			{"They travel in", "round trips", noTarget, (waited - idleTrips*seconds/idleSeconds) / n},
		}
	}
	figures := each("One reminder of 50 that are due together", func() { r.posts(n, "stretch", due) })
	figures = append(figures, each("A newcomer's DM", func() {
		for _, person := range r.people("A", n) {
			r.ask(person, "hi")
			time.Sleep(50 * time.Millisecond) // So that no two share a commit.
		}
	})...)
	r.stop()
	return figures
}
