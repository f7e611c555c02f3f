package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const (
	maxEventBytes  = 4 << 20
	maxStreamBytes = 64 << 20
)

var errUnreadable = errors.New("unreadable reply")

// decode's errors name the field that has an unknown form, and quote nothing that the model wrote.
func decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return nil
}

// readEvents passes on server-sent events, each of which is one line in both APIs.
func (r *response) readEvents(body io.Reader, progress func(), add func(data []byte) error) error {
	lines := bufio.NewScanner(io.LimitReader(body, maxStreamBytes))
	lines.Buffer(nil, maxEventBytes)
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		data = bytes.TrimSpace(data)
		switch {
		case string(field) == "error":
			return parseRefusal(0, data)
		case string(field) != "data" || len(data) == 0:
			continue
		case string(data) == "[DONE]":
			r.finish = cmp.Or(r.finish, "stop") // Some servers give no reason.
			return nil
		}
		progress()
		err := add(data)
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed && !lines.Scan() {
			return cmp.Or(lines.Err(), io.ErrUnexpectedEOF) // The stream broke off within this line.
		} else if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%w: an event of over %d bytes", errUnreadable, maxEventBytes)
	}
	return lines.Err()
}

// readWhole takes the chat completion of a server that does not stream, as some do not when there are tools.
func (r *response) readWhole(body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxEventBytes))
	if err != nil {
		return err
	}
	if err := r.addChunk(data); err != nil {
		return err
	} else if !r.begun {
		return parseRefusal(http.StatusOK, data)
	}
	r.finish = cmp.Or(r.finish, "stop")
	return nil
}
