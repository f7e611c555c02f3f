package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"chief/config"
	"chief/e2e/fakegemini"
	"chief/e2e/fakesmtp"
)

// dialNewChief starts a chief that can mail, and returns a client of it.
func dialNewChief(ctx context.Context, t *testing.T, model *fakegemini.Server) *client {
	mail := fakesmtp.New(fakesmtp.Options{TLS: "none"})
	t.Cleanup(mail.Close)
	cfg, err := config.Parse(map[string]string{
		"CHIEF_DATA_DIR": t.TempDir(), "CHIEF_HTTP_ADDR": "127.0.0.1:0", "DUCKDUCKGO_URL": model.URL, "TAVILY_URL": model.URL,
		"GEMINI_API_KEY": fakegemini.Key, "GOOGLE_GEMINI_BASE_URL": model.URL,
		"SMTP_HOST": mail.Host, "SMTP_PORT": strconv.Itoa(mail.Port), "SMTP_FROM": "chief@team.example", "SMTP_TLS": "none",
	})
	succeed(t, err)
	app, err := Start(ctx, cfg, Environment{Log: slog.New(slog.DiscardHandler)})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, app.Wait()) })
	running, err := dial(ctx, cfg.DataDir)
	succeed(t, err)
	return running
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAConversationStreamsAsksForApprovalAndShowsReminders(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	model := fakegemini.New()
	t.Cleanup(model.Close)
	running := dialNewChief(ctx, t, model)

	input, keyboard := io.Pipe()
	screen, output := io.Pipe()
	context.AfterFunc(ctx, func() { _ = screen.Close() })
	talk := &talk{client: running, view: &view{console: console{output, output}, live: true, shown: map[int64]bool{}}}
	ended := make(chan error, 1)
	go func() { ended <- talk.converse(ctx, input) }()
	seen, reader := "", bufio.NewReader(screen)
	await := func(text string) {
		t.Helper()
		for !strings.HasSuffix(seen, text) {
			r, _, err := reader.ReadRune()
			if seen += string(r); err != nil {
				t.Fatalf("%q never came after:\n%s", text, seen)
			}
		}
	}
	answer := func(question, line string) { t.Helper(); await(question); fmt.Fprintln(keyboard, line) }

	goOn := make(chan struct{})
	model.Script(func(r fakegemini.Request) fakegemini.Reply {
		if r.Step() == 0 {
			return fakegemini.Calls(fakegemini.Call("send_email", `{"to": ["x@elsewhere.example"], "subject": "Offer", "markdown": "Ten."}`))
		}
		return fakegemini.Stream([]string{"It is ", "drafted."}, func(int) { <-goOn })
	})
	answer(prompt, "mail it")
	await("• Preparing a mail: Offer\nIt is ")
	close(goOn)
	await("drafted.\n│ Send this mail?")
	answer("(yes, no or later) ", "yes")
	await("Approved: the mail")
	answer(prompt, "!remind tomorrow to stretch")
	answer(prompt, "!run stretch")
	await("Reminder: stretch\n" + prompt)
	succeed(t, keyboard.Close())
	await("> \n")
	succeed(t, <-ended)
	if n := strings.Count(seen, "drafted."); n != 1 {
		t.Errorf("the answer was written %d times:\n%s", n, seen)
	}
}
