package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// flow lets chief's clock run until a condition on Slack holds. Previews begin only as time passes.
func (w *world) flow(what string, cond func() bool) {
	w.t.Helper()
	for deadline := w.deadline(); deadline.Err() == nil; {
		w.clock.set(w.clock.Now().Add(time.Second))
		pulse, cancel := context.WithTimeout(deadline, 100*time.Millisecond)
		err := w.slack.Wait(pulse, cond)
		if cancel(); err == nil {
			return
		}
	}
	w.t.Fatalf("waiting for %s; posts: %s", what, transcript(w.slack.Posts()))
}

// streaming waits for an open stream that holds a text.
func (w *world) streaming(text string) post {
	w.t.Helper()
	w.flow(text, func() bool { found := w.with(text); return len(found) > 0 && found[0].Streaming })
	return w.with(text)[0]
}

// halting is a reply that waits after its first piece until it is released.
func (s *services) halting(pieces ...string) (_ reply, release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	return fakegemini.Stream(pieces, func(int) { <-released }), release
}

// finished returns the one post, which must be complete and marked as a delivery's.
func (w *world) finished() post {
	w.t.Helper()
	answer := w.only(w.news())
	if answer.Streaming || answer.Metadata.EventType == "" {
		w.t.Errorf("the answer is unfinished: %+v", answer)
	}
	return answer
}

func cards(p post) string {
	var lines []string
	for _, card := range p.Cards {
		lines = append(lines, card.Title+" = "+card.Status)
	}
	return strings.Join(lines, "\n")
}

func TestAnAnswerThatIsReadyAtOnceIsSimplyPosted(t *testing.T) {
	w := newWorld(t)
	w.script(call("todo", `{"action": "add", "text": "milk"}`), say("Added."))
	has(t, w.dm(ana, "add milk").Text, "Added.")
	equal(t, "streams", w.slack.Calls("chat.startStream"), 0)
}

func TestASlowAnswerStreamsWithACardForEachCall(t *testing.T) {
	w := newWorld(t)
	slow, release := w.halting("The first half, ", "and the second.")
	w.script(fakegemini.Calls(
		fakegemini.Call("todo", `{"action": "add", "text": "milk"}`), fakegemini.Call("read_page", `{"url": "https://made-up.example/"}`)), slow)
	w.write(ana, general.ID, "", atChief+"go")
	preview := w.streaming("The first half")
	release()
	answer := w.finished()
	equal(t, "the message", answer.TS, preview.TS)
	has(t, answer.Text, "The first half, and the second.", "milk")
	equal(t, "cards", cards(answer), "Todos: add = complete\nReading: https://made-up.example/ = error")
	w.click(ana, answer, "Undo")
	has(t, w.now(answer).Text, "The first half, and the second.", "Undone")
}

func TestAMentionCannotBePutTogetherAcrossChunks(t *testing.T) {
	w := newWorld(t)
	pieces, next := []string{"one <", "!chan", "nel> two <@", "UBEN> three ", "end"}, make(chan struct{})
	w.script(fakegemini.Stream(pieces, func(sent int) {
		if sent != 2 {
			<-next
		}
	}))
	w.write(ana, general.ID, "", atChief+"go")
	for _, word := range []string{"one", "two", "three"} {
		equal(t, "pings", len(w.streaming(word).Pings), 0)
		next <- struct{}{}
	}
	equal(t, "pings", len(w.finished().Pings), 0)
}

func TestWithdrawnTextIsRewritten(t *testing.T) {
	w := newWorld(t)
	slow, release := w.halting("I'll remind you ", "at four.")
	w.inTurn(slow, say("I cannot do that."))
	w.write(ana, "", "", "nudge me at 4 about the lease")
	w.streaming("I'll remind you")
	release()
	equal(t, "the answer", w.finished().Text, "I cannot do that.")
}

func TestAStreamRollsOverBeforeSlackEndsIt(t *testing.T) {
	w := newWorld(t)
	next := make(chan struct{})
	w.script(fakegemini.Stream([]string{"early ", "late ", "last"}, func(int) { <-next }))
	w.write(ana, "", "", "go")
	first := w.streaming("early")
	w.clock.set(first.Posted.Add(245 * time.Second))
	w.await("the stop", func() bool { return w.slack.Calls("chat.stopStream") == 1 })
	next <- struct{}{}
	if w.streaming("late").TS == first.TS {
		t.Error("the old stream went on")
	}
	close(next)
	equal(t, "the answer", w.finished().Text, "early late last")
}

func TestNoFaultOfAStreamLosesOrDoublesTheAnswer(t *testing.T) {
	faults := map[string]fakeslack.Fault{
		"refused": {Error: "channel_type_not_supported"}, "limited": {RetryAfter: 30 * time.Second},
		"lost before": {Drop: true}, "lost after": {Drop: true, After: true},
	}
	for _, method := range []string{"chat.startStream", "chat.appendStream", "chat.stopStream", "chat.update"} {
		for name, fault := range faults {
			if name == "refused" && method != "chat.startStream" {
				continue
			}
			t.Run(method+" "+name, func(t *testing.T) { answerDespite(newWorld(t), method, fault) })
		}
	}
}

