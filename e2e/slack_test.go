package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/e2e/fakeslack"
)

func TestOneMentionGetsOneAnswerHoweverOftenItArrives(t *testing.T) {
	w := newWorld(t)
	asked := w.write(ana, general.ID, "", atChief+"hello") // as a message and as an app_mention
	equal(t, "thread", w.only(w.news()).Thread, asked.TS)
	w.restart()
	w.slack.Redeliver(asked)
	w.exactly(0, w.news())
	equal(t, "model calls", len(w.gemini.Requests()), 1)
	equal(t, "prompt", w.lastRequest().Prompt(), "hello")
}

func TestChiefFollowsItsThreadsAndStaysOutOfOthers(t *testing.T) {
	w := newWorld(t)
	thread := w.mention(ana, general, "plan the offsite").Thread
	elsewhere := w.write(ben, general.ID, "", "lunch?")
	w.write(ana, general.ID, elsewhere.TS, "yes, a private matter")
	for _, text := range []string{"<@UANA> what do you think?", "Hey <@UANA>, Lisbon?", "Could work, <@UANA>?", "Good. <@UANA> can you book?", "<!here> look"} {
		w.write(ben, general.ID, thread, text)
	}
	w.exactly(0, w.news())

	w.write(ben, general.ID, thread, atChief+"now add a slot for <@UANA>")
	equal(t, "thread", w.only(w.news()).Thread, thread)
	equal(t, "prompt", w.lastRequest().Prompt(), "now add a slot for @Ana")
	has(t, string(w.lastRequest().Raw), "plan the offsite", "Ben: Hey @Ana, Lisbon?", "Ana has the id UANA", "Ben writes:")
	lacks(t, string(w.lastRequest().Raw), "private matter")
	equal(t, "times the first message is in the request", strings.Count(string(w.lastRequest().Raw), "plan the offsite"), 1)
}

func TestAMentionInAnExistingThreadSeesWhoSaidWhat(t *testing.T) {
	w := newWorld(t)
	root := w.write(ben, general.ID, "", "Should we move to R&amp;D's <https://example.org/plan|plan>?")
	for i := range 230 {
		w.write(ana, general.ID, root.TS, fmt.Sprintf("point %d.", i))
	}
	w.write(ana, general.ID, root.TS, atChief+"summarise")
	w.only(w.news())
	r := w.lastRequest()
	for _, want := range []string{"Ben: Should we move to R&D's plan (https://example.org/plan)?", "Ana: point 229.", "older messages are left out"} {
		equal(t, want, r.Contains(want), true)
	}
}

func TestThePersonSeesThatChiefIsWorking(t *testing.T) {
	w := newWorld(t)
	_, release := w.hold(0, func(request) reply { return say("Here.") })
	first, queued := w.write(ana, "", "", "one"), w.write(ana, "", "", "two")
	w.await("the reactions", func() bool { return len(w.now(first).Reactions) == 1 && len(w.now(queued).Reactions) == 1 })
	release()
	w.only(w.news())
	w.await("the reactions to go", func() bool { return len(w.now(first).Reactions)+len(w.now(queued).Reactions) == 0 })
}

func TestAConversationKeepsItsOrderAndHoldsUpNobodyElse(t *testing.T) {
	w := newWorld(t)
	held, release := make(chan struct{}), make(chan struct{})
	w.gemini.Script(func(r request) reply {
		if r.Prompt() == "slow" {
			close(held)
			<-release
		}
		return say("Re: " + r.Prompt())
	})
	root := w.write(ana, general.ID, "", atChief+"slow")
	w.write(ben, general.ID, root.TS, atChief+"second")
	w.waitFor(held)
	w.write(ben, "", "", "other")
	w.write(ana, "", "", "!tasks")
	w.await("Ben's answer and the command's", func() bool { return len(w.slack.Posts()) == 2 })
	w.unread()
	close(release)
	posts := w.exactly(2, w.news())
	equal(t, "order", posts[0].Text+", "+posts[1].Text, "Re: slow, Re: second")
	equal(t, "the second saw the first's answer", w.lastRequest().Contains("Re: slow"), true)
}

func TestAReplyInAnOldThreadOfADMIsAboutThatThread(t *testing.T) {
	w := newWorld(t)
	old := w.dm(ana, "about apples")
	w.dm(ana, "about pears")
	equal(t, "a new message sees the DM", w.lastRequest().Contains("about apples"), true)
	w.write(ana, "", old.Thread, "shorter")
	w.only(w.news())
	has(t, string(w.lastRequest().Raw), "about apples")
	lacks(t, string(w.lastRequest().Raw), "about pears")
}

