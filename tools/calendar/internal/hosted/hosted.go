// Package hosted is what the calendars that a server keeps do alike.
package hosted

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/core"
	"chief/tools/calendar"
	"chief/tools/rest"
	"chief/when"
)

// What a guest and an organiser cannot do.
const (
	ErrNotOrganiser = core.Refusal("only its organiser can move or cancel this event; you can decline it")
	ErrNotGuest     = core.Refusal("this event is no invitation to you, so there is nothing to respond to")
)

// A Shelf is one of an account's calendars. The main one has no ID.
type Shelf struct{ ID, Name string }

// Gather reads all of a person's calendars at once, for calendar.Source. If listing them failed, it reads the main one.
func Gather(others []Shelf, listing error, span calendar.Span, read func(Shelf, calendar.Span) ([]calendar.Event, error)) ([]calendar.Event, error) {
	// A service places whole days in a zone of its own, which may be this far from the reader's.
	const margin = 26 * time.Hour
	wider := calendar.Span{Start: span.Start.Add(-margin), End: span.End.Add(margin)}
	shelves := append([]Shelf{{}}, others...)
	found, faults := make([][]calendar.Event, len(shelves)), make([]error, len(shelves))
	var reading sync.WaitGroup
	for i, shelf := range shelves {
		reading.Go(func() {
			if found[i], faults[i] = read(shelf, wider); faults[i] != nil && shelf.ID != "" {
				faults[i] = fmt.Errorf("the calendar %q could not be read: %w", shelf.Name, faults[i])
			}
		})
	}
	reading.Wait()
	if rest.Passing(listing) && faults[0] == nil {
		faults[0] = fmt.Errorf("only the main calendar could be read: %w", listing)
	}
	return within(slices.Concat(found...), span), errors.Join(faults...)
}

// within orders the events of a span, and keeps one copy of any that is in several calendars.
func within(events []calendar.Event, span calendar.Span) []calendar.Event {
	type occurrence struct {
		uid   string
		start int64
	}
	seen := map[occurrence]bool{}
	events = slices.DeleteFunc(events, func(e calendar.Event) bool {
		this := occurrence{cmp.Or(e.UID, e.ID), e.Start.Unix()}
		again := seen[this]
		seen[this] = true
		return again || !e.Within(span)
	})
	slices.SortStableFunc(events, func(a, b calendar.Event) int { return a.Compare(b.Span) })
	return events
}

// Busy asks about people in batches and about a span in parts, for calendar.Directory. The answers are by address in
// lower case. Someone who is missing from any of them is unknown.
func Busy(ctx context.Context, addresses []string, span calendar.Span, batch int,
	ask func(context.Context, []string, calendar.Span) (map[string][]calendar.Span, error),
) (map[string][]calendar.Span, error) {
	const longest = 31 * 24 * time.Hour
	busy := map[string][]calendar.Span{}
	var failure error
	for people := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(addresses))), batch) {
		for start := span.Start; start.Before(span.End) && len(people) > 0; start = start.Add(longest) {
			part := calendar.Span{Start: start, End: start.Add(min(longest, span.End.Sub(start)))}
			answer, err := ask(ctx, people, part)
			failure = cmp.Or(failure, err)
			people = slices.DeleteFunc(people, func(address string) bool {
				spans, known := answer[strings.ToLower(address)]
				if busy[address] = append(busy[address], spans...); !known {
					delete(busy, address)
				}
				return !known
			})
		}
	}
	return busy, failure
}

// Token turns a key into a name that both services accept for a new event.
func Token(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// Midnight is when a day, such as 2027-01-05, begins in a zone.
func Midnight(date string, zone *time.Location) (time.Time, error) {
	wall, err := time.Parse(time.DateOnly, date)
	return when.Instant(wall, zone), err
}

// WholeDays reports whether a span runs from midnight to midnight in a zone.
func WholeDays(span calendar.Span, zone *time.Location) bool {
	begins := func(t time.Time) bool { return t.In(zone).Day() != t.Add(-time.Second).In(zone).Day() }
	return span.Start.Before(span.End) && begins(span.Start) && begins(span.End)
}

// With reads the event at an address and acts on it, or returns calendar.ErrGone. After a passing
// fault it reads again, and so finds a write whose reply was lost.
func With[E interface{ Gone() bool }](ctx context.Context, api *rest.Client, address string, act func(E) error) error {
	err := rest.Retry(ctx, func() error {
		var e E
		if err := api.Once(ctx, rest.Request{Method: http.MethodGet, URL: address}, &e); err != nil {
			return err
		} else if e.Gone() {
			return calendar.ErrGone
		}
		return act(e)
	})
	if rest.Missing(err) {
		return calendar.ErrGone
	}
	return err
}

// UnlessGone is for a change that is done if its event is gone.
func UnlessGone(err error) error {
	if errors.Is(err, calendar.ErrGone) {
		return nil
	}
	return err
}
