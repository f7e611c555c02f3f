package fakegemini

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

const (
	hello     = `{"role":"user","parts":[{"text":"hello <you>"}]}`
	answer    = `{"role":"model","parts":[{"text":"hi"}]}`
	unsigned  = `{"role":"model","parts":[{"functionCall":{"id":"1","name":"f"}}]}`
	signed    = `{"role":"model","parts":[{"functionCall":{"id":"1","name":"f"},"thoughtSignature":"skip_thought_signature_validator"}]}`
	response  = `{"functionResponse":{"id":"1","name":"f","response":{"output":1}}}`
	responded = `{"role":"user","parts":[` + response + `]}`
)

func body(contents ...string) string {
	return `{"store":false,"contents":[` + strings.Join(contents, ",") + `]}`
}

func declaring(declarations string) string {
	return `{"tools":[{"functionDeclarations":[` + declarations + `]}],` + body(hello)[1:]
}

func post(t *testing.T, s *Server, body string) (int, string) {
	t.Helper()
	url := s.URL + "/v1beta/models/" + Model + ":streamGenerateContent?alt=sse"
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("x-goog-api-key", Key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(reply)
}

func TestBrokenRequestsAreRefused(t *testing.T) {
	s := New()
	defer s.Close()
	for i, c := range [][2]string{
		{`{"contents":[` + hello + `]}`, "store"},
		{`{"temperature":1}`, "Invalid JSON"},
		{body(), "not specified"},
		{body(`{"role":"assistant","parts":[{"text":"x"}]}`), "valid role"},
		{body(`{"role":"user"}`), "must not be empty"},
		{body(`{"role":"user","parts":[{}]}`), "oneof"},
		{body(hello, answer), "ending with a model turn"},
		{body(signed, responded), "function call turn comes"},
		{body(hello, responded), "function response turn comes"},
		{body(hello, signed, hello), "number of function response parts"},
		{body(hello, signed, strings.Replace(responded, `"1"`, `"2"`, 1)), "does not match"},
		{body(hello, signed, `{"role":"user","parts":[`+response+`,{"text":"x"}]}`), "nothing but"},
		{body(hello, unsigned, responded), "missing a thought_signature"},
		{body(hello, strings.Replace(signed, "skip", "slip", 1), responded), "Corrupted"},
		{declaring(`{"name":"1f"}`), "function name"},
		{declaring(`{"name":"f"},{"name":"f"}`), "Duplicate"},
		{declaring(`{"name":"f","parameters":{},"parametersJsonSchema":{}}`), "exclusive"},
		{declaring(`{"name":"f","parametersJsonSchema":{"type":"string"}}`), "an object"},
		{declaring(`{"name":"f","parametersJsonSchema":{"type":"object","properties":{"a-b":{}}}}`), "parameter name"},
		{declaring(`{"name":"f","parameters":{"properties":{"a":{"const":1}}}}`), "Unknown name"},
	} {
		status, reply := post(t, s, c[0])
		if status != http.StatusBadRequest || !strings.Contains(reply, c[1]) || len(s.Violations()) != i+1 {
			t.Errorf("%s\ngot %d %s, want a violation about %q", c[0], status, reply, c[1])
		}
	}
}

func TestScriptSeesTheCurrentTurnAndCallsStreamOneByOne(t *testing.T) {
	s := New()
	defer s.Close()
	s.Script(func(Request) Reply { return Calls(Call("f", ""), Call("g", `{"a":1}`)) })
	// Earlier turns need no signature.
	_, reply := post(t, s, body(hello, unsigned, responded, answer, hello, signed, responded))

	events := strings.Split(strings.TrimSpace(reply), "\r\n\r\n")
	if len(events) != 3 || strings.Count(reply, "thoughtSignature") != 1 || !strings.Contains(events[0], "thoughtSignature") ||
		!strings.Contains(events[2], `[{"text":""}]},"finishReason":"STOP"`) {
		t.Errorf("stream:\n%s", reply)
	}
	r := s.Requests()[0]
	if r.Prompt() != "hello <you>" || r.Step() != 1 || r.Results()[0] != (Result{Name: "f", Output: "1"}) || !r.Contains("<you>") || r.Contains("absent") {
		t.Errorf("got prompt %q, step %d, results %v", r.Prompt(), r.Step(), r.Results())
	}
}
