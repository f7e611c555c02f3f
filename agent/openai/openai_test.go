package openai

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"chief/agent"
	"chief/e2e/fakeopenai"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantFailure(t *testing.T, err error, kind agent.Kind, words string) {
	t.Helper()
	got, ok := errors.AsType[*agent.Error](err)
	if !ok || got.Kind != kind || !strings.Contains(got.Message, words) || strings.Contains(got.Error(), "secret") {
		t.Errorf("got %#v, want %s naming %q, without the key", err, kind, words)
	}
}

func ask(messages ...agent.Message) agent.Request {
	return agent.Request{Tools: []agent.Definition{{Name: "now"}}, Messages: append(messages, agent.Text(agent.User, "hi"))}
}

func start(t *testing.T, script func(fakeopenai.Request) fakeopenai.Reply) (*Model, *fakeopenai.Server) {
	t.Helper()
	server := fakeopenai.New()
	t.Cleanup(server.Close)
	if script != nil {
		server.Script(script)
	}
	return New(Config{server.URL, fakeopenai.Model, fakeopenai.Key}), server
}

// raw returns a model whose server answers as a compatible one might.
func raw(t *testing.T, answer func(request string) (status int, body string)) *Model {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		status, body := answer(string(request))
		if strings.Contains(body, "data:") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return New(Config{server.URL + "/v1?key=secret-too", "local", "secret"})
}

func always(status int, body string) func(string) (int, string) {
	return func(string) (int, string) { return status, body }
}

// events streams deltas the way the less tidy servers do, and reports no usage.
func events(finish string, deltas ...string) string {
	var body strings.Builder
	for _, delta := range deltas {
		body.WriteString(": ping\r\n\r\ndata:{\"error\":null,\"choices\":[{\"delta\":" + delta + "}]}\r\n\r\n")
	}
	return body.String() + `data: {"choices":[{"finish_reason":"` + finish + `"}]}`
}

func piece(index int, id, name, args string) string {
	return `{"tool_calls":[` + string(encode(toolCall{Index: index, ID: id, Function: function{name, arguments(args)}})) + `]}`
}

func callsOf(t *testing.T, body string) (calls []string) {
	t.Helper()
	reply, err := raw(t, always(200, body)).Generate(t.Context(), ask(), nil)
	equal(t, "error", err, nil)
	for _, call := range reply.Message.Calls() {
		calls = append(calls, call.Name+string(call.Args))
	}
	return calls
}

func TestCallsAreToldApartHoweverTheyAreLabelled(t *testing.T) {
	for name, pieces := range map[string][]string{
		"one index":       {piece(0, "a", "f", `{"n":`), piece(0, "", "", `1}`), piece(0, "b", "f", "")},
		"no index, no id": {piece(0, "", "f", `{"n":1}`), piece(0, "", "f", `{}`)},
		"repeated labels": {piece(1, "a", "f", `{"n":`), piece(1, "a", "f", `1}`), piece(2, "a", "f", "null")},
	} {
		equal(t, name, callsOf(t, events("stop", pieces...)), []string{`f{"n":1}`, "f{}"})
	}
}

func TestArgumentsSurviveAnyInterleaving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var pieces, want []string
		var left [][]rune
		for i := range 1 + random.IntN(4) {
			args := fmt.Sprintf(`{"q":"é\n\"李 %d"}`, random.Int())
			pieces, want, left = append(pieces, piece(i, fmt.Sprint("id", i), "f", "")), append(want, "f"+args), append(left, []rune(args))
		}
		for range 20 {
			i := random.IntN(len(left))
			n := random.IntN(len(left[i])/2 + 1)
			pieces, left[i] = append(pieces, piece(i, "", "", string(left[i][:n]))), left[i][n:]
		}
		for i, rest := range left {
			pieces = append(pieces, piece(i, "", "", string(rest)))
		}
		equal(t, "calls", callsOf(t, events("tool_calls", pieces...)), want)
	}
}

