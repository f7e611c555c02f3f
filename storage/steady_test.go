package storage

import (
	"testing"
	"time"
)

func TestAStepBackIsToldFromTimeThatPassed(t *testing.T) {
	const s = time.Second
	for _, c := range []struct{ monotonic, wall, elapsed, lost time.Duration }{
		{s, s - time.Millisecond, s, 0},
		{s, -39 * s, s, 40 * s},
		{60 * s, 20 * s, 60 * s, 40 * s},
		{s, time.Hour, s, 0},
		{-time.Hour, -time.Hour, 0, time.Hour},
	} {
		var clock steadyClock
		if clock.advance(c.monotonic, c.wall); clock.elapsed != c.elapsed || clock.lost != c.lost {
			t.Errorf("%+v: %v passed and %v were lost", c, clock.elapsed, clock.lost)
		}
	}
}
