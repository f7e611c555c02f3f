package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"chief/bot/slack"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeopenai"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
)

// doctorsErrand is how a sound model answers the doctor.
var doctorsErrand = []reply{call("read_page", `{"url": "https://example.com/door"}`), say("It is Marzipan.")}

func TestDoctorMakesATwoStepCallWithTheToolsOfARealRun(t *testing.T) {
	w := newTracker(t, "*", 0, nil)
	w.dm(ana, "hi")
	run := w.lastRequest()
	w.script(doctorsErrand...)
	op := w.operator()
	has(t, verdictOn(op.fails("doctor"), "model"), "ok  ", fmt.Sprint(len(run.Tools), " tools"))
	asked := w.lastRequest()
	equal(t, "tools", strings.Join(asked.Tools, " "), strings.Join(run.Tools, " "))
	equal(t, "system prompt", asked.System, run.System)
	has(t, w.lastResult().Output, "marzipan")

	for want, steps := range map[string][]reply{
		"FAIL  model               gemini-3.8-flash calls a tool, but the step after": {doctorsErrand[0], fakegemini.Fail(400, "No.")},
		"warn  model               gemini-3.8-flash answers, but called no tool":      {say("pong")},
		"warn  model               gemini-3.8-flash calls a tool, but did not answer": {doctorsErrand[0], say("What page?")},
	} {
		w.script(steps...)
		has(t, op.fails("doctor"), want)
	}
}

func TestDoctorTriesCompatibleProvidersAndFindsASmallContext(t *testing.T) {
	h := newHost(t)
	for _, c := range []struct {
		service fakeopenai.Service
		exit    int
		want    string
	}{
		{fakeopenai.OpenAI, 0, "answers from its result"},
		{fakeopenai.DeepSeek, 0, "answers from its result"},
		{fakeopenai.Gemini, 0, "answers from its result"},
		{fakeopenai.LlamaCpp, 0, "answers from its result"},
		{fakeopenai.Ollama, 1, "OLLAMA_CONTEXT_LENGTH"},
	} {
		server := fakeopenai.NewAs(c.service)
		defer server.Close()
		server.Script(func(r fakeopenai.Request) fakeopenai.Reply {
			return []fakeopenai.Reply{fakeopenai.Calls(fakeopenai.Call("read_page", `{}`)), fakeopenai.Say("marzipan")}[r.Step()]
		})
		h.own = settings{"CHIEF_PROVIDER": "openai", "OPENAI_BASE_URL": server.URL, "OPENAI_MODEL": fakeopenai.Model, "OPENAI_API_KEY": fakeopenai.Key}
		has(t, verdictOn(h.exits(c.exit, "doctor"), "model"), c.want)
		equal(t, "violations", len(server.Violations()), 0)
	}
}

func trialIn(report string) string {
	_, trial, _ := strings.Cut(report, "bug report")
	return trial
}

func TestDoctorsTrialLeavesNothingBehindAndMailsOnce(t *testing.T) {
	w := newWorld(t)
	w.slack.AgentView(true)
	w.slack.OpenHome(ana.ID, "home")
	w.use(ana, "todo", `{"action": "add", "text": "milk"}`)
	before := transcript(w.slack.Posts())
	w.script(doctorsErrand...)
	op := w.operator()
	outbox := op.withMailServers("mail-password-71")

	trial := trialIn(op.succeeds("doctor", "--try", ana.ID))
	for _, part := range []string{"person", "post", "reaction", "status", "stream", "edit", "upload", "App Home", "removal", "mail"} {
		has(t, verdictOn(trial, "try: "+part), "ok  ")
	}
	w.settle()
	equal(t, "the DM", transcript(w.slack.Posts()), before)
	equal(t, "files deleted", w.slack.Calls("files.delete"), 1)
	equal(t, "mails", len(outbox.Mails()), 1)
	equal(t, "recipients", strings.Join(outbox.Mails()[0].To, " "), ana.Email)

	lacks(t, w.slack.Home(ana.ID).Text, "trial")
	w.slack.OpenHome(ana.ID, "home")
	w.settle()
	has(t, w.slack.Home(ana.ID).Text, "milk")
}

// differing puts a proxy before Slack that drops a parameter from some methods' calls, as a Slack that ignores it would.
func (h *host) differing(ignored map[string]string) {
	target, err := url.Parse(h.slack.APIURL())
	h.must(err)
	front := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		if name := ignored[strings.TrimPrefix(r.In.URL.Path, "/api/")]; name != "" && r.In.ParseForm() == nil {
			r.In.PostForm.Del(name)
			changed, _ := http.NewRequestWithContext(r.In.Context(), http.MethodPost, "", strings.NewReader(r.In.PostForm.Encode()))
			r.Out.Body, r.Out.ContentLength = changed.Body, changed.ContentLength
		}
	}})
	h.t.Cleanup(front.Close)
	h.own["SLACK_API_URL"] = front.URL + "/api/"
}

