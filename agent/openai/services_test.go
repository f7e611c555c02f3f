package openai

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chief/agent"
	"chief/e2e/fakeopenai"
)

func startAs(t *testing.T, service fakeopenai.Service) (*Model, *fakeopenai.Server) {
	t.Helper()
	server := fakeopenai.NewAs(service)
	t.Cleanup(func() { server.Close(); equal(t, "violations", server.Violations(), nil) })
	server.Script(func(r fakeopenai.Request) fakeopenai.Reply {
		if r.Step() < 2 {
			return fakeopenai.Calls(fakeopenai.Call("now", `{"n":1}`), fakeopenai.Call("now", `{"n":2}`))
		}
		return fakeopenai.Say("It is noon.")
	})
	return New(Config{server.URL, fakeopenai.Model, fakeopenai.Key}), server
}

func resultsOf(reply agent.Message) agent.Message {
	results := agent.Message{Role: agent.User}
	for _, call := range reply.Calls() {
		results.Parts = append(results.Parts, agent.Part{Result: &agent.Result{ID: call.ID, Name: call.Name, Output: json.RawMessage(`"noon"`)}})
	}
	return results
}

// finish carries a turn to its answer, storing each reply as chief does. It returns all that was shown.
func finish(t *testing.T, model *Model, req agent.Request) (_ []agent.Message, shown string) {
	t.Helper()
	for {
		reply, err := model.Generate(t.Context(), req, func(delta string) { shown += delta })
		if err != nil {
			t.Fatal(err)
		}
		var stored agent.Message
		equal(t, "error", json.Unmarshal(encode(reply.Message), &stored), nil)
		if req.Messages = append(req.Messages, stored); len(stored.Calls()) == 0 {
			equal(t, "answer", stored.Text(), shown)
			return req.Messages, shown
		}
		req.Messages = append(req.Messages, resultsOf(stored))
	}
}

var services = map[string]fakeopenai.Service{
	"OpenAI": fakeopenai.OpenAI, "a gateway": fakeopenai.Gateway, "DeepSeek": fakeopenai.DeepSeek, "Gemini": fakeopenai.Gemini,
	"OpenRouter": fakeopenai.OpenRouter, "Groq": fakeopenai.Groq, "Mistral": fakeopenai.Mistral,
	"think tags": fakeopenai.ThinkTags, "Ollama": fakeopenai.Ollama, "llama.cpp": fakeopenai.LlamaCpp,
}

func TestEveryServiceCarriesTurnsWithToolsAndShowsNoReasoning(t *testing.T) {
	for name, service := range services {
		t.Run(name, func(t *testing.T) {
			model, server := startAs(t, service)
			history, shown := finish(t, model, ask(agent.Text(agent.User, "!tasks"), agent.Text(agent.Assistant, "No tasks.")))
			equal(t, "shown", shown, "It is noon.")

			before := len(server.Requests())
			history, _ = finish(t, model, ask(history...))
			equal(t, "requests once the service is known", len(server.Requests())-before, 3)

			restarted := New(Config{server.URL, fakeopenai.Model, fakeopenai.Key})
			finish(t, restarted, ask(history[:len(history)-1]...)) // The last turn was stopped before its answer.
		})
	}
}

func TestEveryServiceTakesOverInTheMiddleOfATurn(t *testing.T) {
	for name, service := range services {
		t.Run(name, func(t *testing.T) {
			model, _ := startAs(t, service)
			req, call := ask(), agent.Part{Call: &agent.Call{Name: "now"}, Signature: memo{Item: "fc_old", Fields: dummySignature}.signature()}
			foreign := agent.Message{Role: agent.Assistant, Model: "retired", Parts: []agent.Part{call}}
			req.Messages = append(req.Messages, foreign, resultsOf(foreign))
			finish(t, model, req)
		})
	}
}

func TestAnAddressThatEndsInResponsesIsAskedThereAtOnce(t *testing.T) {
	_, server := startAs(t, fakeopenai.OpenAI)
	finish(t, New(Config{server.URL + "/responses", fakeopenai.Model, fakeopenai.Key}), ask())
	equal(t, "requests", len(server.Requests()), 3)
}

func TestAModelThatNeedsAMissingResponsesAPISaysWhatToChange(t *testing.T) {
	_, err := raw(t, func(request string) (int, string) {
		if strings.Contains(request, `"input"`) {
			return 404, "not found"
		}
		return 400, "Function tools with reasoning_effort are not supported; use /v1/responses."
	}).Generate(t.Context(), ask(), nil)
	wantFailure(t, err, agent.Lasting, "OPENAI_BASE_URL")
}

