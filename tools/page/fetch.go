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

// download is a page as its server sent it.
type download struct {
	url         *url.URL
	contentType string
	body        []byte
}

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

// fetch downloads a page, which has its share of memory until release is called.
func (r *Reader) fetch(ctx context.Context, address *url.URL) (_ download, release func(), err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t := newTransfer(func() { cancel(context.DeadlineExceeded) })
	defer t.clock.Stop()
	fetched, err := r.get(ctx, address, t)
	if errors.Is(err, errBrokenOff) && t.waited { // The server may have tired of the wait.
		fetched, err = r.get(ctx, address, t)
	}
	if err != nil && ctx.Err() != nil {
		err = explain(context.Cause(ctx))
	}
	return fetched, t.release, err
}

func (r *Reader) get(ctx context.Context, address *url.URL, t *transfer) (download, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return download{}, errNotAddress
	}
	req.Header.Set("User-Agent", userAgent)
	req.Header.Set("Accept", "text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.9,*/*;q=0.8")
	req.Header.Set("Cache-Control", "no-cache")
	resp, err := r.client.Do(req)
	if err != nil {
		return download{}, explain(err)
	}
	defer resp.Body.Close()
	if err := checkResponse(resp); err != nil {
		return download{}, err
	}
	body, err := t.read(ctx, resp)
	if err != nil {
		return download{}, err
	}
	return download{url: resp.Request.URL, contentType: resp.Header.Get("Content-Type"), body: body}, nil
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

func (d download) content(ctx context.Context, enough int) (extract.Content, error) {
	content, err := extract.Download(ctx, d.url, d.contentType, d.body, enough)
	switch {
	case err == nil:
		return content, nil
	case ctx.Err() != nil:
		return content, explain(ctx.Err())
	case errors.Is(err, extract.ErrNoText):
		return content, errors.New("the page has no text, perhaps because it needs JavaScript: try another source")
	}
	return content, fmt.Errorf("%w; try another source", err)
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
