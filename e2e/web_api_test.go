package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/api"
	"chief/bot"
	"chief/bot/web"
	"chief/e2e/fakegemini"
	"chief/features/documents"
	"chief/features/todos"
	"chief/scheduler"
	"chief/storage/queue"
)

func TestWithoutSlackOrAModelRemindersTodosAndCommandsWork(t *testing.T) {
	w := newWorld(t, withoutSlack, withoutModel, settings{"CHIEF_OWNER_EMAIL": "me@team.example", "CHIEF_TIMEZONE": "Asia/Tokyo"})
	me := w.localOwner()
	reply, receipt := me.tell("", "remind me at 7pm to stretch")
	has(t, me.toJSON(receipt.Cards), "Scheduled: stretch", "19:00 (Asia/Tokyo)")
	me.tell(reply.Chat, "/chief remind by email at 7pm to call Sam")
	me.tell(reply.Chat, "!remind every day at 7pm to water the plants")
	me.tell(reply.Chat, "/chief todo book the venue")
	equal(t, "todo", itemsOf[todos.TodoView](me, "/todos")[0].Text, "book the venue")
	failed, answer := me.tell(reply.Chat, "what is new?")
	equal(t, "state", failed.State, queue.Failed)
	has(t, answer.Text, "GEMINI_API_KEY")
	has(t, me.gets(http.StatusUnprocessableEntity, "POST /tasks", `{"instructions": "x", "when": "tomorrow", "mode": "run"}`), "body.mode")

	w.travel("2027-01-05 10:00")
	w.restart()
	equal(t, "mail", w.mails(1)[0].To[0], "me@team.example")
	for chat, text := range map[string]string{reply.Chat: "Reminder: stretch", web.Inbox: "Reminder: water the plants"} {
		latest := itemsOf[web.Message](me, "/chats/"+chat+"/messages")[0]
		equal(t, "reminder", latest.Text, text)
		equal(t, "unread", fetchJSON[web.Chat](me, "GET /chats/"+chat, "").Unread, 1)
		me.gets(http.StatusNoContent, "POST /chats/"+chat+"/read", fmt.Sprintf(`{"through": %d}`, latest.ID))
		equal(t, "unread", fetchJSON[web.Chat](me, "GET /chats/"+chat, "").Unread, 0)
		me.gets(http.StatusOK, "POST /clicks", me.toJSON(latest.Cards[0].Buttons[1]))
		has(t, itemsOf[web.Message](me, "/chats/"+chat+"/messages")[0].Cards[0].Outcome, "Snoozed until")
	}

	me.gets(http.StatusNoContent, "DELETE /chats/"+reply.Chat, "")
	w.travel("2027-01-05 11:00")
	has(t, me.gets(http.StatusOK, "GET /chats/inbox/messages", ""), "Reminder: stretch")
}

func TestAStreamedAnswerCarriesItsTextCallsAndUsage(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me, long := w.localOwner(), strings.Repeat("é<", 2000)
	w.script(
		call("plan", `{"goal": "Tidy up", "steps": [{"title": "Add it"}]}`),
		call("todo", `{"action": "add", "text": "milk"}`).WithText("One moment."),
		call("todo", `{"action": "complete", "id": "nothing"}`),
		say(long),
	)
	stream := me.listen("POST /messages/stream", `{"text": "add milk"}`)
	done := stream.upTo(web.Done)
	equal(t, "state", done.State, queue.Done)
	var kinds []string
	var text string
	for _, e := range stream.seen {
		if kinds = append(kinds, string(e.Kind)); e.Kind == web.Wrote {
			text = text[:e.Offset] + e.Text
		}
	}
	equal(t, "events", strings.Join(slices.Compact(kinds), " "),
		"accepted usage plan text usage tool_call tool_result usage tool_call tool_result text usage message done")
	answer := stream.seen[len(stream.seen)-2].Message
	equal(t, "streamed text", text, long)
	equal(t, "stored text", answer.Markdown, long+"\n\n**Not all of this was done:** a change to a todo was refused.")
	has(t, me.toJSON(answer.Steps), `"status":"done"`, `"status":"failed"`, "was not found")
	has(t, me.toJSON(answer.Cards), "Plan: Tidy up", "Todo added: milk")

	me.tell(done.Chat, "and then?")
	equal(t, "the chat is remembered", w.lastRequest().Contains("add milk"), true)
	me.tell("", "hello")
	equal(t, "another chat knows it", w.lastRequest().Contains("add milk"), false)
}

