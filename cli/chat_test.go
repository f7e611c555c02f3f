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
	"testing/synctest"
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
			return fakegemini.Calls(fakegemini.Call("send_email", `{"to": ["x@elsewhere.example"], "subject": "Offer", "markdown": "Ten.", "replaces": "none"}`))
		}
		return fakegemini.Stream([]string{"It is ", "drafted."}, func(int) { <-goOn })
	})
	answer(prompt, "mail it")
	await("• Preparing a mail: Offer\nIt is ")
	close(goOn)
	await("drafted.\n│ Send this mail?")
	answer("(yes, no or later) ", "!todo read it again")
	await("Todo added: read it again")
	answer(prompt, "mail it again")
	answer("(yes, no or later) ", "Yes.")
	await("Approved: the mail")
	answer(prompt, "!remind tomorrow to stretch")
	answer(prompt, "!run stretch")
	await("Reminder: stretch\n" + prompt)
	succeed(t, keyboard.Close())
	await("> \n")
	succeed(t, <-ended)
	if n := strings.Count(seen, "drafted."); n != 2 {
		t.Errorf("two answers were written %d times:\n%s", n, seen)
	}
}

func TestALineTypedAheadApprovesNothing(t *testing.T) {
	lines := make(chan string, 1)
	lines <- "yes"
	talk := &talk{view: &view{console: console{io.Discard, io.Discard}}}
	if message, err := talk.ask(t.Context(), "a3k7m", lines); message != "yes" || err != nil {
		t.Errorf("got %q, %v", message, err)
	}
}

func TestAConversationBeginsWithWhatIsUnread(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	model := fakegemini.New()
	t.Cleanup(model.Close)
	var screen strings.Builder
	talk := &talk{client: dialNewChief(ctx, t, model), view: &view{console: console{&screen, &screen}, shown: map[int64]bool{}}}
	arrivals, err := talk.arrivals(ctx)
	succeed(t, err)
	succeed(t, talk.once(ctx, "!remind tomorrow to stretch"))
	succeed(t, talk.once(ctx, "!run stretch"))
	<-arrivals
	succeed(t, talk.converse(ctx, strings.NewReader("")))
	if !strings.Contains(screen.String(), "Unread in the web page: 1 message.") {
		t.Error(screen.String())
	}
}

func TestASilentPipeIsExplainedAndWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input, producer := io.Pipe()
		screen, output := io.Pipe()
		go func() {
			if line, _ := bufio.NewReader(screen).ReadString('\n'); strings.Contains(line, "</dev/null") {
				fmt.Fprint(producer, "late")
			}
			_ = producer.Close()
		}()
		v := &view{console: console{output, output}}
		if text, err := v.withPiped("early", input); text != "early\n\nlate" || err != nil {
			t.Errorf("got %q, %v", text, err)
		}
	})
}
