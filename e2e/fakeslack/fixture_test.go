package fakeslack_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/e2e/fakeslack"
)

// A fixture is a workspace with one person, U1, and one channel, C1, on a clock that stands still.
type fixture struct {
	*fakeslack.Server
	t       *testing.T
	ctx     context.Context
	api     *slack.Client
	elapsed atomic.Int64
}

func setUp(t *testing.T) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	f := &fixture{t: t, ctx: ctx}
	f.Server = fakeslack.New(func() time.Time { return time.Unix(1_800_000_000, f.elapsed.Load()) })
	t.Cleanup(f.Close)
	f.AddUser(fakeslack.User{ID: "U1", Name: "Dana", Email: "dana@example.com", Zone: "Europe/Paris"})
	f.AddChannel(fakeslack.Channel{ID: "C1", Name: "general", Members: []string{"U1"}})
	f.api = f.client(fakeslack.BotToken)
	return f
}

func (f *fixture) client(token string) *slack.Client {
	return slack.New(token, slack.OptionAPIURL(f.APIURL()), slack.OptionAppLevelToken(fakeslack.AppToken))
}

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) say(text string) fakeslack.Message {
	return f.Say(fakeslack.Post{User: "U1", Channel: "C1", Text: text})
}

func (f *fixture) post(channel string, options ...slack.MsgOption) error {
	_, _, err := f.api.PostMessage(channel, options...)
	return err
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err, f.Violations())
	}
}

func (f *fixture) refused(code string, err error) {
	f.t.Helper()
	if err == nil || !strings.Contains(err.Error(), code) {
		f.t.Errorf("got error %v, want %s", err, code)
	}
}

func (f *fixture) equal(got, want any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("(-want +got)\n%s", diff)
	}
}

func (f *fixture) connect() *socketmode.Client {
	client := socketmode.New(f.api)
	go func() { _ = client.RunContext(f.ctx) }()
	return client
}

// next returns the next envelope, unacknowledged.
func (f *fixture) next(client *socketmode.Client) socketmode.Event {
	f.t.Helper()
	for {
		select {
		case event := <-client.Events:
			if event.Type == socketmode.EventTypeErrorBadMessage {
				f.t.Fatalf("unreadable frame: %+v", event.Data)
			}
			if event.Request != nil && event.Request.EnvelopeID != "" {
				return event
			}
		case <-f.ctx.Done():
			f.t.Fatal("no envelope came")
		}
	}
}

func text(s string) slack.MsgOption { return slack.MsgOptionText(s, false) }

func markdown(s string) slack.MsgOption { return slack.MsgOptionBlocks(slack.NewMarkdownBlock("", s)) }

func plain(s string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, s, false, false)
}
