package page

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"chief/tools/extract"
)

const (
	maxRedirects = 10
	dialTimeout  = 10 * time.Second
	userAgent    = "Mozilla/5.0 (compatible; chief)"
)

var (
	errRedirects = fmt.Errorf("the page redirects more than %d times: try another source", maxRedirects)
	errBrokenOff = errors.New("the site could not be reached or broke off its answer: try again later, or try another source")
)

func newTransport(dialer *net.Dialer) *http.Transport {
	return &http.Transport{
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    dialTimeout,
		ForceAttemptHTTP2:      true,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

func newClient(r *router) *http.Client {
	return &http.Client{
		Transport: r,
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return errRedirects
			}
			return checkAddress(req.URL)
		},
	}
}

// fetch downloads a page, and returns at least enough of its text and the address at which it was found.
func (r *Reader) fetch(ctx context.Context, address *url.URL, enough int) (extract.Content, *url.URL, error) {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := newTransfer(func() { cancel(context.DeadlineExceeded) })
	defer t.release()
	err := t.get(limited, r.client, address)
	if errors.Is(err, errBrokenOff) && t.waited { // The server may have tired of the wait.
		err = t.get(limited, r.client, address)
	}
	if t.clock.Stop(); err != nil && limited.Err() != nil {
		return extract.Content{}, nil, explain(context.Cause(limited))
	} else if err != nil {
		return extract.Content{}, nil, err
	}
	content, err := extract.Download(ctx, t.url, t.contentType, t.body, enough)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = explain(ctx.Err())
	case errors.Is(err, extract.ErrNoText):
		err = errors.New("the page has no text, perhaps because it needs JavaScript: try another source")
	default:
		err = fmt.Errorf("%w; try another source", err)
	}
	return content, t.url, err
}

func (t *transfer) get(ctx context.Context, client *http.Client, address *url.URL) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return errNotAddress
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.9,*/*;q=0.8")
	req.Header.Set("Cache-Control", "no-cache")
	resp, err := client.Do(req)
	if err != nil {
		return explain(err)
	}
	defer resp.Body.Close()
	if err := checkResponse(resp); err != nil {
		return err
	}
	t.url, t.contentType = resp.Request.URL, resp.Header.Get("Content-Type")
	t.body, err = t.read(ctx, resp)
	return err
}

// checkResponse refuses what it can before the body is downloaded.
func checkResponse(resp *http.Response) error {
	switch status := resp.StatusCode; {
	case status == http.StatusNotFound || status == http.StatusGone:
		return fmt.Errorf("there is no page at that address (HTTP %d): check it, or search for the page", status)
	case status == http.StatusProxyAuthRequired:
		return errProxy
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the site wants a login or turns programs away (HTTP %d): try another source", status)
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return fmt.Errorf("the site is busy or failing (HTTP %d): try again later, or try another source", status)
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("the site did not send the page (HTTP %d): try another source", status)
	case resp.Header.Get("Content-Encoding") != "" && resp.Header.Get("Content-Encoding") != "identity":
		return errors.New("the page is compressed in a way that cannot be read: try another source")
	}
	return nil
}

// explain replaces a network error, which quotes addresses and what they resolved to.
func explain(err error) error {
	for _, refusal := range []error{errPrivate, errPort, errProxy, errRedirects, errNotAddress, errCredentials} {
		if errors.Is(err, refusal) {
			return refusal
		}
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("reading the page was stopped: %w", context.Canceled)
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return errors.New("the page took too long to read: try again later, or try another source")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("no site of that name was found: check the address")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the site's certificate cannot be trusted: try another source")
	}
	return errBrokenOff
}