func TestEverySignalFitsANotification(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me, wide := w.localOwner(), strings.Repeat("<", 150)
	signals, cancel := w.app.Store.Subscribe(web.OwnerID)
	w.script(
		call("plan", `{"goal": %q, "steps": [%s]}`, wide, strings.Join(slices.Repeat([]string{`{"title": "` + wide + `", "status": "in_progress"}`}, 20), ",")),
		call("todo", `{"action": "complete", "id": %q}`, strings.Repeat(wide, 20)),
		say(strings.Repeat(wide, 100)),
	)
	me.tell("", "go")
	cancel()
	var all strings.Builder
	for signal := range signals {
		if all.Write(signal); len(signal) > 7000 {
			t.Errorf("a signal has %d bytes: %.100s", len(signal), signal)
		}
	}
	has(t, all.String(), `"kind":"plan"`, `"kind":"tool_result"`, `"kind":"text"`)
}

func TestASlowAnswerWaitsUnread(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	for _, took := range []time.Duration{time.Second, time.Minute} {
		w.gemini.Script(func(request) reply { w.clock.set(w.clock.Now().Add(took)); return say("Here.") })
		_, answer := me.tell("", "research it")
		equal(t, "unread after "+took.String(), answer.Unread, took == time.Minute)
	}
}

func TestAChatCanBeStoppedAndOutlivesARestart(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	steps := func(r request) reply {
		if r.Step() == 0 {
			return call("todo", `{"action": "add", "text": "milk"}`)
		}
		return say("Finished.")
	}
	reached, _ := w.hold(1, steps)
	chat := fetchJSON[web.Reply](me, "POST /messages?async=true", `{"text": "work"}`).Chat
	w.waitFor(reached)
	equal(t, "step", fetchJSON[web.Chat](me, "GET /chats/"+chat, "").Working[0].Steps[0].Title, "Todos: add")
	me.gets(http.StatusConflict, "DELETE /chats/"+chat, "")
	me.gets(http.StatusNoContent, "POST /chats/"+chat+"/stop", "")
	w.settle()
	has(t, itemsOf[web.Message](me, "/chats/"+chat+"/messages")[0].Text, "Stopped.")

	reached, _ = w.hold(1, steps)
	keyed := me.sending("Idempotency-Key", "again")
	keyed.gets(http.StatusAccepted, "POST /messages?async=true", `{"text": "work"}`)
	w.waitFor(reached)
	w.stop()
	w.gemini.Script(steps)
	w.start()
	reply, answer := keyed.tell("", "work")
	equal(t, "answer", answer.Markdown, "Finished.")
	equal(t, "messages", len(itemsOf[web.Message](me, "/chats/"+reply.Chat+"/messages")), 2)
	equal(t, "todos", len(itemsOf[todos.TodoView](me, "/todos")), 2)
}

func TestAPostWithAnIdempotencyKeyIsAcceptedOnce(t *testing.T) {
	w := newWorld(t)
	w.script(say("Hello."))
	her, calls := w.member(ana), w.modelCalls()
	for route, body := range map[string]string{
		"POST /messages": `{"text": "hi"}`, "POST /todos": `{"text": "milk"}`, "POST /tasks": `{"instructions": "x", "when": "tomorrow"}`,
	} {
		answers, keyed := make([]string, 5), her.sending("Idempotency-Key", route)
		var racing sync.WaitGroup
		for i := range answers {
			racing.Go(func() { answers[i] = keyed.fetch(inAPI(route), body).body })
		}
		racing.Wait()
		equal(t, route+": different answers", len(slices.Compact(answers)), 1)
	}
	equal(t, "model calls", calls(), 1)
	equal(t, "todos", len(itemsOf[todos.TodoView](her, "/todos")), 1)
	equal(t, "tasks", len(itemsOf[scheduler.TaskView](her, "/tasks")), 1)
	has(t, her.sending("Idempotency-Key", "POST /todos").gets(http.StatusUnprocessableEntity, "POST /todos", `{"text": "eggs"}`), "header.Idempotency-Key")
	has(t, w.member(ben).sending("Idempotency-Key", "POST /todos").gets(http.StatusCreated, "POST /todos", `{"text": "eggs"}`), "eggs")
}

