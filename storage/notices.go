package storage

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"chief/core"
)

const (
	noticeBuffer = 4096
	// maxNotice is within what PostgreSQL passes on.
	maxNotice = 7900
)

// notice carries a signal of a person's feed to the other replicas.
type notice struct {
	From   string          `json:"from"`
	Person string          `json:"person"`
	Signal json.RawMessage `json:"signal,omitempty"`
}

func (c *cluster) channel() string { return fmt.Sprintf("chief_%x", uint32(c.scope)) }

// send passes notices on in one statement, which need not wait for the disk. PostgreSQL commits
// transactions that notify one at a time, so a write that did so itself would hold up all the others.
func (c *cluster) send(ctx context.Context, notices ...notice) error {
	payloads := make([]string, len(notices))
	for i, n := range notices {
		n.From = c.Replica
		payload, err := json.Marshal(n)
		if err != nil || len(payload) > maxNotice {
			payload, _ = json.Marshal(notice{From: n.From, Person: n.Person}) // Strings always marshal.
		}
		payloads[i] = string(payload)
	}
	return c.outside(ctx).Exec(`SELECT pg_notify($1, unnest($2::text[])) FROM set_config('synchronous_commit', 'off', true)`, c.channel(), payloads)
}

// announceTouched tells the other replicas whose things a commit has changed. If that news is lost, they find out when they next look.
func (c *cluster) announceTouched(ctx context.Context, people map[string]bool) {
	if c == nil {
		return
	}
	var unsent []notice
	for person := range people {
		if n := (notice{Person: person}); !c.post(n) {
			unsent = append(unsent, n)
		}
	}
	if len(unsent) > 0 {
		_ = c.send(ctx, unsent...)
	}
}

// post hands a notice to forward, unless that is not running or is far behind.
func (c *cluster) post(n notice) bool {
	if !c.forwarding.Load() {
		return false
	}
	select {
	case c.outgoing <- n:
		return true
	default:
		return false
	}
}

// forward sends the notices that are posted, including those that are left when ctx ends.
func (c *cluster) forward(ctx context.Context) (err error) {
	c.forwarding.Store(true)
	defer c.forwarding.Store(false)
	for err == nil && (ctx.Err() == nil || len(c.outgoing) > 0) {
		select {
		case <-ctx.Done():
		case n := <-c.outgoing:
			notices := []notice{n}
			for range len(c.outgoing) {
				notices = append(notices, <-c.outgoing)
			}
			sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*heartbeat)
			err = c.send(sending, notices...)
			cancel()
		}
	}
	return err
}

func (c *cluster) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, c.config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // It only listened.
	if _, err := conn.Exec(ctx, `LISTEN `+c.channel()); err != nil {
		return err
	}
	c.heardOfChange()
	c.feeds.publishToAll() // Whatever changed until now went unheard.
	for {
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		var n notice
		if json.Unmarshal([]byte(heard.Payload), &n) == nil && n.From != c.Replica {
			c.heardOfChange()
			c.feeds.publish(n.Person, core.JSON(n.Signal))
		}
	}
}
