// Package page reads public web pages and PDFs as Markdown, a window at a time,
// and recognises and compares web addresses.
package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	windowLength = 12_000 // characters
	readTimeout  = 30 * time.Second
)

// Page is one window of a page's text. Positions count characters, not bytes.
type Page struct {
	URL         string // after redirects
	Title, Text string
	Links       []string // the web addresses in Text
	Next        int      // the next window's offset; 0 at the end
	// Whole is the text of all its windows. Only Read gives it.
	Whole string
	// Remarks say what a PDF holds that was not read, or may have been misread.
	Remarks []string
}

// Reader fetches pages. It keeps none, so a change shows at once. It is safe for concurrent use.
type Reader struct {
	client *http.Client
}

// NewReader returns a reader of the public web on ports 80 and 443, and of the
// private ranges in allow on any port. It uses the proxy that the environment names.
func NewReader(allow []netip.Prefix) *Reader {
	return &Reader{client: newClient(newRouter(newGuard(allow), *httpproxy.FromEnvironment()))}
}

// Read returns the window of a page that starts at offset. An address without
// a scheme is taken as https. Errors are sentences for whoever asked.
func (r *Reader) Read(ctx context.Context, url string, offset int) (Page, error) {
	return r.read(ctx, url, offset, 0)
}

// ReadWindow is Read without the Whole, which on a long page is several times quicker.
func (r *Reader) ReadWindow(ctx context.Context, url string, offset int) (Page, error) {
	page, err := r.read(ctx, url, offset, offset+windowLength+1) // One more shows that there is a next window.
	page.Whole = ""
	return page, err
}

func (r *Reader) read(ctx context.Context, url string, offset, enough int) (Page, error) {
	if offset < 0 {
		return Page{}, errors.New("the offset cannot be negative: start at 0")
	}
	address, err := parseAddress(url)
	if err != nil {
		return Page{}, err
	}
	content, address, err := r.fetch(ctx, address, enough)
	if err != nil {
		return Page{}, err
	}
	page, err := window(content.Text, offset)
	if err != nil {
		return Page{}, err
	}
	page.URL, page.Title, page.Whole, page.Remarks = address.String(), content.Title, content.Text, content.Remarks
	return page, nil
}

func window(text string, offset int) (Page, error) {
	runes := []rune(text)
	if offset >= len(runes) {
		return Page{}, fmt.Errorf("offset %d is past the end of the page, which now has %d characters: start again at 0", offset, len(runes))
	}
	var page Page
	rest := runes[offset:]
	if len(rest) > windowLength {
		rest = cutAtBreak(rest[:windowLength])
		page.Next = offset + len(rest)
	}
	page.Text = string(rest)
	page.Links = links(page.Text)
	return page, nil
}

// cutAtBreak ends a window after a line, a word or, in dense JSON and XML, a
// value, so that addresses stay whole.
func cutAtBreak(runes []rune) []rune {
	earliest := len(runes) * 3 / 4
	for _, breaks := range []string{"\n", " ", `">`} {
		for i, r := range slices.Backward(runes[earliest:]) {
			if strings.ContainsRune(breaks, r) {
				return runes[:earliest+i+1]
			}
		}
	}
	return runes
}