func TestProblemsNameTheirField(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	for _, c := range []struct{ route, body, want string }{
		{"POST /tasks", `{"instructions": "x", "when": "now and then"}`, `"body.when"`},
		{"POST /tasks", `{"instructions": "x"}`, "when"},
		{"POST /tasks", `{"instructions": "x", "when": "tomorrow", "deliver_to": "email"}`, `"body.deliver_to"`},
		{"POST /todos", `{"text": " "}`, `"body.text"`},
		{"POST /todos", `{"text": "x", "due": "whenever"}`, `"body.due"`},
		{"POST /todos", `{"text": "x", "colour": "red"}`, `"body.colour"`},
		{"POST /messages", `{"text": ""}`, `"body.text"`},
		{"POST /messages", `{"text": "` + strings.Repeat("a", bot.MaxMessage+1) + `"}`, `"body.text"`},
		{"POST /messages", me.toJSON(web.NewMessage{Files: slices.Repeat([]web.Upload{{Name: "a", Data: []byte("a")}}, bot.MaxFiles+1)}), `"body.files"`},
		{"GET /todos?limit=0", "", `"query.limit"`},
		{"GET /todos?lmit=5", "", `"query.lmit"`},
	} {
		got := me.fetch(inAPI(c.route), c.body)
		equal(t, c.route, fmt.Sprint(got.status, " ", got.header.Get("Content-Type")), "422 application/problem+json")
		has(t, got.body, c.want)
		lacks(t, got.body, "aaaa")
	}
	me.gets(http.StatusRequestEntityTooLarge, "POST /todos", `{"text": "`+strings.Repeat("a", 1<<20)+`"}`)
	has(t, me.gets(http.StatusNotFound, "GET /nothing", ""), "/docs")
}

func TestMessagesAndStreamsAreLimitedPerPerson(t *testing.T) {
	w := newWorld(t)
	her := w.member(ana)
	again, refused := her.sending("Idempotency-Key", "one"), httpAnswer{}
	for sent := 0; refused.status != http.StatusTooManyRequests && sent < 500; sent++ {
		refused = again.fetch(inAPI("POST /messages?async=true"), `{"text": "!help"}`)
	}
	has(t, refused.body+refused.header.Get("Retry-After"), "Too many messages", "\n1")
	for range 50 {
		her.listen("GET /events", "")
	}
	her.gets(http.StatusTooManyRequests, "GET /events", "")
	w.member(ben).tell("", "!help")
}

func TestListsPageWithoutGapsOrRepeats(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	for n := range 5 {
		me.tell("", fmt.Sprintf("!todo item %d", n))
		me.tell(web.Inbox, fmt.Sprintf("!remind in %d hours to stretch", n+1))
	}
	type item struct{ ID any }
	for path, want := range map[string]int{"/todos": 5, "/tasks": 5, "/chats": 6, "/chats/inbox/messages": 10, "/documents": 0} {
		for limit := 1; limit <= 5; limit += 2 {
			var paged []item
			for page := (api.Page[item]{}); page.Items == nil || page.Next != 0; paged = append(paged, page.Items...) {
				page = fetchJSON[api.Page[item]](me, fmt.Sprintf("GET %s?limit=%d&cursor=%d", path, limit, page.Next), "")
			}
			if whole := itemsOf[item](me, path); len(whole) != want || !slices.Equal(paged, whole) {
				t.Errorf("%s by %d: got %v, want the %d of %v", path, limit, paged, want, whole)
			}
		}
	}
}

