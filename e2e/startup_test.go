package e2e

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chief/bot/slack"
	"chief/e2e/fakeslack"
)

func TestBadSettingsAreNamedWithTheirFix(t *testing.T) {
	for name, c := range map[string]struct {
		env  settings
		want string
	}{
		"swapped tokens":  {settings{"SLACK_BOT_TOKEN": fakeslack.AppToken, "SLACK_APP_TOKEN": fakeslack.BotToken}, "swap"},
		"missing token":   {settings{"SLACK_APP_TOKEN": ""}, "SLACK_APP_TOKEN"},
		"wrong bot token": {settings{"SLACK_BOT_TOKEN": "xoxb-wrong-token"}, "SLACK_BOT_TOKEN was refused"},
		"wrong app token": {settings{"SLACK_APP_TOKEN": "xapp-wrong-token"}, "SLACK_APP_TOKEN was refused"},
		"bad number":      {settings{"SMTP_PORT": "many"}, "SMTP_PORT"},
		"no prompts":      {settings{"CHIEF_PROMPTS_DIR": "missing"}, "CHIEF_PROMPTS_DIR"},
		"bad data folder": {settings{"CHIEF_DATA_DIR": filepath.Join(os.DevNull, "chief")}, "set CHIEF_DATA_DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			maps.Copy(h.env, c.env)
			output, status := h.output()
			equal(t, "exit status", status, 1)
			has(t, output, c.want)
			lacks(t, output, "-wrong-token", fakeslack.BotToken, fakeslack.AppToken)
		})
	}
}

func TestWithNothingConfiguredChiefSaysWhatWouldTurnOnWhat(t *testing.T) {
	h := newHost(t)
	h.env = settings{"CHIEF_HTTP_ADDR": "127.0.0.1:0"}
	h.process = h.chief()
	stderr, err := h.process.StderrPipe()
	h.must(err)
	h.must(h.process.Start())
	var said string
	for lines := bufio.NewScanner(stderr); !strings.Contains(said, "SMTP_HOST") && lines.Scan(); {
		said += lines.Text() + "\n"
	}
	has(t, said, "chief is running", "SLACK_BOT_TOKEN", "GEMINI_API_KEY", "SMTP_HOST")
	h.terminate()
}

func TestTheDataFolderIsPrivateAndHasOneChief(t *testing.T) {
	h := newHost(t)
	delete(h.env, "CHIEF_DATABASE_URL") // Replicas on PostgreSQL may share a folder.
	data := h.env["CHIEF_DATA_DIR"]
	h.must(os.Chmod(data, 0o755))
	h.start()
	output, status := h.output()
	equal(t, "exit status", status, 1)
	has(t, output, "another chief is already running")

	files, err := filepath.Glob(filepath.Join(data, "*"))
	h.must(err)
	for _, path := range append(files, data) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v %v", path, info.Mode(), err)
		}
	}
	h.write(ana, "", "", "hi")
	h.posted("OK.")
}

func TestSIGTERMLetsWorkInHandFinish(t *testing.T) {
	h := newHost(t)
	h.start()
	reached, release := h.hold(0, func(request) reply { return say("Finished.") })
	h.write(ana, "", "", "hi")
	h.waitFor(reached)
	go func() {
		_ = h.slack.Wait(t.Context(), func() bool { open, _ := h.slack.Connections(); return open == 0 })
		release()
	}()
	h.terminate()
	has(t, h.only(h.slack.Posts()).Text, "Finished.")
}

func TestTheManifestAsksForJustTheScopesThatAreUsed(t *testing.T) {
	w := newWorld(t)
	w.goDown()
	w.comeBack("2027-01-05 09:10")
	w.command(ana, "tasks")
	for _, channel := range []fakeslack.Channel{general, {ID: "CPRIVATE", Name: "private", Private: true}, {ID: "GGROUP", Name: "mpdm", GroupDM: true}} {
		w.slack.AddChannel(channel)
		w.mention(ana, channel, "hi")
	}
	w.schedule(ana, dailyDigest)
	w.script(call("create_document", `{"title": "Digest", "markdown": "News."}`))
	w.travel("2027-01-05 17:00")
	w.attach(ana, "read this", fakeslack.File{Name: "a.txt", Data: []byte("text")})
	w.use(ana, "search_slack", `{"query": "news"}`)
	w.slack.AgentView(true)
	w.slack.OpenHome(ana.ID, "messages")
	w.await("prompts", func() bool { return len(w.slack.Prompts(w.slack.DM(ana.ID))) > 0 })

	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
	}
	w.must(json.Unmarshal([]byte(slack.Manifest), &manifest))
	equal(t, "scopes", strings.Join(w.slack.UsedScopes(), " "), strings.Join(manifest.OAuth.Scopes.Bot, " "))
}

func TestTheSmallCommands(t *testing.T) {
	h := newHost(t)
	output, _ := h.output("manifest")
	equal(t, "manifest", output, slack.Manifest)
	output, _ = h.output("version")
	has(t, output, "chief ")

	when := []string{"when", "--now", "2027-03-12T12:00:00Z", "--tz", "America/New_York", "-n", "2"}
	for args, want := range map[string]string{
		"--cron|30 2 * * *":           "2027-03-13T02:30:00-05:00 2027-03-14T03:30:00-04:00",
		"every other Tuesday at 10am": "2027-03-16T10:00:00-04:00 2027-03-30T10:00:00-04:00",
		"tomorrow|at|noon":            "2027-03-13T12:00:00-05:00",
		"--rrule|FREQ=WEEKLY;INTERVAL=2|--start|2027-03-02T09:00": "2027-03-16T09:00:00-04:00 2027-03-30T09:00:00-04:00",
	} {
		printed, err := h.chief(append(when, strings.Split(args, "|")...)...).Output()
		h.must(err)
		var times []string
		for line := range strings.Lines(string(printed)) {
			times = append(times, strings.Fields(line)[0])
		}
		equal(t, args, strings.Join(times, " "), want)
	}
	output, status := h.output(append(when, "--cron", "0 0 31 4 *")...)
	equal(t, "exit status", status, 1)
	has(t, output, "never")
}
