// Package imap watches a mailbox and hands over each mail that arrives. It changes nothing in the mailbox.
package imap

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"sync"
	"time"

	"chief/config"
)

// MaxBytes is the size of the largest mail that is read whole. Encoded, 25 MB of attachments just fit.
const MaxBytes = 35_000_000

// Cursor is how far the mailbox has been read. It is zero before the first start.
type Cursor struct {
	Validity uint32    `json:"validity"` // the mailbox's UIDVALIDITY
	UID      uint32    `json:"uid"`      // the last mail dealt with
	Since    time.Time `json:"since"`    // the first start: what came before it is old mail
	// Aside are the mails up to UID that were answered with ErrLater, the next to be offered first.
	Aside []uint32 `json:"aside,omitempty"`
}

// ErrLater from Receive sets a mail aside: later mail goes ahead, and this one is offered again for a week.
var ErrLater = errors.New("the mail cannot be dealt with yet")

// Mail is one message as the server stores it.
type Mail struct {
	Raw      []byte // only the header, if TooLarge
	TooLarge bool
}

// Inbox keeps the cursor and takes the mail.
type Inbox interface {
	Cursor(ctx context.Context) (Cursor, error)
	Advance(ctx context.Context, to Cursor) error
	// Receive gets each mail at least once. After an error other than ErrLater it gets the same mail again, and
	// later mail waits; so a mail that it will never want is no error.
	Receive(ctx context.Context, mail Mail) error
}

// limits are the same for every client; tests shrink them.
type limits struct {
	poll, command, download time.Duration
	minBackoff, maxBackoff  time.Duration
	bytes                   int64
}

// Client reads one account's INBOX.
type Client struct {
	cfg    config.IMAP
	tls    *tls.Config
	token  func(context.Context) (string, error)
	log    *slog.Logger
	limits limits

	mu    sync.Mutex
	fault error
}

// New returns a client that trusts roots, or the system's if roots is nil.
// It signs in with cfg's password or, if there is none, with XOAUTH2 and token, which may otherwise be nil.
func New(cfg config.IMAP, roots *x509.CertPool, token func(context.Context) (string, error), log *slog.Logger) *Client {
	return &Client{
		cfg:   cfg,
		tls:   &tls.Config{ServerName: cfg.Host, RootCAs: roots, MinVersion: tls.VersionTLS12},
		token: token,
		log:   log,
		limits: limits{
			poll: 30 * time.Second, command: 30 * time.Second, download: 5 * time.Minute,
			minBackoff: 250 * time.Millisecond, maxBackoff: 2 * time.Minute,
			bytes: MaxBytes,
		},
		fault: errors.New("the mailbox has not been read yet"),
	}
}

// Check signs in and opens the mailbox, and reads no mail.
func (c *Client) Check(ctx context.Context) error {
	s, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	_, err = s.examine()
	return err
}

// Ready is nil if Watch's latest attempt to read the mailbox succeeded.
func (c *Client) Ready() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fault
}

// report records how an attempt went, and logs only a change.
func (c *Client) report(fault error) {
	c.mu.Lock()
	previous := c.fault
	c.fault = fault
	c.mu.Unlock()
	switch {
	case fault == nil && previous != nil:
		c.log.Info("reading the mailbox", "host", c.cfg.Host)
	case fault != nil && (previous == nil || previous.Error() != fault.Error()):
		c.log.Warn("cannot read the mailbox", "error", fault)
	}
}