func TestATaskIsManagedAndAccountedFor(t *testing.T) {
	w := newWorld(t)
	her := w.member(ana)
	task := fetchJSON[scheduler.TaskView](her, "POST /tasks", `{"title": "digest", "instructions": "List my todos", "when": "every weekday at 8am", "mode": "run"}`)
	path := "/tasks/" + task.ID
	her.gets(http.StatusNotFound, "DELETE /tasks/digest", "")
	has(t, w.command(ana, "tasks").Text, task.ID)
	has(t, her.gets(http.StatusOK, "PATCH "+path, `{"when": "every weekday at 9am"}`), "2027-01-06T09:00:00+01:00")
	her.gets(http.StatusCreated, "POST /tasks", `{"instructions": "blink", "when": "every minute"}`)
	agenda := fetchJSON[scheduler.Agenda](her, "GET /agenda", "").Tasks
	equal(t, "agenda", fmt.Sprint(len(agenda[0].Times), agenda[0].Thinned, len(agenda[1].Times), agenda[1].Thinned), "316 true 4 false")
	her.gets(http.StatusOK, "DELETE /tasks/"+agenda[0].ID, "")

	w.script(call("todo", `{"action": "list"}`).WithTokens(300), say("Nothing to do.").WithTokens(200))
	w.exactly(0, w.travel("2027-01-06 08:00"))
	equal(t, "result", itemsOf[web.Message](her, "/chats/inbox/messages")[0].Markdown, "Nothing to do.")
	run := itemsOf[scheduler.RunView](her, path+"/runs")[0]
	equal(t, "run", fmt.Sprint(run.Outcome, run.Tokens, run.Steps[0].Tool), "delivered500todo")
	equal(t, "usage", fmt.Sprint(fetchJSON[web.Spending](her, "GET /usage?days=2", "").Days), "[{2027-01-05 0 0 0} {2027-01-06 0 500 2}]")
	her.tell(web.Inbox, "more on that")
	equal(t, "the result is part of the chat", w.lastRequest().Contains("Nothing to do."), true)

	has(t, her.gets(http.StatusOK, "POST "+path+"/pause?until=2027-01-11", ""), "Paused until Mon 11 Jan")
	equal(t, "first after the pause", fetchJSON[scheduler.Agenda](her, "GET /agenda", "").Tasks[0].Times[0].UTC(), instant("2027-01-11 08:00"))
	her.gets(http.StatusConflict, "POST "+path+"/skip", "")
	her.gets(http.StatusOK, "POST "+path+"/resume", "")
	has(t, her.gets(http.StatusOK, "POST "+path+"/skip", ""), "2027-01-08T09:00")
	undo := fetchJSON[api.Deleted](her, "DELETE "+path, "").Undo
	her.gets(http.StatusNotFound, "GET "+path, "")
	her.gets(http.StatusOK, "POST /clicks", her.toJSON(undo))
	equal(t, "after Undo", fetchJSON[scheduler.TaskView](her, "GET "+path, "").State, scheduler.Active)

	her.gets(http.StatusCreated, "POST /tasks", `{"instructions": "stretch", "when": "in 5 minutes", "deliver_to": "slack"}`)
	has(t, w.only(w.travel("2027-01-06 08:06")).Text, "stretch")
	equal(t, "finished", itemsOf[scheduler.TaskView](her, "/tasks?finished=true")[0].Title, "stretch")
}

func TestWhatSlackHoldsIsApprovedOverTheAPI(t *testing.T) {
	w := newWorld(t)
	her := w.member(ana)
	card, _ := w.use(ana, "send_email", `{"to": ["x@elsewhere.example"], "subject": "Offer", "markdown": "Ten."}`)
	approval := itemsOf[web.Approval](her, "/approvals")[0]
	equal(t, "what is approved", approval.Card.Quote, "Ten.")
	her.gets(http.StatusOK, "POST /approvals/"+approval.ID+"/approve", "")
	her.gets(http.StatusConflict, "POST /approvals/"+approval.ID+"/reject", "")
	w.settle()
	w.mails(1)
	has(t, w.now(card).Text, "Approved.")

	asked, id := w.schedule(ana, `{"title": "News", "instructions": "Say hello", "mode": "run", "cron": "0 9 * * *", "deliver_to": ["COPS"]}`)
	w.click(ana, asked, "Approve")
	edited := fetchJSON[scheduler.TaskView](her, "PATCH /tasks/"+id, `{"instructions": "Say goodbye"}`)
	equal(t, "edit", fmt.Sprint(edited.Held, edited.Instructions), "trueSay hello")
	equal(t, "what is approved", itemsOf[web.Approval](her, "/approvals")[0].Card.Quote, "Say goodbye")
}

func TestFilesGoInAndOutAndNothingInThemRuns(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner()
	const markup = `<script>alert(1)</script> ![x](https://other.example/x.png) [y](javascript:alert(1))`
	w.script(call("create_document", `{"title": "Über \"it\"", "format": "html", "markdown": %q}`, markup), say(markup))
	reply, answer := me.tell("", "read this", web.Upload{Name: "page.txt", Type: "text/html", Data: []byte("swordfish " + markup)})
	equal(t, "the model read the file", w.lastRequest().Contains("swordfish"), true)
	doc := fetchJSON[documents.Document](me, "GET /documents/"+reply.Messages[0].Files[0].ID, "")
	for _, html := range []string{answer.HTML, doc.HTML} {
		has(t, html, "&lt;script&gt;")
		lacks(t, html, "<script", "<img", `href="javascript`)
	}
	for _, file := range itemsOf[api.File](me, "/documents") {
		got := me.fetch("GET "+file.URL, "")
		equal(t, "size", len(got.body), file.Size)
		has(t, got.header.Get("Content-Disposition"), "attachment; filename")
		has(t, got.header.Get("Content-Security-Policy"), "sandbox")
	}

	w.gemini.Script(func(r request) fakegemini.Reply {
		if r.Step() == 0 {
			return call("transform_table", `{"sql": "SELECT Region, sum(Amount) AS Total FROM source GROUP BY 1", "chart": {}}`)
		}
		_, chart, _ := strings.Cut(r.Results()[0].Output, "chart_id")
		return say("{{table:" + w.idIn("f", r.Results()[0].Output) + "}} {{chart:" + w.idIn("f", chart) + "}}")
	})
	_, answer = me.tell("", "sum it", web.Upload{Name: "sales.csv", Data: []byte("Region,Amount\nNarnia,4\nOz,2\nNarnia,5\n")})
	has(t, me.toJSON(answer.Cards), "Narnia")
	_, source, _ := strings.Cut(answer.HTML, `<img src="`)
	source, _, _ = strings.Cut(source, `"`)
	equal(t, "the chart", me.fetch("GET "+source, "").header.Get("Content-Type"), "image/png")
	equal(t, "the model read a cell", w.lastRequest().Contains("Narnia"), false)
}

