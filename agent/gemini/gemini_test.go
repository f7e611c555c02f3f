package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"chief/agent"
	"chief/e2e/fakegemini"
)

var search = agent.NewTool[any, struct {
	Query string `json:"query"`
}]("search", "Searches.", nil, nil).Definition

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func connect(t *testing.T, cfg Config) *Model {
	t.Helper()
	model, err := New(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// start returns a model whose server gives the reply of each step in turn.
func start(t *testing.T, steps ...fakegemini.Reply) (*Model, *fakegemini.Server) {
	t.Helper()
	server := fakegemini.New()
	t.Cleanup(server.Close)
	server.Script(func(r fakegemini.Request) fakegemini.Reply { return steps[r.Step()] })
	return connect(t, Config{APIKey: fakegemini.Key, Model: fakegemini.Model, BaseURL: server.URL}), server
}

func ask(messages ...agent.Message) agent.Request {
	return agent.Request{System: "Be brief.", Tools: []agent.Definition{search}, Messages: append([]agent.Message{agent.Text(agent.User, "hi")}, messages...)}
}

// stored generates a reply and returns its message as it would come back from storage.
func stored(t *testing.T, model *Model, req agent.Request) agent.Message {
	t.Helper()
	reply, err := model.Generate(t.Context(), req, nil)
	if err != nil {
		t.Fatal(err)
	}
	var message agent.Message
	data, err := json.Marshal(reply.Message)
	if err := errors.Join(err, json.Unmarshal(data, &message)); err != nil {
		t.Fatal(err)
	}
	return message
}

// resultsOf lets the first call succeed and the second fail.
func resultsOf(step agent.Message) agent.Message {
	calls := step.Calls()
	return agent.Message{Role: agent.User, Parts: []agent.Part{
		{Result: &agent.Result{ID: calls[0].ID, Name: calls[0].Name, Output: []byte(`["a&b"]`)}},
		{Result: &agent.Result{ID: calls[1].ID, Name: calls[1].Name, Error: "slow", Note: "Answer now."}},
	}}
}

var twoCalls = fakegemini.Calls(fakegemini.Call("search", `{"query":"a"}`), fakegemini.Call("search", ""))

func failure(t *testing.T, err error) *agent.Error {
	t.Helper()
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *agent.Error", err)
	}
	return failure
}

func TestTextStreamsAndIsMerged(t *testing.T) {
	seen := make(chan struct{}) // The server holds the second delta until the first has arrived.
	var first string
	model, _ := start(t, fakegemini.Stream([]string{"Hel", "lo"}, func(int) { <-seen }).WithTokens(500))
	reply, err := model.Generate(t.Context(), ask(), func(delta string) {
		if first == "" {
			first = delta
			close(seen)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "first delta", first, "Hel")
	equal(t, "parts", len(reply.Message.Parts), 2)
	equal(t, "text", reply.Message.Parts[0], agent.Part{Text: "Hello"})
	equal(t, "closing part is signed", len(reply.Message.Parts[1].Signature) > 0, true)
	equal(t, "usage", reply.Usage, agent.Usage{Input: 450, Output: 50})
}

func TestSignaturesSurviveStorage(t *testing.T) {
	model, server := start(t, twoCalls, fakegemini.Say("done"))
	step := stored(t, model, ask())
	req := ask(step, resultsOf(step))
	req.NoCalls = true
	answer := stored(t, model, req)
	stored(t, model, ask(step, resultsOf(step), answer, agent.Text(agent.User, "more")))

	equal(t, "violations", server.Violations(), nil)
	second := server.Requests()[1]
	equal(t, "results", second.Results(), []fakegemini.Result{{Name: "search", Output: `["a&b"]`}, {Name: "search", Error: "slow"}})
	equal(t, "tools", second.Tools, []string{"search"})
	equal(t, "system", second.System, "Be brief.")
	equal(t, "told to answer", second.NoCalls && second.Contains("Answer now."), true)
}

func TestForeignSignaturesDoNotPoisonAConversation(t *testing.T) {
	old, _ := start(t, twoCalls, fakegemini.Say("done"))
	step := stored(t, old, ask())
	answer := stored(t, old, ask(step, resultsOf(step)))

	model, server := start(t, twoCalls, fakegemini.Say("recovered"))
	req := ask(step, resultsOf(step), answer, agent.Text(agent.User, "again"), step, resultsOf(step))
	equal(t, "answer", stored(t, model, req).Text(), "recovered")
	equal(t, "violations", server.Violations(), []string{"Corrupted thought signature."})
	equal(t, "signatures in the retry", strings.Count(string(server.Requests()[1].Raw), "thoughtSignature"), 1)
}

func TestFilesAreInlinedAndEmptyPartsDropped(t *testing.T) {
	model, server := start(t, fakegemini.Say("a cat"))
	image := agent.Message{Role: agent.User, Parts: []agent.Part{{}, {File: &agent.File{MIME: "image/png", Data: []byte("png")}}}}
	req := ask(agent.Text(agent.Assistant, ""), image)
	req.Tools, req.System, req.NoCalls = nil, "", true
	stored(t, model, req)
	equal(t, "image sent", server.Requests()[0].Contains("cG5n"), true)
}

func TestFailuresAreClassified(t *testing.T) {
	type outcome struct {
		reply fakegemini.Reply
		kind  agent.Kind
		names string
	}
	cases := []outcome{
		{fakegemini.Overloaded(), agent.Passing, "overloaded"},
		{fakegemini.RateLimited(time.Second), agent.Passing, "too many"},
		{fakegemini.Fail(429, "Resource exhausted."), agent.Passing, "too many"},
		{fakegemini.Fail(408, ""), agent.Passing, "try again"},
		{fakegemini.Say("half").Cut(), agent.Passing, "cut off"},
		{fakegemini.OutOfQuota(), agent.Quota, "midnight"},
		{fakegemini.Fail(429, "Quota exceeded, limit: 0, model: x"), agent.Quota, "GEMINI_MODEL"},
		{fakegemini.Fail(429, "Your prepayment credits are depleted."), agent.Quota, "credit"},
		{fakegemini.Fail(402, ""), agent.Quota, "credit"},
		{fakegemini.Fail(403, "Consumer 'api_key:"+fakegemini.Key+"' has been suspended."), agent.Lasting, "GEMINI_API_KEY"},
		{fakegemini.Fail(404, "no longer available"), agent.Lasting, "GEMINI_MODEL"},
		{fakegemini.Fail(400, "User location is not supported for "+fakegemini.Key), agent.Lasting, "location"},
		{fakegemini.Fail(400, "The input exceeds the maximum number of tokens allowed."), agent.TooLong, "send less"},
		{fakegemini.OverSpendingCap(), agent.Quota, "ai.studio/spend"},
		{fakegemini.Fail(400, "Invalid thought signature"), agent.Lasting, "signature"},
		{fakegemini.Finish("PUP_LIMITED_DISABLED"), agent.Lasting, "restricted"},
		{fakegemini.Finish("MISSING_THOUGHT_SIGNATURE"), agent.Lasting, "ask again"},
		{fakegemini.Empty(), agent.Garbled, "ask again"},
		{fakegemini.Say(" \n"), agent.Garbled, "ask again"},
		{fakegemini.Finish("MAX_TOKENS"), agent.Garbled, "ask again"},
	}
	for reason := range strings.FieldsSeq("MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS OTHER BRAND_NEW") {
		cases = append(cases, outcome{fakegemini.Finish(reason).WithText("so"), agent.Garbled, "ask again"})
	}
	for reason := range strings.FieldsSeq("SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII LANGUAGE ESCALATION IMAGE_SAFETY") {
		cases = append(cases, outcome{fakegemini.Finish(reason).WithText("so"), agent.Blocked, "Gemini"})
	}
	for i, c := range cases {
		model, _ := start(t, c.reply)
		_, err := model.Generate(t.Context(), ask(), nil)
		got := failure(t, err)
		if got.Kind != c.kind || !strings.Contains(got.Message, c.names) || strings.Contains(got.Error(), fakegemini.Key) {
			t.Errorf("case %d: got %s %q, want %s naming %q, without the key", i, got.Kind, got, c.kind, c.names)
		}
	}
}

func TestLongTextIsKeptAsTruncated(t *testing.T) {
	for _, reason := range []string{"MAX_TOKENS", "CONTINUATION"} {
		model, _ := start(t, fakegemini.Finish(reason).WithText("Once upon"))
		reply, err := model.Generate(t.Context(), ask(), nil)
		if err != nil || !reply.Truncated || reply.Message.Text() != "Once upon" {
			t.Errorf("%s: got %+v, %v", reason, reply, err)
		}
	}
}

func TestWrongSettingsAreNamedWithoutTheKey(t *testing.T) {
	_, server := start(t)
	redirect := httptest.NewServer(http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	defer redirect.Close()
	for _, c := range []struct {
		cfg     Config
		setting string
	}{
		{Config{APIKey: "secret", Model: fakegemini.Model, BaseURL: server.URL}, "GEMINI_API_KEY"},
		{Config{APIKey: fakegemini.Key, Model: "gemini-flahs", BaseURL: server.URL}, "GEMINI_MODEL"},
		{Config{APIKey: "secret", Model: fakegemini.Model, BaseURL: redirect.URL}, "GOOGLE_GEMINI_BASE_URL"},
	} {
		model, err := New(t.Context(), c.cfg)
		if err == nil {
			_, err = model.Generate(t.Context(), ask(), nil)
			equal(t, "kind", failure(t, err).Kind, agent.Lasting)
		}
		if !strings.Contains(err.Error(), c.setting) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %q, want it to name %s and no key", err, c.setting)
		}
	}
}

func TestStrayGoogleVariablesChangeNothing(t *testing.T) {
	_, decoy := start(t)
	for name, value := range map[string]string{
		"GOOGLE_API_KEY": "other", "GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_GENAI_USE_ENTERPRISE": "true",
		"GOOGLE_GENAI_API_VERSION": "v9", "GOOGLE_CLOUD_PROJECT": "p", "GOOGLE_CLOUD_LOCATION": "l",
		"GOOGLE_GEMINI_BASE_URL": decoy.URL, "GOOGLE_VERTEX_BASE_URL": decoy.URL,
	} {
		t.Setenv(name, value)
	}
	model, _ := start(t, fakegemini.Say("fine"))
	equal(t, "answer", stored(t, model, ask()).Text(), "fine")
}

func TestHungStreamEnds(t *testing.T) {
	model, server := start(t)
	server.Script(func(r fakegemini.Request) fakegemini.Reply {
		return fakegemini.Stream([]string{"a", "b"}, func(int) { <-r.Context.Done() })
	})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply, err := model.Generate(ctx, ask(), func(string) { cancel() })
	if !errors.Is(err, context.Canceled) || reply.Usage.Total() == 0 {
		t.Errorf("got %v and %+v, want the cancellation and the usage so far", err, reply.Usage)
	}

	for _, limits := range [][2]time.Duration{{20 * time.Millisecond, time.Hour}, {time.Hour, 20 * time.Millisecond}} {
		model.stall, model.overall = limits[0], limits[1]
		_, err = model.Generate(t.Context(), ask(), nil)
		if got := failure(t, err); got.Kind != agent.Passing || !strings.Contains(got.Message, "too long") {
			t.Errorf("limits %v: got %s %q, want a timeout", limits, got.Kind, got)
		}
	}
}

func TestUnreachableServiceIsAPassingFault(t *testing.T) {
	model, server := start(t)
	server.Close()
	_, err := model.Generate(t.Context(), ask(), nil)
	equal(t, "kind", failure(t, err).Kind, agent.Passing)
}
