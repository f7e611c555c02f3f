//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/e2e/fakecalendar"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
	"chief/e2e/fakeweb"
)

// A request is one use of a feature. An interface that has a way of its own takes that, and the others send the text.
type request struct {
	// text is a command if it begins with "!".
	text string
	file fakeslack.File
	// The ways of their own: App Home, a route to get, a view of the page, and a command line that ends with the file.
	home        bool
	route, view string
	args        []string
	// inWorkspace is set if the local owner cannot do it.
	inWorkspace bool

	// The model makes the calls in turn. If none has failed, and it has then been shown what it reads, it gives the answer.
	calls         []fakegemini.FunctionCall
	reads, answer string

	// shows is what the person must come to see.
	shows []string
	// check looks afterwards at what the person's view does not prove, and approved is the effect of an approval.
	check    func()
	approved func() bool
}

// A job is a row of the table. Its mark is a word that no other request has.
type job struct {
	name    string
	request func(u *user, mark string) request
	// approval names a row for approving the answer.
	approval string
}

var jobs = []job{
	{name: "A plain answer", request: func(u *user, mark string) request {
		return request{text: prose(300*u.scale, mark), reads: mark, answer: prose(800*u.scale, "")}
	}},
	{name: "A reminder", request: func(_ *user, mark string) request {
		return request{text: "remind me tomorrow at 9am to " + mark, shows: []string{"Scheduled", mark}}
	}},
	{name: "A task", request: func(u *user, mark string) request {
		return using("schedule_task", `{"title": %q, "instructions": %q, "mode": "run", "cron": "0 8 1 1 *"}`, mark, prose(500*u.scale, "")).showing(mark)
	}},
	{name: "Listing tasks", request: fixed(request{text: "!tasks", route: "/tasks", view: "tasks", shows: []string{"Chore"}})},
	{name: "A todo", request: func(_ *user, mark string) request {
		return using("todo", `{"action": "add", "text": %q}`, mark).showing(mark)
	}},
	{name: "Listing todos", request: fixed(request{text: "!todos", route: "/todos", shows: []string{"Errand"}})},
	{name: "An assigned todo", approval: "Approved, until it is offered", request: func(u *user, mark string) request {
		return u.toColleagues(using("todo", `{"action": "add", "text": %q, "assignee": %q}`, mark, u.nextColleagues(1)[0]), 1, mark)
	}},
	{name: "A note", request: func(_ *user, mark string) request {
		return using("remember", `{"text": "I like %s."}`, mark).showing(mark)
	}},
	{name: "Recall", request: fixed(using("recall", `{"query": "lighthouse budget"}`).reading("lighthouse costs 4711"))},
	{name: "Knowledge", request: fixed(using("recall", `{"query": "sabbatical budget"}`).reading("sabbatical lasts 12 weeks"))},
	{name: "Writing Markdown", request: writing("md")},
	{name: "Writing a DOCX", request: writing("docx")},
	{name: "Writing a PDF", request: writing("pdf")},
	{name: "Reading a text file", request: attaching("md")},
	{name: "Reading a DOCX", request: attaching("docx")},
	{name: "Reading a PDF", request: attaching("pdf")},
	{name: "A table", request: summing("")},
	{name: "A chart", request: summing(`, "chart": {"kind": "bar"}`)},
	{name: "`chief table`", request: func(u *user, _ string) request {
		return request{args: []string{"table", byRegion}, file: sales(u.scale), shows: []string{fmt.Sprint("North,", 250*u.scale*7)}}
	}},
	{name: "Search, and a page", request: searching},
	{name: "A mail draft", approval: "Approved, until it is sent", request: drafting},
	{name: "An ask", approval: "Approved, until all are asked", request: func(u *user, mark string) request {
		people := u.nextColleagues(5 * u.scale)
		return u.toColleagues(using("ask_people", `{"people": %s, "question": %q, "within": "10m"}`, asJSON(people), mark), len(people), mark)
	}},
	{name: "Listing asks", request: fixed(request{text: "!asks", route: "/asks", view: "asks", inWorkspace: true, shows: []string{"Status"}})},
	{name: "Waiting", request: fixed(request{text: "!waiting", route: "/waiting", inWorkspace: true, shows: []string{"Status"}})},
	{name: "The briefing", request: fixed(request{text: "!brief", route: "/briefing", shows: []string{"Your briefing", "Errand"}})},
	{name: "The agenda", request: func(*user, string) request {
		return request{text: "!agenda tomorrow", route: "/calendar?day=" + day(1).Format(time.DateOnly), shows: []string{"Meeting 1"}}
	}},
	{name: "Finding a time", request: func(u *user, _ string) request {
		return using("calendar", `{"action": "free", "minutes": 30, "with": %s}`, asJSON(u.guests)).reading("start")
	}},
	{name: "Booking", approval: "Approved, until guests are invited", request: booking},
	{name: "Searching the mailbox", request: fixed(using("inbox", `{"action": "search", "query": "invoice"}`).reading("Invoice 1"))},
	{name: "Usage", request: fixed(request{text: "!usage", route: "/usage", shows: []string{"tokens"}})},
	{name: "App Home, or Today", request: fixed(request{home: true, route: "/overview", view: "today", shows: []string{"Status", "Errand"}})},
	{name: "Opening a long conversation", request: func(u *user, _ string) request {
		return request{route: "/chats/" + u.chat + "/messages", view: "chats/" + u.chat, shows: []string{"Finished"}}
	}},
	{name: "Loading the page", request: fixed(request{view: wholePage, shows: []string{"take off your hands", "Chore", "Errand"}})},
}

