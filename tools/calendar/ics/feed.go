package ics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chief/memory"
	"chief/tools/calendar"
)

const (
	// MaxBytes is the most that is read from a calendar's server in one answer.
	MaxBytes = 32 << 20
	// Fresh is how long a Feed answers without asking its server.
	Fresh = 30 * time.Second
	// Timeout bounds one request, and the reading of its answer.
	Timeout = time.Minute

	// smallBytes is how much is read without a share of memory, and copies how many times its size a larger answer takes.
	smallBytes = 128 << 10
	copies     = 5
)

// Feed is a calendar at a secret address. Keep it: it holds what it has read, and asks only whether that has changed.
type Feed struct {
	// Now is the clock, and Cache is shared with other feeds. They may be replaced before the first use.
	Now   func() time.Time
	Cache *Cache

	client         *http.Client
	address, owner string
	expired        atomic.Bool

	turn    chan struct{} // held while asking, and for checked
	checked time.Time
	// kept is nil until the feed has been read, and whenever the Cache has no room for it.
	kept atomic.Pointer[version]
}

// A version is what a feed held once.
type version struct {
	*contents
	etag, modified string
}

// A Cache bounds the memory that feeds keep. One that it lets go is fetched whole again. Its zero value is ready.
type Cache struct {
	mu    sync.Mutex
	feeds []*Feed // the last used first
}

// keep has a feed keep a version, and of the others as many as there is room for.
func (c *Cache) keep(f *Feed, v *version, room int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f.kept.Store(v)
	c.feeds = slices.Insert(slices.DeleteFunc(c.feeds, func(other *Feed) bool { return other == f }), 0, f)
	c.feeds = slices.DeleteFunc(c.feeds, func(other *Feed) bool {
		size := other.kept.Load().size
		if size > room {
			other.kept.Store(nil)
			return true
		}
		room -= size
		return false
	})
}

// NewFeed returns the feed at an address. ownAddress is its owner's mail address.
func NewFeed(client *http.Client, address, ownAddress string) *Feed {
	return &Feed{Now: time.Now, Cache: new(Cache), client: client, address: address, owner: ownAddress, turn: make(chan struct{}, 1)}
}

// Events implements calendar.Source.
func (f *Feed) Events(ctx context.Context, span calendar.Span, zone *time.Location) ([]calendar.Event, error) {
	current, err := f.current(ctx)
	if err != nil {
		return nil, err
	}
	return current.events(span, zone)
}

// Expire has the server asked again, however fresh the last answer is.
func (f *Feed) Expire() { f.expired.Store(true) }

func (f *Feed) current(ctx context.Context) (v *version, err error) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if f.expired.Swap(false) {
		f.checked = time.Time{}
	}
	now := f.Now()
	if v = f.kept.Load(); v == nil || now.Sub(f.checked).Abs() >= Fresh {
		if v, err = f.fetch(ctx, v); err != nil {
			return nil, WithoutAddress(err)
		}
		f.checked = now
	}
	f.Cache.keep(f, v, memory.Spare(ctx))
	return v, nil
}

// fetch returns the version that there is now, which may be the one that is known.
func (f *Feed) fetch(ctx context.Context, known *version) (*version, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.address, nil)
	if err != nil {
		return nil, errors.New("its address is not a valid one")
	}
	req.Header.Set("Accept", "text/calendar, */*;q=0.5")
	if known != nil && known.etag != "" {
		req.Header.Set("If-None-Match", known.etag)
	} else if known != nil && known.modified != "" {
		req.Header.Set("If-Modified-Since", known.modified)
	}
	resp, err := f.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotModified && known != nil {
		return known, nil
	} else if resp.StatusCode != http.StatusOK {
		return nil, StatusError(resp.StatusCode)
	}
	v := &version{etag: resp.Header.Get("ETag"), modified: resp.Header.Get("Last-Modified")}
	return v, ReadBody(ctx, resp, func(data []byte) (err error) {
		v.contents, err = f.read(data, resp.Header.Get("Content-Type"))
		return err
	})
}

func (f *Feed) read(data []byte, contentType string) (*contents, error) {
	_, params, _ := mime.ParseMediaType(contentType)
	// Servers say UTF-8 of any file, and only lines that are not UTF-8 are decoded.
	calendars, err := parse(data, strings.TrimPrefix(strings.ToLower(params["charset"]), "utf-8"))
	if err != nil {
		return nil, err
	}
	file, err := read(calendars, []string{f.owner})
	if err != nil {
		return nil, err
	}
	for _, c := range calendars {
		for _, child := range c.children {
			*child = component{} // Its entry points to it, and would keep every line in memory.
		}
	}
	file.size += len(data) // Its words.
	return file, nil
}

// StatusError is an answer of a calendar's server that is not the one wanted.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("its server answered %d %s", int(e), http.StatusText(int(e)))
}

// WithoutAddress takes the address, which may be a secret, out of the error of a request.
func WithoutAddress(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("its server cannot be reached: %w", failed.Err)
	}
	return err
}

// ReadBody passes an answer of up to MaxBytes to use, with a share of memory if it is large.
func ReadBody(ctx context.Context, resp *http.Response, use func([]byte) error) error {
	tooLarge := fmt.Errorf("the calendar is larger than the limit of %d MB", MaxBytes>>20)
	if resp.ContentLength > MaxBytes {
		return tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, smallBytes))
	if err == nil && len(data) == smallBytes {
		size := int(resp.ContentLength)
		if size < 0 {
			size = MaxBytes
		}
		_, share, errShare := memory.Take(ctx, memory.Parsing, copies*size)
		if errShare != nil {
			return errShare
		}
		defer share.Release()
		data, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(data), resp.Body), MaxBytes+1))
		share.Keep(copies * len(data))
	}
	if err != nil {
		return fmt.Errorf("its server broke off: %w", err)
	} else if len(data) > MaxBytes {
		return tooLarge
	}
	return use(data)
}
