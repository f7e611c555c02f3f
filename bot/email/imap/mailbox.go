package imap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"chief/memory"
)

// mailbox is INBOX at one moment.
type mailbox struct {
	validity uint32
	newest   entry // zero if the mailbox is empty
}

// entry is what is known of a mail before it is downloaded.
type entry struct {
	uid     uint32
	size    int64
	arrived time.Time
}

// examine opens INBOX read-only. Doing so for every look also shows a renumbering that the server did not announce.
func (s *session) examine() (mailbox, error) {
	var data *goimap.SelectData
	err := s.within(s.limits.command, func() (err error) {
		data, err = s.wire.Select("INBOX", &goimap.SelectOptions{ReadOnly: true}).Wait()
		return err
	})
	if err != nil {
		return mailbox{}, fmt.Errorf("open INBOX: %w", err)
	}
	box := mailbox{validity: data.UIDValidity}
	if data.NumMessages == 0 {
		return box, nil
	}
	last, err := s.list(goimap.SeqSetNum(data.NumMessages))
	if err != nil {
		return mailbox{}, err
	}
	if len(last) == 0 { // deleted just now
		box.newest.uid = max(uint32(data.UIDNext), 1) - 1
	} else {
		box.newest = last[len(last)-1]
	}
	return box, nil
}

func (s *session) listBetween(first, last uint32) ([]entry, error) {
	return s.list(goimap.UIDSet{{Start: goimap.UID(first), Stop: goimap.UID(last)}})
}

// listSince lists what arrived on day's date or later.
func (s *session) listSince(day time.Time) ([]entry, error) {
	var found *goimap.SearchData
	err := s.within(s.limits.download, func() (err error) {
		found, err = s.wire.UIDSearch(&goimap.SearchCriteria{Since: day}, nil).Wait()
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("search INBOX: %w", err)
	}
	uids := found.AllUIDs()
	if len(uids) == 0 {
		return nil, nil
	}
	return s.listBetween(uint32(slices.Min(uids)), uint32(slices.Max(uids)))
}

// list returns entries in order of UID.
func (s *session) list(set goimap.NumSet) ([]entry, error) {
	messages, err := s.fetch(s.limits.command, set, &goimap.FetchOptions{UID: true, RFC822Size: true, InternalDate: true})
	if err != nil {
		return nil, fmt.Errorf("list INBOX: %w", err)
	}
	var entries []entry
	for _, m := range messages {
		if !m.InternalDate.IsZero() { // otherwise it is news of a changed flag
			entries = append(entries, entry{uint32(m.UID), m.RFC822Size, m.InternalDate})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.uid, b.uid) })
	return entries, nil
}

// mailCopies is how many times its size a mail takes while it is downloaded, decoded and stored.
const mailCopies = 5

// awaitRoom waits for the memory that a mail needs. Of one that is too large, only the header is read.
func (s *session) awaitRoom(ctx context.Context, e entry) (context.Context, *memory.Share, error) {
	if e.size > s.limits.bytes {
		e.size = 0
	}
	return memory.Take(ctx, memory.Content, mailCopies*int(e.size))
}

// download does not find a mail that was deleted after it was listed.
func (s *session) download(e entry) (mail Mail, found bool, err error) {
	section := &goimap.FetchItemBodySection{Peek: true}
	if mail.TooLarge = e.size > s.limits.bytes; mail.TooLarge {
		section.Specifier = goimap.PartSpecifierHeader
	}
	options := &goimap.FetchOptions{UID: true, BodySection: []*goimap.FetchItemBodySection{section}}
	messages, err := s.fetch(s.limits.download, goimap.UIDSetNum(goimap.UID(e.uid)), options)
	if err != nil {
		return Mail{}, false, fmt.Errorf("download mail %d: %w", e.uid, err)
	}
	for _, m := range messages {
		if mail.Raw = m.FindBodySection(section); mail.Raw != nil {
			return mail, true, nil
		}
	}
	// A flag changed by another client can take the place of the answer, so the mail must prove to be gone.
	if left, err := s.listBetween(e.uid, e.uid); err != nil || len(left) > 0 {
		return Mail{}, false, cmp.Or(err, fmt.Errorf("download mail %d: the server sent no content", e.uid))
	}
	return Mail{}, false, nil
}

func (s *session) fetch(limit time.Duration, set goimap.NumSet, options *goimap.FetchOptions) ([]*imapclient.FetchMessageBuffer, error) {
	var messages []*imapclient.FetchMessageBuffer
	err := s.within(limit, func() (err error) {
		messages, err = s.wire.Fetch(set, options).Collect()
		return err
	})
	return messages, err
}
