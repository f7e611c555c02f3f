package smtp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/mail"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"chief/bot/email/smtp"
	"chief/config"
	"chief/e2e/fakesmtp"
)

const password = "hush-hush"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a server and settings that fit it. Its test fails if the client leaves a socket open.
type fixture struct {
	*fakesmtp.Server
	cfg config.SMTP
}

func newFixture(t *testing.T, mode string) *fixture {
	t.Helper()
	server := fakesmtp.New(fakesmtp.Options{TLS: mode, Username: "chief", Password: password})
	t.Cleanup(func() {
		defer server.Close()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 10*time.Second)
		defer cancel()
		if err := server.Wait(ctx, func() bool { return server.Connections() == 0 }); err != nil {
			t.Errorf("a connection is still open: %v", err)
		}
	})
	return &fixture{server, config.SMTP{
		Host: server.Host, Port: server.Port, TLS: mode,
		Username: "chief", Password: password, From: mail.Address{Address: "chief@example.com"},
	}}
}

func (f *fixture) send(ctx context.Context, m smtp.Message) error {
	return smtp.New(f.cfg, f.Roots()).Send(ctx, m, proceed)
}

func proceed() error { return nil }

func note() smtp.Message {
	return smtp.Message{ID: "n1", To: []string{"dana@example.com"}, Cc: []string{"lee@example.com"}, Subject: "Note", Text: "Hello\n"}
}

func expectFailure(t *testing.T, err error, outcome smtp.Outcome, reason string) {
	t.Helper()
	failure, ok := errors.AsType[*smtp.Error](err)
	if !ok || failure.Outcome != outcome || !strings.Contains(failure.Reason, reason) || strings.Contains(failure.Reason, password) {
		t.Errorf("got %#v, want %s with %q and no password", err, outcome, reason)
	}
}

func TestFaultsAreClassifiedByWhatTheServerMayHave(t *testing.T) {
	fault := func(f fakesmtp.Fault) func(*fixture) { return func(s *fixture) { s.FailNext(f) } }
	for _, tt := range []struct {
		name    string
		arrange func(*fixture)
		outcome smtp.Outcome // empty for success
		reason  string
		mails   int
	}{
		{"no fault", func(*fixture) {}, "", "", 1},
		{"drop at QUIT", fault(fakesmtp.DropAtQuit), "", "", 1},
		{"drop after the dot", fault(fakesmtp.DropAfterAccept), smtp.Unknown, "may or may not", 1},
		{"drop before the dot", fault(fakesmtp.DropBeforeDot), smtp.Retry, "before the mail was sent", 0},
		{"busy", fault(fakesmtp.BusyGreeting), smtp.Retry, "(421 ", 0},
		{"content deferred", fault(fakesmtp.DeferData), smtp.Retry, "(451 ", 0},
		{"down", (*fixture).Close, smtp.Retry, "SMTP_HOST", 0},
		{"greylisted", func(f *fixture) { f.Refuse("lee@example.com", 450) }, smtp.Retry, "lee@example.com", 0},
		{"unknown recipient, then greylisted", func(f *fixture) {
			f.Refuse("dana@example.com", 550)
			f.Refuse("lee@example.com", 450)
		}, smtp.Refused, "dana@example.com (550", 0},
		{"wrong password", func(f *fixture) { f.cfg.Password = "wrong" }, smtp.Refused, "SMTP_PASSWORD", 0},
		{"no login", func(f *fixture) { f.cfg.Username = "" }, smtp.Refused, "SMTP_USERNAME", 0},
	} {
		for _, mode := range []string{config.StartTLS, config.ImplicitTLS, config.NoTLS} {
			t.Run(tt.name+"/"+mode, func(t *testing.T) {
				f := newFixture(t, mode)
				tt.arrange(f)
				if err := f.send(t.Context(), note()); tt.outcome != "" {
					expectFailure(t, err, tt.outcome, tt.reason)
				} else if err != nil {
					t.Error(err)
				}
				if got := len(f.Mails()); got != tt.mails {
					t.Errorf("the server has %d mails, want %d", got, tt.mails)
				}
			})
		}
	}
}

func TestWrongEncryptionNeedsAPerson(t *testing.T) {
	for _, modes := range [][2]string{{"none", "starttls"}, {"none", "tls"}, {"starttls", "tls"}, {"starttls", "none"}} {
		t.Run("server "+modes[0]+", client "+modes[1], func(t *testing.T) {
			f := newFixture(t, modes[0])
			f.cfg.TLS = modes[1]
			expectFailure(t, f.send(t.Context(), note()), smtp.Refused, "SMTP_TLS")
		})
	}
	for _, mode := range []string{config.StartTLS, config.ImplicitTLS} {
		t.Run("untrusted "+mode, func(t *testing.T) {
			expectFailure(t, smtp.New(newFixture(t, mode).cfg, nil).Send(t.Context(), note(), proceed), smtp.Refused, "certificate")
		})
	}
}

func TestStartingComesAfterLoginAndCanAbort(t *testing.T) {
	f := newFixture(t, config.StartTLS)
	abort := errors.New("withdrawn")
	send := func() error {
		return smtp.New(f.cfg, f.Roots()).Send(t.Context(), note(), func() error { return abort })
	}
	if err := send(); !errors.Is(err, abort) || len(f.Mails()) != 0 {
		t.Errorf("got %v and %d mails", err, len(f.Mails()))
	}
	f.cfg.Password = "wrong"
	expectFailure(t, send(), smtp.Refused, "SMTP_PASSWORD")
}

func TestCancellingAfterTheDotIsUnknown(t *testing.T) {
	f := newFixture(t, config.StartTLS)
	ctx, cancel := context.WithCancel(t.Context())
	f.OnAccept(func(fakesmtp.Mail) {
		cancel()
		<-t.Context().Done()
	})
	expectFailure(t, f.send(ctx, note()), smtp.Unknown, "may or may not")
}

// serveOnce has script talk to one client, then reads until that client hangs up.
func serveOnce(t *testing.T, script func(net.Conn)) *smtp.Client {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		if conn, err := l.Accept(); err == nil {
			script(conn)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	return smtp.New(config.SMTP{
		Host: "127.0.0.1", Port: l.Addr().(*net.TCPAddr).Port, TLS: config.NoTLS,
		Username: "chief", Password: password, From: mail.Address{Address: "chief@example.com"},
	}, nil)
}

func TestCancellingEndsASilentGreeting(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := serveOnce(t, func(net.Conn) { cancel() })
	expectFailure(t, client.Send(ctx, note(), proceed), smtp.Retry, "did not answer")
}

func TestLoginOnlyServerThatEchoesThePassword(t *testing.T) {
	client := serveOnce(t, func(conn net.Conn) {
		fmt.Fprint(conn, "220 hi\r\n250-hi\r\n250 AUTH LOGIN XOAUTH2\r\n334 VXNlcm5hbWU6\r\n334 UGFzc3dvcmQ6\r\n"+
			"535 not "+password+" or aHVzaC1odXNo\r\n501 no\r\n221 bye\r\n")
	})
	expectFailure(t, client.Send(t.Context(), note(), proceed), smtp.Refused, "535 not [redacted] or [redacted]")
}
