package imap

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	rescanPeriod = 7 * 24 * time.Hour // how far back a renumbered mailbox is read again
	clockSlack   = 24 * time.Hour     // how far the server's idea of a date may be from ours
)

// Watch hands inbox each new mail, oldest first, until ctx ends. It outlasts every fault: Ready tells of them.
func (c *Client) Watch(ctx context.Context, inbox Inbox) {
	started, backoff := time.Now(), c.limits.minBackoff
	for {
		connected := time.Now()
		err := c.follow(ctx, inbox)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			c.report(errors.Join(err, markStart(ctx, inbox, started)))
		} else if time.Since(connected) > c.limits.poll {
			backoff = c.limits.minBackoff
		}
		select {
		case <-time.After(backoff):
			backoff = min(2*backoff, c.limits.maxBackoff)
		case <-ctx.Done():
			return
		}
	}
}

// markStart dates a first start that could not reach the mailbox, so that what arrives meanwhile is not taken for old.
func markStart(ctx context.Context, inbox Inbox, started time.Time) error {
	cursor, err := inbox.Cursor(ctx)
	if err != nil || !cursor.Since.IsZero() {
		return err
	}
	cursor.Since = started
	return inbox.Advance(ctx, cursor)
}

// follow reads the mailbox for the life of one connection. Losing a waiting connection is routine, and no error.
func (c *Client) follow(ctx context.Context, inbox Inbox) error {
	s, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	for {
		if err := s.catchUp(ctx, inbox); err != nil {
			return err
		}
		c.report(nil)
		if !s.wait() {
			return nil
		}
	}
}

func (s *session) catchUp(ctx context.Context, inbox Inbox) error {
	cursor, err := inbox.Cursor(ctx)
	if err != nil {
		return fmt.Errorf("load the cursor: %w", err)
	}
	box, err := s.examine()
	switch {
	case err != nil:
		return err
	case cursor.Validity == 0 && cursor.Since.IsZero():
		return inbox.Advance(ctx, firstCursor(box))
	case cursor.Validity != box.validity:
		return s.rescan(ctx, inbox, box, cursor.Since)
	case box.newest.uid > cursor.UID:
		return s.readNew(ctx, inbox, box, cursor)
	}
	return nil
}

// firstCursor passes over all that is there. Arrival times come from the server's clock, in whole seconds, so Since is
// put past the newest of them.
func firstCursor(box mailbox) Cursor {
	now := time.Now().Truncate(time.Second)
	since := box.newest.arrived.Add(time.Second)
	if since.Before(now) || since.After(now.Add(clockSlack)) {
		since = now
	}
	return Cursor{Validity: box.validity, UID: box.newest.uid, Since: since.UTC()}
}

func (s *session) readNew(ctx context.Context, inbox Inbox, box mailbox, cursor Cursor) error {
	entries, err := s.listBetween(cursor.UID+1, box.newest.uid)
	if err != nil {
		return err
	}
	for _, e := range entries {
		// Old mail that is moved or restored into the mailbox gets a new UID too.
		if e.arrived.After(cursor.Since.Add(-clockSlack)) {
			if err := s.handOver(ctx, inbox, e); err != nil {
				return err
			}
		}
		cursor.UID = e.uid
		if err := inbox.Advance(ctx, cursor); err != nil {
			return fmt.Errorf("store the cursor: %w", err)
		}
	}
	return nil
}

// rescan goes by date, as the stored UID means nothing any more. It advances only at the end: the new UIDs need not be
// in order of arrival, so no cursor could stand for half a rescan.
func (s *session) rescan(ctx context.Context, inbox Inbox, box mailbox, since time.Time) error {
	from := time.Now().Add(-rescanPeriod)
	if since.After(from) {
		from = since
	}
	entries, err := s.listSince(from.Add(-clockSlack))
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.arrived.Before(from) || e.uid > box.newest.uid {
			continue
		}
		if err := s.handOver(ctx, inbox, e); err != nil {
			return err
		}
	}
	return inbox.Advance(ctx, Cursor{Validity: box.validity, UID: box.newest.uid, Since: since})
}

func (s *session) handOver(ctx context.Context, inbox Inbox, e entry) error {
	mail, found, err := s.download(e)
	if err != nil || !found {
		return err
	}
	if err := inbox.Receive(ctx, mail); err != nil {
		return fmt.Errorf("take in mail %d: %w", e.uid, err)
	}
	return nil
}