func TestDoctorsTrialSaysWhatDifferedAndNothingPrivate(t *testing.T) {
	h := newHost(t)
	h.script(doctorsErrand...)
	h.withMailServers("mail-password-71").Refuse(ana.Email, 550)
	h.differing(map[string]string{"conversations.history": "include_all_metadata", "chat.stopStream": "chunks"})
	h.slack.FailNext("chat.update", fakeslack.Fault{Error: "edit_window_closed"})
	h.slack.FailNext("views.publish", fakeslack.Fault{Error: "not_enabled for " + fakeslack.BotToken})
	h.slack.FailNext("files.getUploadURLExternal", fakeslack.Fault{Drop: true})
	h.slack.FailNext("reactions.add", fakeslack.Fault{Status: http.StatusTooManyRequests})

	trial := trialIn(h.fails("doctor", "--try", ana.ID))
	for part, want := range map[string][]string{
		"post": {"FAIL", "without its metadata"}, "reaction": {"ok  "}, "status": {"off ", "feature_disabled"}, "stream": {"FAIL", "pieces"},
		"edit": {"FAIL", "chat.update answered edit_window_closed"}, "upload": {"FAIL", "files.getUploadURLExternal"},
		"App Home": {"FAIL", "views.publish answered not_enabled"}, "removal": {"ok  "}, "mail": {"FAIL", "550"},
	} {
		has(t, verdictOn(trial, "try: "+part), want...)
	}
	lacks(t, trial, fakeslack.BotToken, "mail-password-71", ana.ID, ana.Email, ana.Name)
	h.exactly(0, h.slack.Posts())
}

func TestDoctorsTrialRemovesWhatSlackDidNotConfirmAndOwnsUpToWhatStays(t *testing.T) {
	h := newHost(t)
	h.script(doctorsErrand...)
	h.withMailServers("mail-password-71")
	for _, method := range []string{"chat.postMessage", "chat.startStream", "files.completeUploadExternal"} {
		h.slack.FailNext(method, fakeslack.Fault{Error: "fatal_error", After: true})
	}
	has(t, verdictOn(h.fails("doctor", "--try", ana.ID), "try: removal"), "ok  ")
	h.exactly(0, h.slack.Posts())

	h.slack.FailNext("chat.delete", fakeslack.Fault{Error: "cant_delete_message"})
	has(t, verdictOn(h.fails("doctor", "--try", ana.ID), "try: removal"), "FAIL", "cant_delete_message")
	h.exactly(1, h.slack.Posts())
}

func TestDoctorsTrialWritesOnlyToAMember(t *testing.T) {
	h := newHost(t)
	h.script(doctorsErrand...)
	outbox := h.withMailServers("mail-password-71")
	for _, user := range []string{guest.ID, "UNOBODY"} {
		has(t, verdictOn(h.fails("doctor", "--try", user), "try: person"), "FAIL", "no full member")
	}
	equal(t, "posts and mails", h.slack.Calls("chat.postMessage")+len(outbox.Mails()), 0)
}

func TestARotatedRefreshTokenIsKeptAcrossStartsAndTheDoctor(t *testing.T) {
	var mu sync.Mutex
	valid := []string{"refresh-first", "refresh-other"}
	issued := 0
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		i := slices.Index(valid, r.FormValue("refresh_token"))
		if i < 0 {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		issued++
		valid[i] = fmt.Sprint("refresh-rotated-", issued) // Each works once.
		fmt.Fprintf(w, `{"access_token": "access-52", "refresh_token": %q, "expires_in": 60}`, valid[i])
	}))
	t.Cleanup(issuer.Close)
	w := newIdleWorld(t, settings{
		"SMTP_PASSWORD": "", "SMTP_TLS": "none", "MAIL_OAUTH_TOKEN_URL": issuer.URL, "MAIL_OAUTH_CLIENT_ID": "id", "MAIL_OAUTH_REFRESH_TOKEN": valid[0],
	})
	w.smtp.Close()
	w.smtp = fakesmtp.New(fakesmtp.Options{Username: "chief", Token: "access-52"})
	w.env["SMTP_PORT"] = strconv.Itoa(w.smtp.Port)
	doctor := func() {
		w.script(doctorsErrand...)
		lacks(t, w.operator().succeeds("doctor"), "refresh-")
	}
	for n, before := range []func(){
		func() { doctor(); w.start() },
		w.restart,
		doctor,
		func() { w.env["MAIL_OAUTH_REFRESH_TOKEN"] = "refresh-other"; w.restart() },
	} {
		before()
		w.use(ana, "send_email", `{"subject": "Note", "markdown": "Hello."}`)
		w.mails(n + 1)
	}
	mu.Lock()
	lacks(t, valid[1], "other")
	mu.Unlock()
	lacks(t, w.log.String()+w.operator().succeeds("export", ana.ID), "refresh-", "mail_tokens")
	equal(t, "tables with a token in clear", len(w.tablesWith("refresh-")), 0)
}

func TestAnInterruptedTrialStillRemovesWhatItPosted(t *testing.T) {
	w := newWorld(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var last slack.Check
	w.app.Slack.Try(ctx, ana.ID, func(c slack.Check) {
		if last = c; c.Name == "stream" {
			w.exactly(2, w.slack.Posts())
			interrupt()
		}
	})
	w.must(last.Differs)
	w.exactly(0, w.slack.Posts())
}
