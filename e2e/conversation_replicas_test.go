//go:build unix

package e2e

import "testing"

func TestACorrectionReachesARunOnAnotherReplica(t *testing.T) {
	first, second := newCluster(t)
	reached, _ := first.dwellOn("venues in Lisbon", echoLast)
	asked := first.write(ana, "", "", "venues in Lisbon")
	first.waitFor(reached)
	first.slack.Silence() // Only a replica that connects from now on hears anything.
	second.start()
	first.write(ana, "", asked.TS, "wait, I meant Porto")
	first.posted("Re: wait, I meant Porto")
	first.drain()
	first.only(first.slack.Posts())
}
