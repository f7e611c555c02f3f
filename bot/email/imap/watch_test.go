package imap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"chief/config"
	"chief/e2e/fakeimap"
)

const patience = 20 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a server, a client that fits it, and the client's Inbox.
type fixture struct {
	*fakeimap.Server
	t      *testing.T
	client *Client
	mails  chan Mail

	mu       sync.Mutex
	cursor   Cursor
	failures int    // how many more mails Receive refuses
	later    []byte // the mail that Receive sets aside
	advanced chan struct{}
}

func newFixture(t *testing.T, mode string) *fixture {
	server := fakeimap.New(fakeimap.Options{Username: "chief", Password: "hush", Token: "good", TLS: mode})
	t.Cleanup(server.Close)
	cfg := config.IMAP{Host: server.Host, Port: server.Port, Username: "chief", Password: "hush", TLS: mode}
	client := New(cfg, server.Roots(), nil, slog.New(slog.DiscardHandler))
	client.limits.poll, client.limits.minBackoff, client.limits.maxBackoff = time.Hour, time.Millisecond, 10*time.Millisecond
	return &fixture{Server: server, t: t, client: client, mails: make(chan Mail, 100), advanced: make(chan struct{}, 100)}
}

func (f *fixture) Cursor(context.Context) (Cursor, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.cursor, nil
}

func (f *fixture) Advance(_ context.Context, to Cursor) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursor = to
	f.advanced <- struct{}{}
	return nil
}

func (f *fixture) Receive(_ context.Context, mail Mail) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failures > 0 {
		f.failures--
		return errors.New("disk full")
	}
	if slices.Equal(mail.Raw, f.later) {
		return ErrLater
	}
	f.mails <- mail
	return nil
}

// watch returns once a cursor is stored, or at once if there is one.
func (f *fixture) watch() (stop func()) {
	first := f.cursor.Since.IsZero()
	ctx, cancel := context.WithCancel(f.t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { f.client.Watch(ctx, f) })
	stop = func() { cancel(); watching.Wait() }
	f.t.Cleanup(stop)
	if first {
		next(f.t, f.advanced)
	}
	return stop
}

func (f *fixture) awaitIdle() {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	if err := f.Wait(ctx, func() bool { return f.Idling() == 1 }); err != nil {
		f.t.Fatal(err)
	}
}

// expect fails unless exactly these mails come, up to the last of them.
func (f *fixture) expect(subjects ...string) {
	f.t.Helper()
	for _, subject := range subjects {
		if got := next(f.t, f.mails); !slices.Equal(got.Raw, note(subject)) || got.TooLarge {
			f.t.Fatalf("got %q, want %s", got.Raw, subject)
		}
	}
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("no %T came", value)
	}
	return value
}

func note(subject string) []byte { return []byte("Subject: " + subject + "\r\n\r\nHello\r\n") }

func TestNewMailComesOnceAndOldMailNever(t *testing.T) {
	for _, mode := range []string{config.ImplicitTLS, config.StartTLS, config.NoTLS} {
		f := newFixture(t, mode)
		f.Deliver(note("old"))
		if f.client.Ready() == nil {
			t.Error("ready before the first look")
		}
		stop := f.watch()
		f.Deliver(note("one"))
		f.expect("one")
		f.awaitIdle()
		if err := f.client.Ready(); err != nil {
			t.Error(err)
		}
		stop()
		f.Restore(note("from the archive"), time.Now().AddDate(0, -1, 0))
		f.Deliver(note("two"))
		f.Deliver(note("three"))
		f.watch()
		f.expect("two", "three")
		if got := f.Unseen(); got != 5 {
			t.Errorf("%d of 5 mails are still unread", got)
		}
	}
}

func TestAMailThatWasNotTakenComesAgain(t *testing.T) {
	f := newFixture(t, config.NoTLS)
	f.failures = 3
	f.watch()
	f.Deliver(note("one"))
	f.Deliver(note("two"))
	f.expect("one", "two")
}

func TestRenumberingRescansOnlySinceTheFirstStart(t *testing.T) {
	f := newFixture(t, config.NoTLS)
	f.Deliver(note("old"))
	stop := f.watch()
	f.Deliver(note("one"))
	f.expect("one")
	stop()
	f.Deliver(note("two"))
	f.Renumber()
	f.watch()
	f.expect("one", "two")
	f.Deliver(note("three"))
	f.expect("three")
}

