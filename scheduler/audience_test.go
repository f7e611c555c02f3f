package scheduler

import (
	"slices"
	"testing"

	"chief/core"
)

func TestATasksRoomFollowsFromAllItsReaders(t *testing.T) {
	own, bo := core.Place{Surface: core.Slack, Person: "UANA"}, core.Place{Surface: core.Slack, Person: "UBO"}
	one, two := core.Place{Surface: core.Slack, Channel: "C1"}, core.Place{Surface: core.Slack, Channel: "C2"}
	mail := core.Place{Surface: core.Mail, Channel: "cy@example.com"}
	for name, c := range map[string]struct {
		to     []core.Place
		review bool
		want   string
	}{
		"nobody":                    {},
		"its owner":                 {to: []core.Place{own, {Surface: core.Mail, Person: "UANA", Channel: "ana@example.com"}}},
		"others, after a review":    {to: []core.Place{one, mail}, review: true},
		"a channel":                 {to: []core.Place{one}, want: "C1"},
		"a channel and its owner":   {to: []core.Place{own, one}, want: "C1"},
		"a channel and its thread":  {to: []core.Place{one, {Surface: core.Slack, Channel: "C1", Thread: "1.2"}}, want: "C1"},
		"two channels":              {to: []core.Place{one, two}, want: "task:t2abc slack:C1: slack:C2:"},
		"a colleague":               {to: []core.Place{own, bo}, want: "task:t2abc slack:UBO:"},
		"a channel and a colleague": {to: []core.Place{one, bo}, want: "task:t2abc slack:C1: slack:UBO:"},
		"an address":                {to: []core.Place{mail}, want: "task:t2abc mail:cy@example.com:"},
		"a channel and an address":  {to: []core.Place{one, mail}, want: "task:t2abc mail:cy@example.com: slack:C1:"},
	} {
		for range 2 {
			task := Task{ID: "t2abc", Owner: "UANA", Room: "CMADEIN", Spec: Spec{Destinations: slices.Clone(c.to), Review: c.review}}
			if got := audienceRoom(task); got != c.want || !slices.Equal(task.Spec.Destinations, c.to) {
				t.Errorf("%s: got %q, want %q; now to %v", name, got, c.want, task.Spec.Destinations)
			}
			slices.Reverse(c.to)
		}
	}
}