func TestOpaqueDataThatIsRefusedIsLeftOutOfThatConversationOnly(t *testing.T) {
	model := raw(t, func(request string) (int, string) {
		if strings.Contains(request, "stale") {
			return 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"Invalid signature in thinking block"}}}`
		} else if strings.Contains(request, `"reasoning_opaque":"fresh"`) {
			return 200, events("stop", `{"content":"kept"}`)
		}
		return 200, events("stop", `{"content":"dropped"}`)
	})
	for _, c := range [][2]string{{"stale", "dropped"}, {"fresh", "kept"}} {
		thought := agent.Part{Thought: true, Signature: memo{Fields: fields{"reasoning_opaque": encode(c[0])}}.signature()}
		_, shown := finish(t, model, ask(agent.Message{Role: agent.Assistant, Model: "local", Parts: []agent.Part{thought, {Text: "a"}}}))
		equal(t, c[0], shown, c[1])
	}
}

func TestUnknownSealsGoBackAndOtherUnknownFieldsDoNot(t *testing.T) {
	model := raw(t, always(200, events("tool_calls", `{"encrypted_content":"a","token_id":7}`, `{"encrypted_content":"b"}`,
		`{"thinking_blocks":[{"type":"thinking","thinking":"h"}]}`, `{"thinking_blocks":[{"type":"thinking","thinking":"m"}]}`,
		`{"thinking_blocks":[{"type":"thinking","thinking":"","signature":"s"}]}`,
		`{"tool_calls":[{"id":"c","function":{"name":"now","arguments":{"n":1}},"provider_specific_fields":{"k":1}}]}`)))
	reply, err := model.Generate(t.Context(), ask(), nil)
	equal(t, "error", err, nil)
	equal(t, "sent", string(encode(model.toMessages(ask(reply.Message), quirks{})[0])), `{"role":"assistant","content":"","tool_calls":[`+
		`{"id":"c","type":"function","function":{"name":"now","arguments":"{\"n\":1}"},"provider_specific_fields":{"k":1}}],`+
		`"encrypted_content":"ab","thinking_blocks":[{"signature":"s","thinking":"hm","type":"thinking"}]}`)
}

func TestReasoningInTagsIsNeverShownWhereverTheChunksAreCut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for content, want := range map[string]string{
		"<think>a < b</think>\n\nYes.":                          "Yes.",
		"\n <thinking></thinking>Yes <think>x</think>":          "Yes <think>x</think>",
		"<reasoning>a</reasoning><reasoning>b</reasoning> Yes.": "Yes.",
		"◁think▷李◁/think▷[1] Yes.":                              "[1] Yes.",
		"<think>never done":                                     "",
		"<think>a</think> <think>never done":                    "",
		"<think>a</think>\n":                                    "",
		"<b>Yes</b>":                                            "<b>Yes</b>",
		"<":                                                     "<",
		"  Yes.":                                                "  Yes.",
		"End it with </think> and answer.":                      "End it with </think> and answer.",
		"The tag `</think>` ends it.":                           "The tag `</think>` ends it.",
		"Like this:\n```\n<think>\nreasoning\n</think>\n```\nOK?": "Like this:\n```\n<think>\nreasoning\n</think>\n```\nOK?",
	} {
		for range 30 {
			shown := ""
			got := newResponse(func(delta string) { shown += delta }, quirks{})
			for rest := []rune(content); len(rest) > 0; {
				n := 1 + random.IntN(min(len(rest), 9))
				got.addDelta(delta{Content: deltaContent{text: string(rest[:n])}})
				rest = rest[n:]
			}
			gathered, _ := got.message("local")
			equal(t, content, []string{shown, gathered.Text()}, []string{want, want})
		}
	}
}

func TestReasoningWithoutAnOpeningTagIsNoAnswerAndIsThenHeldBack(t *testing.T) {
	body := events("stop", `{"content":"Let me see."}`, `{"content":"\n</think>\n\nYes."}`)
	model := raw(t, func(string) (int, string) { return 200, body })
	reply, err := model.Generate(t.Context(), ask(), nil)
	equal(t, "error", err, nil)
	equal(t, "answer", reply.Message.Text(), "Yes.")
	_, shown := finish(t, model, ask())
	equal(t, "shown", shown, "Yes.")

	body = events("stop", `{"content":"No."}`)
	_, shown = finish(t, model, ask())
	equal(t, "shown without reasoning", shown, "No.")

	body = events("length", `{"content":"Let me see."}`)
	_, err = model.Generate(t.Context(), ask(), func(delta string) { t.Errorf("streamed %q", delta) })
	wantFailure(t, err, agent.Garbled, "ask again")
}

func TestReasoningWithoutAnOpeningTagMayEndWithinALine(t *testing.T) {
	for _, content := range []string{"Let me see.</think>Yes.", "Let me see. </think> Yes.", "好的</think>Yes."} {
		got := newResponse(nil, quirks{})
		got.addDelta(delta{Content: deltaContent{text: content}})
		gathered, _ := got.message("local")
		equal(t, content, gathered.Text(), "Yes.")
	}
}

func TestARequestThatDoesNotFitALocalContextIsTooLong(t *testing.T) {
	long := agent.Text(agent.User, strings.Repeat("The quarter went well for us. ", 3000))
	for name, fix := range map[string]string{"Ollama": "OLLAMA_CONTEXT_LENGTH", "llama.cpp": "larger context"} {
		model, _ := startAs(t, services[name])
		_, err := model.Generate(t.Context(), ask(long), nil)
		wantFailure(t, err, agent.TooLong, fix)
	}
	// A server that counts only what it had not cached has cut nothing.
	for tokens, cut := range map[string]bool{"2051": true, "4096": true, "8185": true, "37": false, "3000": false} {
		body := events("stop", `{"content":"Fine."}`) + "\n\n" + `data: {"usage":{"prompt_tokens":` + tokens + `}}`
		_, err := raw(t, always(200, body)).Generate(t.Context(), ask(long), nil)
		equal(t, "cut at "+tokens, err != nil, cut)
	}
}

func TestAFileThatTheServerWouldDropIsRefused(t *testing.T) {
	attach := func(kind string) []agent.Message {
		return []agent.Message{{Role: agent.User, Parts: []agent.Part{{File: &agent.File{MIME: kind, Data: []byte("x")}}}}}
	}
	anthropic := New(Config{"https://api.anthropic.com/v1/", "any", "secret"}) // It is never contacted.
	for _, kind := range []string{"audio/mpeg", "application/pdf"} {
		wantFailure(t, anthropic.checkFiles(attach(kind), quirks{}), agent.Lasting, "OPENAI_MODEL")
	}
	equal(t, "an image", anthropic.checkFiles(attach("image/png"), quirks{}), nil)

	model, server := startAs(t, fakeopenai.OpenAI)
	req := agent.Request{Tools: ask().Tools, Messages: attach("audio/wav")}
	for _, deaf := range []*Model{model, New(Config{server.URL, "anthropic/claude-opus", fakeopenai.Key})} {
		_, err := deaf.Generate(t.Context(), req, nil)
		wantFailure(t, err, agent.Lasting, "OPENAI_MODEL")
	}
	equal(t, "the model is told to expect it", server.Requests()[0].Contains("audio/wav attachment follows"), true)
	for _, kind := range []string{"image/png", "application/pdf"} {
		finish(t, model, agent.Request{Tools: ask().Tools, Messages: attach(kind)})
		equal(t, kind+" sent", server.Requests()[len(server.Requests())-1].Contains(kind+";base64,eA=="), true)
	}
}

func TestAReplyNeedsNoFinishReasonAndNoStream(t *testing.T) {
	_, shown := finish(t, raw(t, always(200, `data: {"choices":[{"delta":{"content":"Hi."}}]}`+"\n\ndata: [DONE]\n\n")), ask())
	equal(t, "shown", shown, "Hi.")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"choices": [{"message": {"content": "Hi.", "reasoning": null}}],
			"usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 50}}`))
	}))
	defer server.Close()
	reply, err := New(Config{server.URL, "local", ""}).Generate(t.Context(), ask(), nil)
	equal(t, "error", err, nil)
	equal(t, "answer", reply.Message.Text(), "Hi.")
	equal(t, "usage, with thinking", reply.Usage, agent.Usage{Input: 10, Output: 40})
}

func TestFailuresWithinAResponsesStreamAreClassified(t *testing.T) {
	for data, kind := range map[string]agent.Kind{
		`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"No."}}}`: agent.TooLong,
		`{"type":"error","error":{"code":"insufficient_quota","message":"No."}}`:                             agent.Quota,
		`{"type":"error","code":"server_error","message":"No."}`:                                             agent.Passing,
		`{"type":"response.refusal.delta","delta":"No."}`:                                                    agent.Blocked,
		`{"type":"response.output_item.done","item":{"type":"message","content":7}}`:                         agent.Garbled,
	} {
		model := raw(t, always(200, "data: "+data+"\n\n"))
		model.known.Store(&quirks{responses: true})
		_, err := model.Generate(t.Context(), ask(), nil)
		wantFailure(t, err, kind, "")
	}
}
