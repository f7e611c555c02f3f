package fakeopenai

import (
	"net/http"
	"strings"
	"testing"
)

const validRequest = `{"model":"fake-chat-1","stream":true,"store":false,
"tools":[{"type":"function","function":{"name":"now","parameters":{"type":"object","properties":{}}}}],
"messages":[{"role":"system","content":"s"},{"role":"user","content":[{"type":"text","text":"hi"}]},
{"role":"assistant","content":"","tool_calls":[{"id":"a","type":"function","function":{"name":"now","arguments":"{}"}}]},
{"role":"tool","tool_call_id":"a","content":"noon"}]}`

func TestOnlyAValidRequestIsServed(t *testing.T) {
	for _, c := range []struct{ old, new, violation string }{
		{},
		{`"store":false`, `"store":true`, "storing"},
		{`"store":false`, `"store":false,"extra":1`, "unknown field"},
		{`,"properties":{}`, ``, "properties"},
		{`"now","parameters"`, `"n.ow","parameters"`, "function"},
		{`"system"`, `"user"`, "alternate"},
		{`"text":"hi"`, `"text":""`, "invalid part"},
		{`"id":"a"`, `"id":""`, "tool call"},
		{`"arguments":"{}"`, `"arguments":""`, "tool call"},
		{`"tool_call_id":"a"`, `"tool_call_id":"b"`, "does not answer"},
		{`"role":"tool"`, `"role":"user"`, "without a response"},
	} {
		server := New()
		req, _ := http.NewRequest(http.MethodPost, server.URL+"/chat/completions", strings.NewReader(strings.Replace(validRequest, c.old, c.new, 1)))
		req.Header.Set("Authorization", "Bearer "+Key)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		server.Close()
		got := strings.Join(server.Violations(), "\n")
		if !strings.Contains(got, c.violation) || (resp.StatusCode == http.StatusOK) != (c.violation == "") {
			t.Errorf("%s: got %d %q, want %q", c.new, resp.StatusCode, got, c.violation)
		}
	}
}
