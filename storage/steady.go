package storage

import (
	"sync"
	"time"
)

// leastStep is the smallest difference between the two clocks that is taken for a step, and not for the time between reading them.
const leastStep = 500 * time.Millisecond

// steadyClock follows the time that really passes, whatever is done to the wall clock.
type steadyClock struct {
	mu   sync.Mutex
	last time.Time
	// elapsed is the time since the first reading, and lost is how far the wall clock has been set back in all.
	elapsed, lost time.Duration
}

// advance takes how far the monotonic clock and the wall clock have moved.
// An injected clock has no monotonic part, so both are then the same, and may be negative.
func (c *steadyClock) advance(monotonic, wall time.Duration) {
	passed := max(monotonic, 0)
	if c.elapsed += passed; passed-wall >= leastStep {
		c.lost += passed - wall
	}
}

// Steady returns a count of time that never goes back, and how far the wall clock has been set back while it ran.
func (s *Store) Steady() (elapsed, lost time.Duration) {
	c := &s.steady
	c.mu.Lock()
	defer c.mu.Unlock()
	now := s.Clock() // Under the lock, or readings could come out of order.
	if !c.last.IsZero() {
		c.advance(now.Sub(c.last), now.Round(0).Sub(c.last.Round(0)))
	}
	c.last = now
	return c.elapsed, c.lost
}