func TestARescanIsBounded(t *testing.T) {
	f := newFixture(t, config.NoTLS)
	f.cursor = Cursor{Validity: 99, UID: 500, Since: time.Now().AddDate(-1, 0, 0)}
	f.Restore(note("recent"), time.Now().Add(time.Hour-rescanPeriod))
	f.Restore(note("stale"), time.Now().Add(-time.Hour-rescanPeriod))
	f.Deliver(note("new"))
	f.watch()
	f.expect("recent", "new")
}

func TestMailThatArrivesWhileTheFirstStartFailsIsNotOld(t *testing.T) {
	f := newFixture(t, config.NoTLS)
	f.Restore(note("old"), time.Now().Add(-time.Minute))
	f.SetDown(true)
	f.watch()
	f.Restore(note("one"), time.Now().Add(time.Second))
	f.SetDown(false)
	f.expect("one")
}

func TestASilentLinkIsReplaced(t *testing.T) {
	f := newFixture(t, config.ImplicitTLS)
	f.client.limits.poll, f.client.limits.command = 50*time.Millisecond, 500*time.Millisecond
	f.watch()
	f.awaitIdle()
	f.Silence()
	f.Deliver(note("one"))
	f.expect("one")
}

func TestOnlyTheHeaderOfALargeMailIsRead(t *testing.T) {
	f := newFixture(t, config.NoTLS)
	f.client.limits.bytes = int64(len(note("one")))
	f.watch()
	f.Deliver(note("large"))
	f.Deliver(note("one"))
	if got := next(t, f.mails); !got.TooLarge || string(got.Raw) != "Subject: large\r\n\r\n" {
		t.Errorf("got %q, too large: %t", got.Raw, got.TooLarge)
	}
	f.expect("one")
}

func TestCheckNamesTheFixAndNoSecret(t *testing.T) {
	token := func(token string, err error) func(*Client) {
		return func(c *Client) {
			c.cfg.Password, c.token = "", func(context.Context) (string, error) { return token, err }
		}
	}
	for _, tt := range []struct {
		mode    string
		arrange func(*Client)
		want    string
	}{
		{config.ImplicitTLS, func(*Client) {}, "<nil>"},
		{config.StartTLS, token("good", nil), "<nil>"},
		{config.StartTLS, token("hush", nil), "OAuth application"},
		{config.StartTLS, token("", errors.New("revoked")), "revoked"},
		{config.NoTLS, func(c *Client) { c.cfg.Password = "hush2" }, "IMAP_PASSWORD"},
		{config.NoTLS, func(c *Client) { c.cfg.TLS = config.StartTLS }, "IMAP_TLS"},
		{config.NoTLS, func(c *Client) { c.cfg.TLS = config.ImplicitTLS }, "IMAP_TLS"},
		{config.ImplicitTLS, func(c *Client) { c.tls.ServerName = "other.example.com" }, "certificate"},
		{config.StartTLS, func(c *Client) { c.tls.ServerName = "other.example.com" }, "certificate"},
	} {
		f := newFixture(t, tt.mode)
		tt.arrange(f.client)
		if got := fmt.Sprint(f.client.Check(t.Context())); !strings.Contains(got, tt.want) || strings.Contains(got, "hush") {
			t.Errorf("%s: got %q, want %q", tt.mode, got, tt.want)
		}
	}
}

func TestMailThatIsSetAsideHoldsUpNoOtherAndIsGivenUpAfterAWeek(t *testing.T) {
	f := newFixture(t, "none")
	f.watch()()
	if err := f.Wait(f.t.Context(), func() bool { return f.Idling() == 0 }); err != nil {
		t.Fatal(err)
	}
	f.Restore(note("stale"), time.Now().Add(-rescanPeriod-time.Hour))
	f.Deliver(note("stuck"))
	f.Deliver(note("freed"))
	f.cursor.UID, f.cursor.Aside, f.later = 3, []uint32{1, 2, 3}, note("stuck")
	stop := f.watch()
	f.awaitIdle()
	f.Deliver(note("new"))
	f.expect("new", "freed")
	stop()
	if !slices.Contains(f.cursor.Aside, 2) || slices.Contains(f.cursor.Aside, 1) {
		t.Errorf("set aside: %v", f.cursor.Aside)
	}
}
