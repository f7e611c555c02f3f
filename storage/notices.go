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

func (c *cluster) send(tx *Tx, n notice) error {
	n.From = c.Replica
	payload, err := json.Marshal(n)
	if err == nil && len(payload) > maxNotice {
		return c.send(tx, notice{Person: n.Person})
	} else if err != nil {
		return err
	}
	return tx.Exec(`SELECT pg_notify($1, $2)`, c.channel(), string(payload))
}

// announceTouched tells the other replicas whose things have changed, if and when the transaction commits.
func (c *cluster) announceTouched(tx *Tx) error {
	if c == nil {
		return nil
	}
	for person := range tx.touched {
		if err := c.send(tx, notice{Person: person}); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) forward(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case n := <-c.outgoing:
			if err := c.send(c.outside(ctx), n); err != nil {
				return err
			}
		}
	}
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
