package openai

import (
	"context"
	"strings"
	"testing"

	"chief/agent"
	"chief/e2e/fakeopenai"
)

// shownBy returns the pieces of a reply that a person would see.
func shownBy(model *Model) (shown []string) {
	_, _ = model.Generate(context.Background(), ask(), func(delta string) { shown = append(shown, delta) }) // A failure shows nothing.
	return shown
}

func TestEvenTheFirstReplyShowsNoReasoningThatLacksAnOpeningTag(t *testing.T) {
	const end = `{"content":"\n</think>\n\nYes."}`
	for _, c := range []struct{ asked, answering, first, second string }{
		{"local", "", "Ok", "ay, she wants a yes."},
		{"local", "", "\nThe user", " asks."},
		{"local", "", "嗯", "，好。"},
		{"Qwen3-30B-A3B-Thinking-2507", "", "Greeting", " only."},
		{"local", "deepseek-ai/DeepSeek-R1", "Greeting", " only."},
	} {
		body := events("stop", `{"content":`+string(encode(c.first))+`}`, `{"content":"`+c.second+`"}`, end)
		model := raw(t, always(200, strings.ReplaceAll(body, `"error":null`, `"model":"`+c.answering+`"`)))
		model.name = c.asked
		equal(t, c.first, shownBy(model), []string{"Yes."})
	}
}

func TestAModelThatHasAnsweredPlainlyOrReasonsApartIsStreamed(t *testing.T) {
	answer := []string{`{"content":"Okay"}`, `{"content":", done."}`}
	plain := raw(t, always(200, events("stop", answer...)))
	equal(t, "the first reply", shownBy(plain), []string{"Okay, done."})
	equal(t, "the second", shownBy(plain), []string{"Okay", ", done."})
	for _, reasoning := range []string{`{"reasoning_content":"Hm."}`, `{"content":"<think>Hm.</think>"}`} {
		model := raw(t, always(200, events("stop", append([]string{reasoning}, answer...)...)))
		model.name = "qwen3"
		equal(t, reasoning, shownBy(model), []string{"Okay", ", done."})
	}
}

func TestAReplyThatIsStoppedOrBreaksOffStillCounts(t *testing.T) {
	said := strings.Repeat("word", 100)
	model, _ := start(t, func(r fakeopenai.Request) fakeopenai.Reply {
		return fakeopenai.Stream([]string{said, "more"}, func(n int) {
			if n > 0 {
				<-r.Context.Done()
			}
		})
	})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	request := ask(agent.Text(agent.User, strings.Repeat("word", 1000)))
	stopped, stopErr := model.Generate(ctx, request, func(string) { stop() })
	broken, breakErr := raw(t, always(200, events("", `{"content":"`+said+`"}`)+"\n\ndata: {\"cho")).Generate(t.Context(), request, nil)
	for _, reply := range []agent.Reply{stopped, broken} {
		if stopErr == nil || breakErr == nil || reply.Usage.Input < 1000 || reply.Usage.Output < 100 {
			t.Errorf("got %+v after %v and %v", reply.Usage, stopErr, breakErr)
		}
	}
	refused, _ := raw(t, always(503, "busy")).Generate(t.Context(), request, nil)
	equal(t, "the usage of a refusal", refused.Usage, agent.Usage{})
}
