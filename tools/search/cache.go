package search

import (
	"slices"
	"sync"
	"time"
)

const (
	cacheSize = 128
	// cacheLife covers a retry or a crowd, and is too short to hide news from a recurring task.
	cacheLife = time.Minute
)

// cache remembers the latest searches, overwriting the oldest.
type cache struct {
	mu      sync.Mutex
	entries [cacheSize]cacheEntry
	next    int
}

type cacheEntry struct {
	query   string
	kind    Kind
	results []Result
	expires time.Time
}

func (c *cache) get(req request, now time.Time) ([]Result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range &c.entries {
		if entry.query == req.query && entry.kind == req.kind && now.Before(entry.expires) {
			return slices.Clone(entry.results), true
		}
	}
	return nil, false
}

func (c *cache) put(req request, results []Result, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[c.next] = cacheEntry{req.query, req.kind, slices.Clone(results), now.Add(cacheLife)}
	c.next = (c.next + 1) % cacheSize
}
