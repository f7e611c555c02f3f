package bot

import (
	"testing"
	"time"

	"chief/core"
	"chief/storage/ledger"
)

func TestBackoffDoublesUpToItsCeiling(t *testing.T) {
	for faults, want := range map[int]time.Duration{
		0: time.Second, 1: 2 * time.Second, 5: 32 * time.Second, 6: time.Minute, 34: time.Minute, 64: time.Minute, 1 << 30: time.Minute,
	} {
		if got := backoff(faults, time.Minute); got != want {
			t.Errorf("after %d faults: got %v, want %v", faults, got, want)
		}
	}
}

func TestARunIsRetriedWhileTroublePassesAndPatienceLasts(t *testing.T) {
	now, passing := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC), Trouble{passing: true}
	const never = 0
	for name, c := range map[string]struct {
		presence      core.Presence
		trouble       Trouble
		faults        int
		failing, want time.Duration
	}{
		"a first fault":             {core.Attended, passing, 0, 0, time.Second},
		"a first since progress":    {core.Attended, passing, 0, 24 * time.Hour, time.Second},
		"a fourth fault":            {core.Attended, passing, 3, 7 * time.Second, 8 * time.Second},
		"past a minute":             {core.Attended, passing, 7, 90 * time.Second, 30 * time.Second},
		"the last try":              {core.Attended, passing, 24, 595 * time.Second, 5 * time.Second},
		"after ten minutes":         {core.Attended, passing, 25, 10 * time.Minute, never},
		"a fault in chief":          {core.Attended, Trouble{passing: true, internal: true}, 6, time.Minute, never},
		"asked to wait":             {core.Attended, Trouble{passing: true, wait: 30 * time.Second}, 0, 0, 30 * time.Second},
		"asked to wait less":        {core.Attended, Trouble{passing: true, wait: time.Second}, 2, 0, 4 * time.Second},
		"asked to wait too long":    {core.Attended, Trouble{passing: true, wait: time.Hour}, 0, 0, 10 * time.Minute},
		"a refusal":                 {core.Attended, Trouble{}, 0, 0, never},
		"a task asked to wait":      {core.Unattended, Trouble{passing: true, wait: 20 * time.Minute}, 0, 0, 20 * time.Minute},
		"a task at its ceiling":     {core.Unattended, passing, 15, 55 * time.Minute, 5 * time.Minute},
		"a task past the hour":      {core.Unattended, passing, 15, time.Hour, never},
		"a task in lasting trouble": {core.Unattended, Trouble{Lasting: true}, 0, 0, never},
	} {
		run := ledger.Run{Grant: core.Grant{Presence: c.presence}}
		run.Faults, run.FailingSince = c.faults, now.Add(-c.failing)
		if next, again := retryAt(&run, c.trouble, now); again != (c.want != never) || again && next.Sub(now) != c.want {
			t.Errorf("%s: %t after %v, want %v", name, again, next.Sub(now), c.want)
		}
	}
}
