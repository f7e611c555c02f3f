// Package rest calls the JSON APIs of Google and Microsoft, which page, throttle and fail in much the same ways.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"

	"chief/core"
)

const (
	// MaxAnswer holds the largest mail that Gmail takes, encoded twice over.
	MaxAnswer = 72 << 20
	atOnce    = 4
)

// Client calls one service for one person.
type Client struct {
	service string
	http    *http.Client
	header  http.Header
	slots   chan struct{}
	most    int
}

// New returns a Client that sends header with every request. The service is named in errors.
func New(service string, authorised *http.Client, header http.Header) *Client {
	return &Client{service: service, http: authorised, header: header, slots: make(chan struct{}, atOnce), most: MaxAnswer}
}

// Graph is where Microsoft's API is.
const Graph = "https://graph.microsoft.com/v1.0"

// NewGraph returns a Client for Graph. It asks for times in UTC, bodies as text, and ids that outlive a move.
func NewGraph(authorised *http.Client) *Client {
	prefer := `IdType="ImmutableId", outlook.timezone="UTC", outlook.body-content-type="text"`
	c := New("Microsoft 365", authorised, http.Header{"Prefer": {prefer}})
	c.slots = make(chan struct{}, 2) // Microsoft allows four calls at once, to a person's calendar and mail together.
	return c
}

// Within returns a Client that shares c's turns, and hangs up on an answer of more than most bytes, with status 413.
func (c Client) Within(most int) *Client {
	c.most = most
	return &c
}

// A Request is one call.
type Request struct {
	Method, URL string
	// Body is sent as JSON, unless it is nil.
	Body any
	// IfMatch makes a write depend on the version that was read.
	IfMatch string
}

// Get is Once for a GET, with Retry around it.
func (c *Client) Get(ctx context.Context, url string, answer any) error {
	return Retry(ctx, func() error { return c.Once(ctx, Request{Method: http.MethodGet, URL: url}, answer) })
}

// Ask is Get for a question that has to be posted, and changes nothing.
func (c *Client) Ask(ctx context.Context, url string, question, answer any) error {
	return Retry(ctx, func() error { return c.Once(ctx, Request{Method: http.MethodPost, URL: url, Body: question}, answer) })
}

// Once makes a request and decodes its answer, unless that is nil; a *[]byte takes it as it is.
// A write that fails may have happened, so only what looks before it writes belongs in a Retry.
func (c *Client) Once(ctx context.Context, r Request, answer any) error {
	request, err := c.request(ctx, r)
	if err != nil {
		return err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return c.unreached(ctx.Err())
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreached(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(c.most)+1))
	switch {
	case err != nil:
		return c.unreached(err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.refused(response, body)
	case len(body) > c.most:
		return &fault{text: fmt.Sprintf("%s's answer is larger than %d MB", c.service, c.most>>20), status: http.StatusRequestEntityTooLarge}
	}
	if raw, ok := answer.(*[]byte); ok {
		*raw = body
	} else if answer != nil && json.Unmarshal(body, answer) != nil {
		return &fault{text: c.service + "'s answer could not be read", passing: true}
	}
	return nil
}

func (c *Client) request(ctx context.Context, r Request) (*http.Request, error) {
	var body bytes.Buffer
	if r.Body != nil {
		if err := json.NewEncoder(&body).Encode(r.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, &body)
	if err != nil {
		return nil, core.Refusef("%s gave an address that cannot be opened", c.service)
	}
	maps.Copy(request.Header, c.header)
	if r.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if r.IfMatch != "" {
		request.Header.Set("If-Match", r.IfMatch)
	}
	return request, nil
}
