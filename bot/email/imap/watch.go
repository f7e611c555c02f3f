package imap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	rescanPeriod = 7 * 24 * time.Hour // how far back a renumbered mailbox is read again, and how long mail stays aside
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
		if err := c.offerAgain(ctx, s, inbox); err != nil {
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
			if err := s.handOver(ctx, inbox, e, &cursor); err != nil {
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
	cursor := Cursor{Validity: box.validity, UID: box.newest.uid, Since: since}
	for _, e := range entries {
		if e.arrived.Before(from) || e.uid > box.newest.uid {
			continue
		}
		if err := s.handOver(ctx, inbox, e, &cursor); err != nil {
			return err
		}
	}
	return inbox.Advance(ctx, cursor)
}

// offerAgain hands over the mail that was set aside. It stops at the first that must wait once more, and puts that
// last, so that they hold up neither new mail nor each other.
func (c *Client) offerAgain(ctx context.Context, s *session, inbox Inbox) error {
	cursor, err := inbox.Cursor(ctx)
	if err != nil {
		return fmt.Errorf("load the cursor: %w", err)
	}
	for _, uid := range cursor.Aside {
		cursor.Aside = slices.Clone(cursor.Aside[1:])
		entries, err := s.listBetween(uid, uid)
		switch {
		case err != nil, len(entries) == 0:
		case time.Since(entries[0].arrived) > rescanPeriod:
			c.log.Error("gave up a mail that could not be dealt with for a week", "uid", uid)
		default:
			err = s.handOver(ctx, inbox, entries[0], &cursor)
		}
		if err != nil {
			return err
		}
		if err := inbox.Advance(ctx, cursor); err != nil || slices.Contains(cursor.Aside, uid) {
			return err
		}
	}
	return nil
}

// handOver gives inbox a mail, or notes in the cursor that it is set aside.
func (s *session) handOver(ctx context.Context, inbox Inbox, e entry, cursor *Cursor) error {
	ctx, share, err := s.awaitRoom(ctx, e)
	if err != nil {
		return err
	}
	defer share.Release()
	mail, found, err := s.download(e)
	if err != nil || !found {
		return err
	}
	if err := inbox.Receive(ctx, mail); errors.Is(err, ErrLater) {
		cursor.Aside = append(cursor.Aside, e.uid)
	} else if err != nil {
		return fmt.Errorf("take in mail %d: %w", e.uid, err)
	}
	return nil
}
