package storage

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// gathering has what comes while enough is under way wait a moment, and then share a connection.
type gathering[T any] struct {
	pool     *sql.DB
	underway chan struct{}
	// A party leaves as soon as less is under way, or after patience, so that slow work holds up no other. It has about most members.
	patience time.Duration
	most     int
	// carry does a party's work. It is not called if there is no connection.
	carry func(context.Context, *sql.Conn, []T)

	mu   sync.Mutex
	open *party[T]
}

type party[T any] struct {
	members []T
	back    chan struct{}
}

// goAhead reports whether there is room for work to go by itself. If so, it must call done.
func (g *gathering[T]) goAhead() bool {
	select {
	case g.underway <- struct{}{}:
		return true
	default:
		return false
	}
}

func (g *gathering[T]) done() { <-g.underway }

// join returns a channel that is closed when the members' party is back.
func (g *gathering[T]) join(members ...T) <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == nil || len(g.open.members) >= g.most {
		g.open = &party[T]{back: make(chan struct{})}
		go g.travel(g.open)
	}
	g.open.members = append(g.open.members, members...)
	return g.open.back
}

func (g *gathering[T]) travel(p *party[T]) {
	defer close(p.back)
	select {
	case g.underway <- struct{}{}:
		defer g.done()
	case <-time.After(g.patience):
	}
	ctx, cancel := context.WithTimeout(context.Background(), networkPatience)
	defer cancel()
	conn, err := g.pool.Conn(ctx)
	g.mu.Lock()
	if g.open == p {
		g.open = nil
	}
	g.mu.Unlock()
	if err == nil {
		defer conn.Close() //nolint:errcheck // It only goes back to the pool.
		g.carry(ctx, conn, p.members)
	}
}
