package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const maxReplyBytes = 2 << 20

// No error quotes a reply or an address, since either may hold a key.
var (
	errUnrecognised = errors.New("sent a reply that is not a list of results")
	errTimeout      = errors.New("did not answer in time")
	errTooLarge     = fmt.Errorf("sent a reply of more than %d MB", maxReplyBytes>>20)
)

// client follows no redirect, which would carry a key to another host.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// baseURL checks a provider's address setting. A path in it is kept as a prefix.
func baseURL(setting, value, fallback string) (string, error) {
	base := strings.TrimRight(cmp.Or(strings.TrimSpace(value), fallback), "/")
	if u, err := url.Parse(base); err != nil || !isWeb(u) || strings.ContainsAny(base, "?#") {
		return "", fmt.Errorf("%s is not a server's address: write it like https://search.example.com", setting)
	}
	return base, nil
}

type reply struct {
	status int
	body   []byte
}

// send makes a GET request, or a POST if there is a body.
func send(ctx context.Context, address string, header http.Header, body []byte) (reply, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return reply{}, explain(err)
	}
	req.Header = header
	resp, err := client.Do(req)
	if err != nil {
		return reply{}, explain(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	if err != nil {
		return reply{}, explain(err)
	}
	if len(data) > maxReplyBytes {
		return reply{}, errTooLarge
	}
	return reply{status: resp.StatusCode, body: data}, nil
}

func explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errTimeout
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("showed a certificate that cannot be trusted")
	}
	return errors.New("could not be reached")
}

// failure is nil for status 200 alone.
func (r reply) failure() error {
	switch r.status {
	case http.StatusOK:
		return nil
	case http.StatusTooManyRequests:
		return errors.New("has had too many searches, so try again later")
	}
	return fmt.Errorf("answered with HTTP status %d", r.status)
}

func (r reply) decode(into any) error {
	if err := r.failure(); err != nil {
		return err
	}
	if json.Unmarshal(r.body, into) != nil {
		return errUnrecognised
	}
	return nil
}
