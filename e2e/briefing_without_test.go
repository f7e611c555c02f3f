package e2e

import (
	"net/http"
	"testing"
)

func TestABriefingLeavesOutTheLoopsOnlyIfAsked(t *testing.T) {
	w, _ := newWaitingWorld(t, nil)
	w.command(ana, "todo water the plants")
	her := w.member(ana)
	for _, route := range []string{"GET /briefing", "GET /briefing?without=calendar"} {
		has(t, her.gets(http.StatusOK, route, ""), "zebra")
	}
	for _, route := range []string{"GET /briefing?without=waiting", "GET /briefing?without=calendar,waiting"} {
		lacks(t, her.gets(http.StatusOK, route, ""), "zebra", "nothing waits for you")
	}
}
