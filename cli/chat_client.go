package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot/web"
)

// localFile, in the data folder, tells commands where the running chief is and how to get in.
const localFile = "chief.json"

var errNotRunning = errors.New("chief is not running")

// advertise writes the local file, and returns how to take it back.
func advertise(dir string, local web.Local) (withdraw func() error, err error) {
	data, err := json.Marshal(local)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, localFile)
	withdraw = func() error { return os.RemoveAll(path) }
	if err := errors.Join(withdraw(), os.MkdirAll(dir, 0o700)); err != nil { // An old file would keep its permissions.
		return nil, err
	}
	return withdraw, os.WriteFile(path, data, 0o600)
}

// client calls the API of the running chief, as its owner.
type client struct {
	web.Local
	http *http.Client
}

// dial finds the chief that runs on a data folder, or returns errNotRunning.
func dial(ctx context.Context, dir string) (*client, error) {
	notRunning := fmt.Errorf("%w on %s: start it with `chief`, or set CHIEF_DATA_DIR to the folder that it runs on", errNotRunning, dir)
	data, err := os.ReadFile(filepath.Join(dir, localFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notRunning
	} else if err != nil {
		return nil, err
	}
	c := &client{http: &http.Client{Transport: &http.Transport{}}} // No proxy may see the key.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if json.Unmarshal(data, &c.Local) != nil || c.call(ctx, "GET /me", nil, &web.Me{}) != nil {
		return nil, notRunning // A chief that was killed has left the file behind.
	}
	return c, nil
}

// request sends a body to a method and path of the API. A problem becomes the error.
func (c *client) request(ctx context.Context, route string, body any) (io.ReadCloser, error) {
	var data bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&data).Encode(body); err != nil {
			return nil, err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, c.URL+api.Prefix+path, &data)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Key)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%w any more (%w)", errNotRunning, err)
	}
	if resp.StatusCode < http.StatusBadRequest {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	problem := huma.ErrorModel{Detail: resp.Status}
	_ = json.NewDecoder(resp.Body).Decode(&problem) // Without details, the status will do.
	if len(problem.Errors) > 0 && problem.Errors[0].Message != problem.Detail {
		return nil, fmt.Errorf("%s: %s", problem.Errors[0].Location, problem.Errors[0].Message)
	}
	return nil, errors.New(problem.Detail)
}

// call is request for an answer in JSON, or for none if out is nil.
func (c *client) call(ctx context.Context, route string, body, out any) error {
	answer, err := c.request(ctx, route, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	if out == nil {
		return nil
	}
	return json.NewDecoder(answer).Decode(out)
}

// events reads a stream until it ends or breaks, and closes it.
func events(stream io.ReadCloser) iter.Seq[web.Event] {
	return func(yield func(web.Event) bool) {
		defer stream.Close()
		for lines := bufio.NewReader(stream); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var e web.Event
			if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok && json.Unmarshal(data, &e) == nil && !yield(e) {
				return
			}
		}
	}
}