func answerDespite(w *world, method string, fault fakeslack.Fault) {
	w.slack.FailNext(method, fault)
	if method == "chat.update" {
		w.slack.FailNext("chat.appendStream", fakeslack.Fault{Error: "msg_too_long"})
	}
	next := make(chan struct{})
	w.script(fakegemini.Stream([]string{"one ", "two ", "three"}, func(int) { <-next }))
	w.write(ana, "", "", "go")
	w.flow("a start", func() bool { return w.slack.Calls("chat.startStream") > 0 })
	next <- struct{}{}
	w.flow("an append", func() bool { return method == "chat.startStream" || w.slack.Calls("chat.appendStream") > 0 })
	close(next)
	equal(w.t, "the answer", w.finished().Text, "one two three")
	equal(w.t, "model calls", len(w.gemini.Requests()), 1)
}

func TestAHangingStreamDoesNotHoldUpTheAnswer(t *testing.T) {
	w := newWorld(t)
	slow, release := w.halting("one ", "two")
	w.script(slow)
	hung, free := make(chan struct{}), make(chan struct{})
	defer close(free)
	w.slack.AfterCall(func(c fakeslack.Call) {
		if c.Method == "chat.startStream" {
			close(hung)
			<-free
		}
	})
	w.write(ana, "", "", "go")
	w.streaming("one")
	w.waitFor(hung)
	release()
	equal(t, "the answer", w.finished().Text, "one two")
}

func TestAStreamCutOffByARestartIsRewritten(t *testing.T) {
	w := newWorld(t)
	slow, _ := w.halting("A first attempt ", "never ends.")
	w.inTurn(slow, say("The real answer."))
	w.write(ana, "", "", "go")
	preview := w.streaming("A first attempt")
	w.restart()
	answer := w.finished()
	equal(t, "the answer", answer.Text, "The real answer.")
	equal(t, "the message", answer.TS, preview.TS)
}

func TestWhenStreamsAreSpentAnswersArePosted(t *testing.T) {
	w := newWorld(t)
	w.slack.RateLimits(true)
	slow, release := w.halting("Hello ", "there.")
	w.script(slow)
	const people = 30
	for i := range people {
		user := fakeslack.User{ID: fmt.Sprint("UP", i), Name: "P", Zone: "UTC"}
		w.slack.AddUser(user)
		w.write(user, "", "", "hi")
	}
	w.flow("streams", func() bool { return w.slack.Calls("chat.startStream") >= 5 })
	release()
	for _, answer := range w.exactly(people, w.news()) {
		equal(t, "an answer", answer.Text, "Hello there.")
	}
	if n := w.slack.Calls("chat.startStream"); n > 20 {
		t.Errorf("%d streams were begun", n)
	}
}

func TestAnAnswerGetsOutWhilePostingIsLimited(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{RetryAfter: time.Minute})
	w.script(say("Here."))
	w.write(ana, "", "", "hi")
	answer := w.finished()
	equal(t, "the answer", answer.Text, "Here.")
	equal(t, "its time", answer.Posted, epoch)
}

// oddMarkdown is a text of numbered words, in whatever structures, some far past Slack's limits.
func oddMarkdown(random *rand.Rand) (text string) {
	words := 0
	run := func(n int, separator string) string {
		parts := make([]string, 1+random.IntN(n))
		for i := range parts {
			parts[i], words = fmt.Sprintf("w%dx", words), words+1
		}
		return strings.Join(parts, separator)
	}
	blocks := []func() string{
		func() string { return run(40, " ") },
		func() string { return run(2500, " é ") },
		func() string { return "# " + run(60, "\n\n## ") },
		func() string { return "- " + run(300, "\n  - ") },
		func() string { return "```go\n" + run(1500, " <!here>\n") + "\n```" },
		func() string { return "| a | b |\n|---|---|\n| " + run(300, " | 1 |\n| ") + " | 2 |" },
		func() string { return "> " + run(50, " **<@UBEN> & [x](y)\n> ") },
		func() string { return run(70, "\n\n---\n\n") },
	}
	for range 1 + random.IntN(6) {
		text += blocks[random.IntN(len(blocks))]() + "\n\n"
	}
	return text
}

func TestAnyModelTextArrivesWhole(t *testing.T) {
	word := regexp.MustCompile(`w\d+x`)
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 5))
			text := oddMarkdown(random)
			cut := strings.LastIndex(text[:len(text)*3/4], "w")
			slow, release := w.halting(text[:cut]+" ", text[cut:])
			w.script(slow)
			w.write(ana, general.ID, "", atChief+"go")
			for pulses := seed % 3 * 4; pulses > 0; pulses-- { // Not a wait: this picks how much has been streamed.
				w.clock.set(w.clock.Now().Add(time.Second))
				time.Sleep(250 * time.Millisecond)
			}
			release()
			var got []string
			for _, p := range w.news() {
				got = append(got, word.FindAllString(p.Text, -1)...)
				if p.Streaming || len(p.Pings) > 0 {
					t.Errorf("streaming %v, pings %v", p.Streaming, p.Pings)
				}
			}
			if want := word.FindAllString(text, -1); !slices.Equal(got, want) {
				t.Errorf("got %d words, want %d", len(got), len(want))
			}
		})
	}
}