func TestALongAnswerArrivesWholeOnceAndWithinSlacksLimits(t *testing.T) {
	w := newWorld(t)
	w.slack.RateLimits(true)
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "## Part %d\n\nmark-%d-end %s\n\n", i, i, strings.Repeat("lorem ", 20))
	}
	w.script(say(text.String()))
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{})
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Drop: true, After: true})
	w.write(ana, "", "", "write a lot")
	var all strings.Builder
	for _, p := range w.news() {
		all.WriteString(p.Text + "\n")
	}
	last := -1
	for i := range 300 {
		mark := fmt.Sprintf("mark-%d-end", i)
		if at := strings.Index(all.String(), mark); strings.Count(all.String(), mark) != 1 || at < last {
			t.Fatalf("%s came %d times, or out of order", mark, strings.Count(all.String(), mark))
		} else {
			last = at
		}
	}
}

func TestTextNeverPingsOrUnfurls(t *testing.T) {
	w := newWorld(t)
	const loud = "<!channel> <!here> @everyone <@UBEN> <!subteam^S1> https://example.org/x"
	w.script(call("schedule_task", `{"title": %q, "instructions": %q, "mode": "remind", "in": "1h"}`, loud, loud+"!"), say(loud))
	answer := w.mention(ana, general, "shout")
	equal(t, "pings", len(answer.Pings), 0)
	equal(t, "unfurls", answer.Unfurls, false)
	reminder := w.only(w.travel("2027-01-05 10:00"))
	equal(t, "the reminder's pings", strings.Join(slices.Compact(reminder.Pings), ","), ana.ID)
	equal(t, "the reminder unfurls", reminder.Unfurls, false)
}

func TestAPostSurvivesEachKindOfFaultOnce(t *testing.T) {
	for name, fault := range map[string]fakeslack.Fault{
		"rate limit":             {RetryAfter: 30 * time.Second},
		"server error":           {Status: http.StatusServiceUnavailable},
		"error after the effect": {Error: "fatal_error", After: true},
		"lost request":           {Drop: true},
		"lost answer":            {Drop: true, After: true},
		"blocks refused":         {Error: "invalid_blocks"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.slack.FailNext("chat.postMessage", fault)
			w.slack.FailNext("chat.startStream", fault) // The other way out, under a rate limit.
			answer := w.dm(ana, "hi")
			equal(t, "text", answer.Text, "OK.")
			equal(t, "model calls", len(w.gemini.Requests()), 1)
			if waited := answer.Posted.Sub(epoch); waited < fault.RetryAfter {
				t.Errorf("posted after %v, before Retry-After", waited)
			}
		})
	}
}

func TestALostAnswerToADeletedParentIsFoundInTheChannel(t *testing.T) {
	w := newWorld(t)
	reached, release := w.hold(0, func(request) reply { return say("Here.") })
	parent := w.write(ben, general.ID, "", "lunch?")
	asked := w.write(ana, general.ID, parent.TS, atChief+"hi")
	w.waitFor(reached)
	w.must(w.slack.WaitAcked(w.deadline()))
	w.slack.Silence() // chief does not hear of the deletions.
	w.slack.Delete(general.ID, asked.TS)
	w.slack.Delete(general.ID, parent.TS)
	w.slack.GiveUp()
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Drop: true, After: true})
	release()
	equal(t, "thread", w.only(w.news()).Thread, "")
}

func TestAnUploadSurvivesAFaultAtEachStepOnce(t *testing.T) {
	for _, method := range []string{"files.getUploadURLExternal", "upload", "files.completeUploadExternal"} {
		for _, after := range []bool{false, true} {
			t.Run(fmt.Sprint(method, after), func(t *testing.T) {
				w := newWorld(t)
				w.slack.FailNext(method, fakeslack.Fault{Drop: true, After: after})
				w.script(call("create_document", `{"title": "Plan", "markdown": "Step one."}`))
				w.write(ana, "", "", "write a plan")
				has(t, string(w.exactly(2, w.news())[0].Files[0].Data), "Step one.")
			})
		}
	}
}

func TestADocumentThatCannotBeUploadedArrivesAsText(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("files.getUploadURLExternal", fakeslack.Fault{Error: "file_uploads_disabled"})
	w.script(call("create_document", `{"title": "Plan", "markdown": "Step one."}`))
	w.write(ana, "", "", "write a plan")
	has(t, transcript(w.exactly(2, w.news())), "Done.", "does not allow uploads", "Step one.")
}