func TestEventsCatchUpWithNothingMissedOrDoubled(t *testing.T) {
	w := newWorld(t)
	her := w.member(ana)
	her.gets(http.StatusCreated, "POST /tasks", `{"instructions": "blink", "when": "every minute"}`)
	var got []string
	lastID := ""
	for round := range 4 {
		stream := her.sending("Last-Event-ID", lastID).listen("GET /events", "")
		stream.upTo(web.Changed)
		for _, connected := range []bool{true, false} {
			w.clock.set(w.clock.Now().Add(time.Minute))
			if w.settleWithin(0); connected {
				stream.upTo(web.Said)
				w.must(stream.hangUp())
			}
		}
		for _, e := range stream.seen {
			if e.Kind == web.Said {
				got = append(got, e.Message.CreatedAt.Format("4"))
			}
		}
		if lastID = stream.lastID; round == 1 {
			w.restart()
		}
	}
	equal(t, "the minutes of the reminders", strings.Join(got, " "), "1 2 3 4 5 6 7")
}

func TestSomeoneWhoSharesAListHearsOfItsChanges(t *testing.T) {
	w := newWorld(t)
	w.use(ana, "todo", `{"action": "add", "list": "offsite", "text": "Book the venue"}`)
	card, _ := w.use(ana, "todo", `{"action": "share", "list": "offsite", "with": ["UBEN"]}`)
	w.click(ana, card, "Approve")
	her, him := w.member(ana), w.member(ben)
	stream := her.listen("GET /events", "")
	stream.upTo(web.Changed)
	him.gets(http.StatusOK, "POST /todos/"+itemsOf[todos.TodoView](him, "/todos")[0].ID+"/complete", "")
	stream.upTo(web.Changed)
	equal(t, "done", itemsOf[todos.TodoView](her, "/todos?state=done")[0].Text, "Book the venue")
}

func TestTheOwnersAddressIsAskedForByNameAndAChangeCountsAtOnce(t *testing.T) {
	w := newWorld(t, withoutSlack, withoutModel)
	me := w.localOwner()
	const request = "!remind by email in 5 minutes to call Sam"
	_, refusal := me.tell("", request)
	has(t, refusal.Text, "CHIEF_OWNER_EMAIL")
	w.env["CHIEF_OWNER_EMAIL"] = "typo@team.example"
	w.restart()
	me.tell("", request)
	w.env["CHIEF_OWNER_EMAIL"] = "me@team.example"
	w.restart()
	w.travel("2027-01-05 09:05")
	equal(t, "recipient", w.mails(1)[0].To[0], "me@team.example")
}

func TestAnUploadThatWaitsForItsAnswerHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, withoutSlack)
	me := w.localOwner().sending("Idempotency-Key", "one")
	message := func(data string) string {
		return me.toJSON(web.NewMessage{Files: []web.Upload{{Name: "a.txt", Data: []byte(strings.Repeat(data, 30_000))}}})
	}
	reached, _ := w.hold(0, func(request) reply { return say("Read.") })
	// A large body of unknown length takes all the room that there is.
	for range 2 {
		req, err := http.NewRequestWithContext(w.deadline(), http.MethodPost, "http://"+w.app.Addr.String()+api.Prefix+"/messages/stream", strings.NewReader(message("one")))
		w.must(err)
		req.Header, req.ContentLength = me.header, -1
		resp, err := plainHTTP.Do(req)
		w.must(err)
		t.Cleanup(func() { resp.Body.Close() })
		equal(t, "status", resp.StatusCode, http.StatusOK)
	}
	w.waitFor(reached)
	has(t, me.gets(http.StatusUnprocessableEntity, "POST /messages", message("two")), "different request")
}