func TestFailuresOfCompatibleServersAreClassified(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   agent.Kind
		words  string
	}{
		{200, events("tool_calls", piece(0, "a", "f", `{"n":`)), agent.Garbled, "ask again"},
		{200, events("tool_calls", piece(0, "a", "f", `[1]`)), agent.Garbled, "ask again"},
		{200, events("length", piece(0, "a", "f", `{}`)), agent.Garbled, "ask again"},
		{200, events("stop", `{"reasoning_content":"hm"}`), agent.Garbled, "ask again"},
		{200, events("stop", `{"refusal":"No."}`), agent.Blocked, "filters"},
		{200, `data: {"error":{"code":429,"message":"slow down"}}`, agent.Passing, "too many"},
		{200, `data: {"error":"runner crashed"}`, agent.Passing, "unavailable"},
		{200, `data: {"error":{"code":500,"message":"Failed to parse tool call arguments as JSON"}}`, agent.Garbled, "ask again"},
		{200, "data: " + strings.Repeat("x", maxEventBytes), agent.Garbled, "cannot read"},
		{200, events("stop", `{"content":{"odd":"secret plans"}}`), agent.Garbled, "cannot read"},
		{200, "data: hello\n\n", agent.Garbled, "cannot read"},
		{200, `data: {"choices":[{"del`, agent.Passing, "connection"},
		{200, events("insufficient_system_resource", `{"content":"Half"}`), agent.Passing, "cut off"},
		{200, events("sensitive", `{"content":"Half"}`), agent.Blocked, "filters"},
		{200, events("model_context_window_exceeded"), agent.TooLong, "send less"},
		{400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`, agent.Lasting, "OPENAI_API_KEY"},
		{429, `[{"error":{"message":"Your project has exceeded its monthly spending cap."}}]`, agent.Quota, "spending limit"},
		{429, `[{"error":{"message":"Over.","details":[{"quotaId":"RequestsPerDay"}]}}]`, agent.Quota, "Today's"},
		{404, `{"error":{"message":"No endpoints found that support tool use."}}`, agent.Lasting, "call tools"},
		{200, "<html>Sign in</html>", agent.Lasting, "OPENAI_BASE_URL"},
		{404, "404 page not found", agent.Lasting, "OPENAI_BASE_URL"},
		{404, `{"error":{"message":"model \"x\" not found, try pulling it first"}}`, agent.Lasting, "OPENAI_MODEL"},
		{400, `{"object":"error","message":"This model's maximum context length is 8192 tokens.","code":400}`, agent.TooLong, "send less"},
		{400, `{"error":{"message":"gemma does not support tools"}}`, agent.Lasting, "call tools"},
		{500, `{"error":{"code":500,"message":"tools param requires --jinja flag"}}`, agent.Lasting, "call tools"},
		{400, `{"error":{"code":"content_filter","message":"Filtered."}}`, agent.Blocked, "filters"},
		{400, `{"error":{"message":"odd request from secret"}}`, agent.Lasting, "odd request"},
		{400, "cannot store stream_options", agent.Lasting, "cannot store"},
		{402, "", agent.Quota, "credit"},
		{429, "Rate limit reached on tokens per day (TPD)", agent.Quota, "Today's"},
		{503, `{"error":{"message":"Loading model"}}`, agent.Passing, "unavailable"},
	} {
		_, err := raw(t, always(c.status, c.body)).Generate(t.Context(), ask(), nil)
		wantFailure(t, err, c.kind, c.words)
	}
}

func TestRefusedOptionsAreGivenUpOnceAndUsageIsEstimated(t *testing.T) {
	var requests atomic.Int32
	model := raw(t, func(request string) (int, string) {
		requests.Add(1)
		for _, field := range []string{"store", "stream_options"} {
			if strings.Contains(request, field) {
				return 422, `{"detail":[{"type":"extra_forbidden","loc":["body","` + field + `"]}]}`
			}
		}
		return 200, events("stop", `{"content":"Twelve bytes"}`)
	})
	for range 2 {
		reply, err := model.Generate(t.Context(), ask(agent.Text(agent.User, strings.Repeat("word", 1000))), nil)
		if err != nil || reply.Usage.Input < 1000 || reply.Usage.Output != 4 {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
	equal(t, "requests", requests.Load(), 4)
}

func TestReasoningIsHiddenAndReturnsOnlyToItsAuthor(t *testing.T) {
	model := raw(t, always(200, events("tool_calls", `{"reasoning_content":"hm"}`, piece(0, "own:0", "made up!", ""))))
	reply, err := model.Generate(t.Context(), ask(), func(delta string) { t.Errorf("streamed %q", delta) })
	equal(t, "error", err, nil)
	for reader, want := range map[string][]string{"local": {"hm", "own:0", "made_up_"}, "other": {"", "call00000", "made_up_"}} {
		sent := (&Model{name: reader}).toMessages(ask(reply.Message), quirks{allReasoning: true})[0]
		equal(t, reader, []string{*sent.Reasoning, sent.ToolCalls[0].ID, sent.ToolCalls[0].Function.Name}, want)
	}
}

func TestAnUnreadableFileFailsItsOwnTurnOnly(t *testing.T) {
	model, _ := start(t, func(r fakeopenai.Request) fakeopenai.Reply {
		if r.Contains("image_url") {
			return fakeopenai.Fail(500, "image input is not supported")
		}
		return fakeopenai.Say(fmt.Sprint(r.Contains("attachment omitted")))
	})
	for kind, words := range map[string]string{"image/png": "OPENAI_MODEL", "image/heic": "image/heic"} {
		file := agent.Message{Role: agent.User, Parts: []agent.Part{{File: &agent.File{MIME: kind, Data: []byte("x")}}}}
		_, err := model.Generate(t.Context(), agent.Request{Messages: []agent.Message{file}}, nil)
		wantFailure(t, err, agent.Lasting, words)

		reply, err := model.Generate(t.Context(), ask(file, agent.Text(agent.Assistant, "A cat.")), nil)
		equal(t, "error", err, nil)
		equal(t, "mentioned later", reply.Message.Text(), "true")
		equal(t, "history kept", file.Parts[0].File != nil, true)
	}
}

func TestTheAddressMayBeTypedInAnyUsualWay(t *testing.T) {
	_, server := start(t, nil)
	for _, base := range []string{server.URL + "/", strings.TrimSuffix(server.URL, "v1"), server.URL + "/chat/completions"} {
		_, err := New(Config{base, fakeopenai.Model, fakeopenai.Key}).Generate(t.Context(), ask(), nil)
		equal(t, base, err, nil)
	}
}

func TestWrongSettingsAreNamedAndStrayVariablesIgnored(t *testing.T) {
	_, server := start(t, nil)
	_, decoy := start(t, nil)
	t.Setenv("OPENAI_BASE_URL", decoy.URL)
	t.Setenv("OPENAI_API_KEY", fakeopenai.Key)
	t.Setenv("OPENAI_MODEL", fakeopenai.Model)
	redirect := httptest.NewServer(http.RedirectHandler(decoy.URL+"/chat/completions", http.StatusTemporaryRedirect))
	defer redirect.Close()
	for cfg, setting := range map[Config]string{
		{server.URL, fakeopenai.Model, ""}:         "OPENAI_API_KEY",
		{server.URL, fakeopenai.Model, "secret"}:   "OPENAI_API_KEY",
		{server.URL, "typo", fakeopenai.Key}:       "OPENAI_MODEL",
		{redirect.URL, fakeopenai.Model, "secret"}: "OPENAI_BASE_URL",
	} {
		_, err := New(cfg).Generate(t.Context(), ask(), nil)
		wantFailure(t, err, agent.Lasting, setting)
	}
	equal(t, "requests to the decoy", len(decoy.Requests()), 0)
}

func TestHungStreamEnds(t *testing.T) {
	model, _ := start(t, func(r fakeopenai.Request) fakeopenai.Reply {
		return fakeopenai.Stream([]string{"a", "b"}, func(int) { <-r.Context.Done() })
	})
	for _, limits := range [][2]time.Duration{{20 * time.Millisecond, time.Hour}, {time.Hour, 20 * time.Millisecond}} {
		model.stall, model.overall = limits[0], limits[1]
		_, err := model.Generate(t.Context(), ask(), nil)
		wantFailure(t, err, agent.Passing, "too long")
	}
}