// newRequest makes a job's request, and scripts the model for it.
func (u *user) newRequest(j job) request {
	u.requests++
	q, end := j.request(u, fmt.Sprintf("mark%dx", u.requests)), fmt.Sprintf("Finished %d", u.requests)
	if q.reads == "" && q.calls == nil {
		u.gemini.Script(func(fakegemini.Request) fakegemini.Reply { return fakegemini.Say("This should need no model.") })
		return q
	}
	u.gemini.Script(func(r fakegemini.Request) fakegemini.Reply {
		results := r.Results()
		failed := slices.ContainsFunc(results, func(r fakegemini.Result) bool { return r.Error != "" })
		switch {
		case !failed && r.Step() < len(q.calls):
			return fakegemini.Calls(q.calls[r.Step()]).WithTokens(fewTokens)
		case failed, len(results) == 0 && !r.Contains(q.reads), len(results) > 0 && !strings.Contains(results[0].Output, q.reads):
			return fakegemini.Say(fmt.Sprintf("Looking for %q, I got %.500s", q.reads, fmt.Sprint(results)))
		}
		return fakegemini.Say(q.answer + "\n\n" + end).WithTokens(fewTokens)
	})
	return q.showing(end)
}

// fewTokens keeps a day's budget from ending the work.
const fewTokens = 100

func fixed(q request) func(*user, string) request { return func(*user, string) request { return q } }

func call(tool, args string, values ...any) fakegemini.FunctionCall {
	return fakegemini.Call(tool, fmt.Sprintf(args, values...))
}

func using(tool, args string, values ...any) request {
	return request{text: "Please see to it.", calls: []fakegemini.FunctionCall{call(tool, args, values...)}}
}

func (q request) showing(text string) request {
	q.shows = append(slices.Clip(q.shows), text)
	return q
}

func (q request) reading(text string) request {
	q.reads = text
	return q
}

func (q request) isShownIn(text string) bool {
	return !slices.ContainsFunc(q.shows, func(want string) bool { return !strings.Contains(text, want) })
}

func writing(format string) func(*user, string) request {
	return func(u *user, mark string) request {
		q := using("create_document", `{"title": %q, "format": %q, "markdown": %q}`, mark, format, report(u.scale)).showing(mark)
		q.check = func() { u.latestFile(format) }
		return q
	}
}

// attaching sends a report that chief wrote. The model gets a PDF as it is, and the others as text.
func attaching(format string) func(*user, string) request {
	return func(u *user, mark string) request {
		file := fakeslack.File{Name: mark + "." + format, Data: u.reports[format]}
		return request{text: "What does it say?", file: file, reads: mark + "." + format + map[bool]string{true: " is attached", false: "\""}[format == "pdf"]}
	}
}

const byRegion = "SELECT region, sum(amount) AS total FROM source GROUP BY 1"

func summing(chart string) func(*user, string) request {
	return func(u *user, _ string) request {
		q := using("transform_table", `{"sql": %q%s}`, byRegion, chart).reading("4 rows").showing("North")
		if q.file = sales(u.scale); chart != "" {
			q.check = func() { u.latestFile("png") }
		}
		return q
	}
}

func searching(u *user, mark string) request {
	url := u.web.AddPage("/"+mark, "Article", "<article><p>The "+mark+" holds.</p>"+strings.Repeat("<p>"+prose(500, "")+` <a href="/more">More</a></p>`, 100*u.scale))
	u.web.SetResults(fakeweb.Result{Title: "Article", URL: url, Snippet: "All about it."})
	q := using("web_search", `{"query": %q}`, mark).reading(mark + " holds")
	q.calls = append(q.calls, readPage(url))
	return q
}

func drafting(u *user, mark string) request {
	q := using("send_email", `{"to": ["sam@supplier.example"], "subject": %q, "markdown": %q, "replaces": "none"}`, mark, prose(800*u.scale, "")).showing(mark)
	q.approved = func() bool {
		return slices.ContainsFunc(u.smtp.Mails(), func(m fakesmtp.Mail) bool { return m.Subject == mark })
	}
	return q
}

func booking(u *user, mark string) request {
	start := day(20 + u.requests).Add(10 * time.Hour).Format("2006-01-02T15:04")
	q := using("calendar", `{"action": "create", "title": %q, "from": %q, "minutes": 30, "with": %s}`, mark, start, asJSON(u.guests)).showing(mark)
	q.approved = func() bool {
		return slices.ContainsFunc(u.google.Calendars.Notices(), func(n fakecalendar.Notice) bool { return n.Title == mark && len(n.To) == len(u.guests) })
	}
	return q
}

// toColleagues completes a request that, once approved, reaches n colleagues.
func (u *user) toColleagues(q request, n int, mark string) request {
	q.inWorkspace, q.approved = true, func() bool {
		theirs := slices.DeleteFunc(u.finished(mark), func(p fakeslack.Message) bool { return p.Channel == u.slack.DM(u.id) })
		return len(theirs) == n
	}
	return q.showing(mark)
}

func asJSON(value any) string {
	data, err := json.Marshal(value)
	must(err)
	return string(data)
}
