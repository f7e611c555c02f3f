package slack

import (
	"sync"
	"time"
)

const (
	memoLife = 10 * time.Minute
	memoSize = 5000
)

// memo remembers look-ups that decide nothing about access, such as a DM's id.
type memo[V any] struct {
	mu      sync.Mutex
	entries map[string]memoEntry[V]
}

type memoEntry[V any] struct {
	value V
	at    time.Time
}

func (m *memo[V]) get(key string, now time.Time, load func() (V, error)) (V, error) {
	m.mu.Lock()
	entry, ok := m.entries[key]
	m.mu.Unlock()
	if ok && now.Sub(entry.at) < memoLife {
		return entry.value, nil
	}
	value, err := load()
	if err == nil {
		m.put(key, value, now)
	}
	return value, err
}

func (m *memo[V]) put(key string, value V, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil || len(m.entries) >= memoSize {
		m.entries = map[string]memoEntry[V]{}
	}
	m.entries[key] = memoEntry[V]{value, now}
}
