package slack

import (
	"sync"
	"time"
)

const (
	memoLife = 10 * time.Minute
	memoSize = 5000
)

// memo remembers for a while what decides nothing about access, such as a DM's id.
type memo struct {
	mu      sync.Mutex
	entries map[string]entry[string]
}

// get returns "" for what it does not remember.
func (m *memo) get(key string, now time.Time) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.entries[key]; e.within(memoLife, now) {
		return e.value
	}
	return ""
}

func (m *memo) put(key, value string, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil || len(m.entries) >= memoSize {
		m.entries = map[string]entry[string]{}
	}
	m.entries[key] = entry[string]{value, moment{at: now}}
}