func TestPostsToAChannelArePaced(t *testing.T) {
	w := newWorld(t)
	w.slack.RateLimits(true)
	for i := range 12 {
		w.command(ana, fmt.Sprintf("remind tomorrow to do thing %d", i))
	}
	w.exactly(12, w.travel("2027-01-06 08:00"))
	equal(t, "calls, refused ones included", w.slack.Calls("chat.postMessage"), 12)
}

func (w *world) probe(path string) int {
	w.t.Helper()
	resp, err := http.Get("http://" + w.app.Addr.String() + path)
	w.must(err)
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestASilentSocketIsReplaced(t *testing.T) {
	w := newIdleWorld(t)
	w.silence = 3 * time.Second
	w.slack.PingEvery(50 * time.Millisecond)
	w.start()
	w.dm(ana, "hi")
	equal(t, "/readyz", w.probe("/readyz"), http.StatusOK)

	redialled, allow := make(chan struct{}), make(chan struct{})
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method == "apps.connections.open" {
			close(redialled)
			<-allow
		}
		return nil
	})
	w.slack.Silence()
	w.waitFor(redialled)
	equal(t, "/readyz while silent", w.probe("/readyz"), http.StatusServiceUnavailable)
	equal(t, "/healthz while silent", w.probe("/healthz"), http.StatusOK)
	close(allow)
	w.await("one new socket", func() bool { open, total := w.slack.Connections(); return open == 1 && total == 2 })
	w.mention(ana, general, "still there?")
	equal(t, "/readyz afterwards", w.probe("/readyz"), http.StatusOK)
}

func TestMessagesAroundAReconnectAreAnsweredOnce(t *testing.T) {
	w := newWorld(t)
	for _, reason := range []string{"refresh_requested", ""} {
		w.write(ana, "", "", "before")
		w.slack.Disconnect(reason)
		w.write(ben, "", "", "after")
		w.exactly(2, w.news())
	}
}

func TestEventsThatAreNotRequestsAreAcknowledgedAndIgnored(t *testing.T) {
	w := newWorld(t)
	dm := w.slack.DM(ana.ID)
	for _, event := range []string{
		`{"type": "never_heard_of_it"}`,
		`{"type": "message", "subtype": "message_changed", "channel": "` + dm + `", "channel_type": "im", "ts": "1.000001", "message": {"user": "UANA", "text": "hi"}}`,
		`{"type": "message", "subtype": "bot_message", "bot_id": "BOTHER", "text": "hi", "channel": "` + dm + `", "channel_type": "im", "ts": "1.000002"}`,
		`{"type": "message", "subtype": "channel_join", "user": "UANA", "text": "` + atChief + `", "channel": "CGENERAL", "ts": "1.000003"}`,
		`{"type": "message", "text": 7}`,
	} {
		w.slack.Emit(event)
	}
	w.exactly(0, w.news())
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}

func TestCommandsAreAnsweredPrivatelyAndStayOutOfTheHistory(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind tomorrow to see the dentist")
	thread := w.mention(ana, general, "hello").Thread
	w.write(ana, general.ID, thread, "!tasks")
	list := w.only(w.news())
	equal(t, "reader", list.EphemeralTo, ana.ID)
	has(t, list.Text, "see the dentist")
	equal(t, "a command at the top level", w.mention(ana, general, "!help").EphemeralTo, ana.ID)
	has(t, w.dm(ana, "!TASKS").Text, "see the dentist")
	has(t, w.command(ana, "").Text, "/chief tasks")
	has(t, w.command(ana, "frobnicate").Text, `no command "frobnicate"`)

	w.write(ana, general.ID, thread, "and now?")
	w.only(w.news())
	lacks(t, string(w.lastRequest().Raw), "dentist", "!tasks")
	equal(t, "model calls", len(w.gemini.Requests()), 2)
}

func TestACommandWhoseReplyAddressFailsIsAnsweredInTheDM(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("response_url", fakeslack.Fault{Status: http.StatusNotFound, Error: "expired_url"})
	w.slack.FailNext("chat.postEphemeral", fakeslack.Fault{Error: "channel_not_found"})
	w.slack.Command(ana.ID, general.ID, "tasks")
	has(t, w.in(w.slack.DM(ana.ID), w.news()).Text, "You have no tasks")
}

func TestAnOversizedMessageIsRefused(t *testing.T) {
	w := newWorld(t)
	has(t, w.dm(ana, strings.Repeat("x", 40_001)).Text, "at most 40,000 characters")
	equal(t, "model calls", len(w.gemini.Requests()), 0)
}
