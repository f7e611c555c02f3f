package email

import (
	"sync"
	"time"

	"chief/bot"
)

// Mail servers allow few connections. One that hangs stops counting, so that it holds up no other mail.
const (
	maxPrompt    = 3
	maxPerPerson = 6 // counting those that hang
	hangsAfter   = 10 * time.Second

	serverLimit = "connections"
)

// connections are the mails that this process is sending.
type connections struct {
	mu   sync.Mutex
	open map[*bot.Parcel]time.Time
}

// take returns a fault unless it is the mail's turn. If it is, release must follow.
func (c *connections) take(p *bot.Parcel, now time.Time) error {
	ownLimit := serverLimit + ":" + p.Owner
	if !p.CalledAt(ownLimit) {
		if err := p.GiveWay(serverLimit, ""); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	prompt, own := 0, 0
	for other, since := range c.open {
		if now.Sub(since).Abs() < hangsAfter {
			prompt++
		}
		if other.Owner == p.Owner {
			own++
		}
	}
	switch {
	case own >= maxPerPerson:
		return &bot.Fault{Kind: bot.Paced, Limit: ownLimit, Wait: hangsAfter}
	case prompt >= maxPrompt:
		return &bot.Fault{Kind: bot.Paced, Limit: serverLimit, Wait: time.Second}
	case c.open == nil:
		c.open = map[*bot.Parcel]time.Time{}
	}
	c.open[p] = now
	return nil
}

func (c *connections) release(p *bot.Parcel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, p)
}
