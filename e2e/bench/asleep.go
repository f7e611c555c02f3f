//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// asleep measures a chief that has been left alone, and then how soon it fires a task.
func asleep(r *rig) []figure {
	const settling = 5 * time.Second
	due := time.Now().Add(settling + idleFor + 8*time.Second).Truncate(time.Second)
	r.seed(1, r.people("P", 1), due)
	r.start()
	time.Sleep(settling)
	before := r.scheduledTime()
	time.Sleep(idleFor)
	used := r.scheduledTime() - before
	return []figure{
		{"Idle processor, with Slack connected", "% of a core", 0.15, 100 * used.Seconds() / idleFor.Seconds()},
		{"From then, a reminder's lateness until it is posted", "ms", 250, 1000 * r.posts(1, "stretch", due)[0]},
	}
}

// scheduledTime is how long chief's threads have run, in nanoseconds and not in the hundredths of processorTime.
func (r *rig) scheduledTime() (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", r.process.Process.Pid))
	must(err)
	if len(threads) == 0 {
		return r.processorTime()
	}
	for _, thread := range threads {
		text, err := os.ReadFile(thread)
		must(err)
		var ran time.Duration
		_, err = fmt.Sscan(string(text), &ran)
		must(err)
		total += ran
	}
	return total
}
