package rest

import (
	"context"
	"math"
	"net/url"

	"chief/core"
)

const (
	// All is the limit of a List that has none.
	All      = math.MaxInt
	maxPages = 200
)

// A Page is part of a list.
type Page[T any] interface {
	// Open returns its items and the address of the page after it, given that of the first. The last page has none.
	Open(first string) (items []T, next string)
}

// GraphPage is a Page from Microsoft.
type GraphPage[T any] struct {
	Value    []T    `json:"value"`
	NextLink string `json:"@odata.nextLink"`
}

// Open implements Page.
func (p GraphPage[T]) Open(string) ([]T, string) { return p.Value, p.NextLink }

// GooglePage is a Page from Google. The address of the first must have a query.
type GooglePage[T any] struct {
	Items []T `json:"items"`
	// Messages is what Gmail calls its items.
	Messages []T    `json:"messages"`
	Token    string `json:"nextPageToken"`
}

// Open implements Page.
func (p GooglePage[T]) Open(first string) (items []T, next string) {
	if p.Token != "" {
		next = first + "&pageToken=" + url.QueryEscape(p.Token)
	}
	return append(p.Items, p.Messages...), next
}

// List returns up to limit items that fit, which all do if that is nil. An empty page need not be the last.
// With an error, it returns what it has read.
func List[P Page[T], T any](ctx context.Context, c *Client, first string, limit int, fits func(T) bool) (found []T, _ error) {
	address := first
	for range maxPages {
		var page P
		if err := c.Get(ctx, address, &page); err != nil {
			return found, err
		}
		items, next := page.Open(first)
		for _, item := range items {
			if len(found) < limit && (fits == nil || fits(item)) {
				found = append(found, item)
			}
		}
		if address = next; address == "" || len(found) == limit {
			return found, nil
		}
	}
	return found, core.Refusef("%s's list is longer than %d pages", c.service, maxPages)
}
