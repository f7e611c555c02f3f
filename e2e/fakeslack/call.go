package fakeslack

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

// A Call is one request from the app. Besides the Web API's names, Method may be "response_url", "upload"
// (the bytes of a file) or "download".
type Call struct {
	Method string

	params url.Values
	bearer string
	err    error // why the body could not be read
}

// Param returns an argument, however it was sent. Objects and arrays come as JSON.
func (c Call) Param(name string) string { return c.params.Get(name) }

func (c Call) flag(name string) bool { return c.Param(name) == "true" || c.Param(name) == "1" }

func readCall(method string, r *http.Request) Call {
	c := Call{Method: method, params: r.URL.Query(), bearer: bearer(r)}
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		if err := r.ParseForm(); errors.Is(err, io.ErrUnexpectedEOF) { // The client has hung up, as chief does when it stops.
			c.err = refuse("request_timeout")
		} else if err != nil {
			c.err = misuse("invalid_form_data", "%v", err)
		}
		c.params = r.Form
		return c
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		c.err = refuse("request_timeout")
	} else if len(body) > 0 {
		c.err = addJSONParams(c.params, body)
	}
	c.params.Del("token") // with JSON, only the header counts
	return c
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func addJSONParams(params url.Values, body []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return misuse("invalid_json", "%v", err)
	}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		params.Set(name, text)
	}
	return nil
}

// encode marshals the fake's own wire types, which fails only on JSON that a test got wrong.
func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic("fakeslack: " + err.Error())
	}
	return data
}
