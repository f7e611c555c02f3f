package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
)

// What people do, what the model is scripted to do, and what tests expect of both.

type (
	post    = fakeslack.Message
	request = fakegemini.Request
	reply   = fakegemini.Reply
)

const atChief = "<@" + fakeslack.BotUser + "> "

func (s *services) write(user fakeslack.User, channel, thread, text string) post {
	return s.slack.Say(fakeslack.Post{User: user.ID, Channel: channel, Thread: thread, Text: text})
}

// dm writes to chief and returns its one answer.
func (w *world) dm(user fakeslack.User, text string) post {
	w.t.Helper()
	w.write(user, "", "", text)
	return w.only(w.news())
}

// attach writes to chief with files, and returns all that it then posts.
func (w *world) attach(user fakeslack.User, text string, files ...fakeslack.File) []post {
	w.t.Helper()
	w.slack.Say(fakeslack.Post{User: user.ID, Text: text, Files: files})
	return w.news()
}

// mention starts a thread in a channel and returns chief's one answer.
func (w *world) mention(user fakeslack.User, channel fakeslack.Channel, text string) post {
	w.t.Helper()
	w.write(user, channel.ID, "", atChief+text)
	return w.only(w.news())
}

// command returns the private answer to /chief.
func (w *world) command(user fakeslack.User, text string) post {
	w.t.Helper()
	w.slack.Command(user.ID, general.ID, text)
	answer := w.only(w.news())
	if answer.EphemeralTo != user.ID {
		w.t.Fatalf("the answer to %q is not private: %+v", text, answer)
	}
	return answer
}

// click presses the first button with the label, and returns what chief then posts.
func (w *world) click(user fakeslack.User, on post, label string) []post {
	w.t.Helper()
	w.slack.Click(user.ID, on, w.button(on.Buttons, label))
	return w.news()
}

func (s *services) button(buttons []fakeslack.Button, label string) fakeslack.Button {
	s.t.Helper()
	i := slices.IndexFunc(buttons, func(b fakeslack.Button) bool { return b.Label == label })
	if i < 0 {
		s.t.Fatalf("no %s button among %+v", label, buttons)
	}
	return buttons[i]
}

// now returns a post as it stands.
func (s *services) now(p post) post {
	current, _ := s.slack.Message(p.Channel, p.TS)
	return current
}

func (s *services) only(posts []post) post {
	s.t.Helper()
	return s.exactly(1, posts)[0]
}

func (s *services) exactly(n int, posts []post) []post {
	s.t.Helper()
	if len(posts) != n {
		s.t.Fatalf("got %d posts, want %d:%s", len(posts), n, transcript(posts))
	}
	return posts
}

// in returns the one post that went to a channel.
func (s *services) in(channel string, posts []post) post {
	s.t.Helper()
	return s.only(slices.DeleteFunc(slices.Clone(posts), func(p post) bool { return p.Channel != channel }))
}

func (s *services) mails(n int) []fakesmtp.Mail {
	s.t.Helper()
	mails := s.smtp.Mails()
	if len(mails) != n {
		s.t.Fatalf("got %d mails, want %d: %+v", len(mails), n, mails)
	}
	return mails
}

func transcript(posts []post) string {
	var text strings.Builder
	for _, p := range posts[max(0, len(posts)-20):] {
		fmt.Fprintf(&text, "\n[%s thread=%s only=%s files=%d] %.600s", p.Channel, p.Thread, p.EphemeralTo, len(p.Files), p.Text)
	}
	return text.String()
}

func has(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			t.Errorf("%q should not be in:\n%.3000s", bad, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

var thoughtSignature = regexp.MustCompile(`"thoughtSignature":"[^"]+"`)

// idIn finds an id of the given kind: t for a task, f for a file, and so on.
func (s *services) idIn(kind, text string) string {
	s.t.Helper()
	text = thoughtSignature.ReplaceAllString(text, "") // Base64 can spell an id.
	id := regexp.MustCompile(`\b` + kind + `[2-9][2-9a-z]{3,}\b`).FindString(text)
	if id == "" {
		s.t.Fatalf("no id in: %s", text)
	}
	return id
}

var say = fakegemini.Say

// call is a step with one tool call, whose arguments are formatted as by Sprintf.
func call(tool, args string, values ...any) reply {
	return fakegemini.Calls(fakegemini.Call(tool, fmt.Sprintf(args, values...)))
}

// script has the model take these steps in every turn, and then say "Done."
func (s *services) script(steps ...reply) {
	s.gemini.Script(func(r request) reply {
		if r.Step() < len(steps) {
			return steps[r.Step()]
		}
		return say("Done.")
	})
}

// inTurn has the model give these replies to successive requests, and repeat the last.
func (s *services) inTurn(replies ...reply) {
	var mu sync.Mutex
	s.gemini.Script(func(request) reply {
		mu.Lock()
		defer mu.Unlock()
		next := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return next
	})
}

// hold has the model wait, from the given step on, until the returned function is called or chief hangs up.
func (s *services) hold(step int, then func(request) reply) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	s.gemini.Script(func(r request) reply {
		if r.Step() >= step {
			arrive()
			select {
			case <-released:
			case <-r.Context.Done():
			}
		}
		return then(r)
	})
	return arrived, sync.OnceFunc(func() { close(released) })
}

func (s *services) waitFor(signal <-chan struct{}) {
	s.t.Helper()
	select {
	case <-signal:
	case <-s.deadline().Done():
		s.t.Fatal("the signal never came")
	}
}

func (s *services) lastRequest() request {
	requests := s.gemini.Requests()
	return requests[len(requests)-1]
}

// lastResult is the first tool result in the model's latest request.
func (s *services) lastResult() fakegemini.Result {
	s.t.Helper()
	results := s.lastRequest().Results()
	if len(results) == 0 {
		s.t.Fatalf("the last request has no tool result: %s", s.lastRequest().Raw)
	}
	return results[0]
}

// use has the model call one tool in a DM, and returns the answer and the tool's result.
func (w *world) use(user fakeslack.User, tool, args string, values ...any) (post, fakegemini.Result) {
	w.t.Helper()
	w.script(call(tool, args, values...))
	answer := w.dm(user, "please")
	return answer, w.lastResult()
}

// schedule makes a task in a DM, and returns its receipt and id. The model then answers "Result."
func (w *world) schedule(user fakeslack.User, args string, values ...any) (post, string) {
	w.t.Helper()
	receipt, result := w.use(user, "schedule_task", args, values...)
	if result.Error != "" {
		w.t.Fatal(result.Error)
	}
	w.script(say("Result."))
	return receipt, w.idIn("t", result.Output)
}

// modelCalls returns a function that counts the requests made since.
func (s *services) modelCalls() func() int {
	before := len(s.gemini.Requests())
	return func() int { return len(s.gemini.Requests()) - before }
}
